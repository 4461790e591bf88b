"""Curves, intervals, tests and fits: arrays in, arrays out."""
