"""Which tests of a difference are corrected together."""

from collections.abc import Iterable, Sequence

from reportgen.results.comparisons import Comparison, Family
from reportgen.stats.multiplicity import holm

# By kind of report, the differences that are shown beside those that the config names.
ALSO_SHOWN = {"appendix": ("roc_auc",)}

Key = tuple[str, str, str]  # the model, the model subtracted and the metric


def key_of(comparison: Comparison) -> Key:
    return comparison.model, comparison.baseline, comparison.metric


def corrected(comparisons: Sequence[Comparison], family: Family, confidence: float) -> list[Comparison]:
    """Apply Holm's correction to the comparisons that were tested, and return the rest as they are."""
    raw = {
        place: p for place, one in enumerate(comparisons) if (p := one.p_to_correct(confidence)) is not None
    }
    found = list(comparisons)
    for place, p in zip(raw, holm(list(raw.values())).tolist(), strict=True):
        detail = found[place].detail.model_copy(update={"holm_p": p, "family": family, "tests": len(raw)})
        found[place] = found[place].model_copy(update={"detail": detail})
    return found


def corrected_overall(
    comparisons: Iterable[Comparison], named: Sequence[str], baseline: str, report: str, confidence: float
) -> dict[Key, Comparison]:
    """Correct the differences in all cases, given the metrics that the config names, with the lead first.

    The comparisons with the baseline were planned, so they are corrected among themselves. One between two
    other models is corrected for every pair.
    """
    families: dict[Family, list[Comparison]] = {}
    for comparison in comparisons:
        families.setdefault(_family(comparison.metric, named, report), []).append(comparison)
    found: dict[Key, Comparison] = {}
    for family, members in families.items():
        planned = [one for one in members if one.baseline == baseline]
        for group in (members, planned):
            found |= {key_of(one): one for one in corrected(group, family, confidence)}
    return found


def _family(metric: str, named: Sequence[str], report: str) -> Family:
    if metric not in (*named, *ALSO_SHOWN.get(report, ())):
        return "unnamed"
    if report != "appendix":
        return "named"
    return "primary" if metric == named[0] else "secondary"
