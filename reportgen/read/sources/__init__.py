"""Finding the files that a config names, and opening each as a table."""
