"""A release's new fall in a weak class, which is told apart from the classes that were weak already."""

from typing import Self

from reportgen.judge.accepting import Gate, loss_to_allow, margin_for
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.results.document import Results


class WeakClasses:
    """For a rule whose weak spots are classes."""

    def weak_spots(self, results: Results, model: str | None) -> list[WeakSpot | None]:
        raise NotImplementedError

    def apart(self, labels: list[str]) -> list[Self]:
        """Give the facts about each of these classes alone, and then about whatever is left."""
        raise NotImplementedError

    def parts(self, results: Results, model: str | None) -> list[Self]:
        falls = sorted(self._falls(results, model), key=lambda spot: -spot.loss)
        return self.apart([spot.label for spot in falls if spot.label is not None])

    def fall(self, results: Results, model: str | None) -> WeakSpot | None:
        """Give the fall that it tells of, if it is about nothing else."""
        falls = self._falls(results, model)
        return falls[0] if len(falls) == len(self.weak_spots(results, model)) == 1 else None

    def gate(self, results: Results, model: str | None) -> Gate | None:
        """Give the gate that would accept that fall, unless the config has one that judges it."""
        spot = self.fall(results, model)
        if not (spot and spot.change):
            return None
        drops = (r for r in results.binding if r.max_drop is not None and not (r.slice or r.pooled))
        is_gated = any((r.model, r.metric, r.label) == (model, spot.metric, spot.label) for r in drops)
        margin = None if is_gated else margin_for(spot.metric, loss_to_allow(spot.change))
        return Gate(spot.metric, margin, None, spot.label, change=spot.change) if margin else None

    def needs_gate(self, results: Results, model: str | None) -> bool:
        return self.gate(results, model) is not None

    def _falls(self, results: Results, model: str | None) -> list[WeakSpot]:
        spots = self.weak_spots(results, model) if results.detail.settings.report == "release" else []
        return [spot for spot in spots if spot and spot.is_new_fall]
