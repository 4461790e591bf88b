"""Cases with any number of labels. Each label is a binary task, and a case is a cluster of its labels."""
