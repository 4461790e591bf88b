"""Selecting, joining and checking the rows, and merging them into arrays."""
