"""Reading cases that have any number of labels.

Each row's set of labels, and each model's output, gets a number. The usual steps pair, check and merge the
rows by those numbers, which are then exchanged for what they stand for.
"""
