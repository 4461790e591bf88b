"""A nightly run: new logs into the history, the history into a report, and word of any alert."""

from reportgen.nightly.running import check_history, evaluate, rendered, run

__all__ = ["check_history", "evaluate", "rendered", "run"]
