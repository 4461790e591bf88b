"""A nightly run: new logs into the history, the history into a report, and word of any alert."""

from reportgen.nightly.running import evaluate, rendered, run

__all__ = ["evaluate", "rendered", "run"]
