"""A metric on some cases, with its interval."""
