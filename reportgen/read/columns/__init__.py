"""Giving each column a role, and accounting for the columns that have none."""
