"""Measurements for the review of the evaluation itself."""
