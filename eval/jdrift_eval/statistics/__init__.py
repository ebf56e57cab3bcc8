"""Tests of whether a model does worse on one Java version, or than another model."""
