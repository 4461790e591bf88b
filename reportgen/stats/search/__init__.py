"""The search of columns for groups in which a model does worse."""
