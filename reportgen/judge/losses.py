"""Where a model is shown to be worse than its baseline, and which of those losses a gate accepts."""

from reportgen.judge.differences import shows_difference
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison, Pair, PartComparison
from reportgen.results.document import Results

Place = tuple[str | None, str | None, str]  # a model, then a column and its value, or None and a class


def place_of(loss: Shift) -> Place:
    return loss.comparison.model, loss.column, loss.value


def pair_of(results: Results, model: str | None) -> Pair | None:
    key = model, results.detail.settings.baseline
    return next((pair for pair in results.detail.pairs if (pair.model, pair.baseline) == key), None)


def parts_of(results: Results, model: str | None) -> list[PartComparison]:
    return pair.parts if (pair := pair_of(results, model)) else []


def changes_in(results: Results, place: Place) -> dict[str, Comparison]:
    """Give the tested differences from the baseline in one group or class, by metric."""
    parts = (part for part in parts_of(results, place[0]) if (part.column, part.value) == place[1:])
    return {c.metric: c for part in parts for c in part.comparisons if c.is_tested}


def shown_losses(results: Results) -> list[Shift]:
    """List them on every metric that is watched, in the priority's order."""
    named = results.watched_metrics
    rank = {metric: rank for rank, metric in enumerate(named)}
    losses = [
        Shift(column=part.column, value=part.value, comparison=c, shown=True)
        for model in results.models
        for part in parts_of(results, model.name)
        for c in part.watched(named)
        if c.gain < 0 and shows_difference(c, results.detail.settings.confidence)
    ]
    return sorted(losses, key=lambda loss: rank.get(loss.comparison.metric, len(rank)))


def allowed_drops(results: Results) -> set[tuple[Place, str]]:
    """Give the place and metric of each binding `max_drop` gate on a group or class that is met."""
    met = [r for r in results.binding if r.max_drop is not None and r.outcome == "met"]
    return {((r.model, r.slice.column, r.slice.value), r.metric) for r in met if r.slice} | {
        ((r.model, None, r.label), r.metric) for r in met if r.label is not None
    }


def unaccepted_losses(results: Results) -> list[Shift]:
    allowed = allowed_drops(results)
    return [own for own in shown_losses(results) if (place_of(own), own.comparison.metric) not in allowed]


def accepted_on(results: Results, place: Place, metric: str) -> str | None:
    """Name the metric on which a gate allows a drop there: this one, or another that is shown to fall."""
    allowed = {name for own, name in allowed_drops(results) if own == place}
    fallen = (
        [own.comparison.metric for own in shown_losses(results) if place_of(own) == place] if allowed else []
    )
    return next((name for name in (metric, *fallen) if name in allowed), None)
