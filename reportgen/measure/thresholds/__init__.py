"""Choosing a threshold, and what other thresholds would do."""
