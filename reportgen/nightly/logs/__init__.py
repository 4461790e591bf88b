"""The first step: new logs are counted into the history."""
