"""Refusing data and settings that can be read, but would give a misleading report."""
