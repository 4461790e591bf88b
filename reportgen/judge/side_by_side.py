"""The nightly results of models that run side by side, as one."""

from collections.abc import Sequence

from reportgen.judge.statements.night import night_status
from reportgen.results.document import Absent, Results, SideBySide
from reportgen.results.judgements import worst

GRAVEST_FIRST = ("red", "amber", "plain", "green")


def _gravity(part: Results, most_rows: int) -> tuple[bool, int, bool]:
    """A recovery gives way to a fall, unless it is that of a version that has just taken over."""
    nightly = part.detail.nightly
    assert part.headline
    assert nightly
    has_arrived = any((own.what, own.date) == ("version", nightly.night) for own in nightly.changes)
    gives_way = night_status(part).awaits_recovery and not (has_arrived and nightly.rows == most_rows)
    return part.passes, GRAVEST_FIRST.index(part.headline.tone), gives_way


def together(
    parts: Sequence[Results], absent: Sequence[Absent], title: str | None, *, are_versions: bool = False
) -> Results:
    """List every model's entries in the public keys. The headline and the details are the gravest's."""
    most_rows = max(part.detail.nightly.rows for part in parts if part.detail.nightly)
    ordered = sorted(parts, key=lambda part: _gravity(part, most_rows))
    detail = {
        "settings": ordered[0].detail.settings.model_copy(update={"title": title}),
        "side_by_side": SideBySide(parts=ordered, absent=list(absent), are_versions=are_versions),
    }
    lists = ("models", "requirements", "findings", "nights", "alerts")
    return ordered[0].model_copy(
        update={key: [entry for part in parts for entry in getattr(part, key)] for key in lists}
        | {
            "verdict": worst(part.verdict for part in parts if part.verdict),
            "detail": ordered[0].detail.model_copy(update=detail),
        }
    )
