"""The nightly results of models that run side by side, as one."""

from collections.abc import Sequence

from reportgen.judge.statements.night import night_status
from reportgen.results.document import Absent, Results, SideBySide
from reportgen.results.judgements import worst

GRAVEST_FIRST = ("red", "amber", "plain", "green")


def _gravity(part: Results) -> tuple[bool, int, bool]:
    assert part.headline
    return part.passes, GRAVEST_FIRST.index(part.headline.tone), night_status(part).awaits_recovery


def together(
    parts: Sequence[Results], absent: Sequence[Absent], title: str | None, *, are_versions: bool = False
) -> Results:
    """List every model's entries in the public keys. The headline and the details are the gravest's."""
    ordered = sorted(parts, key=_gravity)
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
