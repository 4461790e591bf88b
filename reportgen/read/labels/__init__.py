"""Settling which classes the labels name, and which of them are positive."""
