"""Differences between models, and between a group and the other cases."""
