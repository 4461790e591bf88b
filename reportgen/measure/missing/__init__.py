"""Cases without an answer or a label, and what leaving them out does to the results."""
