"""Tests of whether a model does worse on one Java version than on another."""
