"""The rules that turn a history into a baseline, alerts and notes."""
