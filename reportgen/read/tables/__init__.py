"""Tables in a private database, and the SQL that reads their cells as labels, numbers and times."""
