"""The open-vocabulary models of Karampatsis et al. (ICSE 2020)."""
