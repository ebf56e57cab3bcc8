"""Models judged one Java token at a time, as in Karampatsis et al. (ICSE 2020)."""
