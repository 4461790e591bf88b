"""Leaving out a release's losses that only show through from graver ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.allowed import overall_margins
from reportgen.measure.review.found_groups import FoundGroup
from reportgen.measure.review.group_changes import change_of, is_loss, of_other
from reportgen.measure.subject import Subject
from reportgen.metrics import metric_named, unaveraged
from reportgen.results.search import (
    SIZEABLE_LOSS,
    Suspect,
    WeakGroup,
    is_material,
    is_overtaken,
)
from reportgen.stats.arrays import Bools


@dataclass(frozen=True)
class Release:
    """Tell a group's own trouble from what only shows through from other cases."""

    subject: Subject
    baseline: Subject
    drawn: Sequence[float]

    def sifted(self, groups: list[tuple[FoundGroup, Suspect]]) -> list[tuple[FoundGroup, Suspect]]:
        held: list[FoundGroup] = []
        echoes = set()
        changes = [(own.group.change, place) for place, (_, own) in enumerate(groups) if own.group.change]
        for gain, place in sorted((c.gain, place) for c, place in changes if c.gain < 0):
            found, suspect = groups[place]
            if self._is_echo(found, -gain, [own.inside for own in held if own.target == found.target]):
                echoes.add(place)
            elif self._holds(suspect):
                held.append(found)
        return [
            (found, replace(own, is_overtaken=self._is_overtaken(found, own.group)))
            for place, (found, own) in enumerate(groups)
            if place not in echoes
        ]

    def _holds(self, suspect: Suspect) -> bool:
        """Only a loss that is sure to be told may stand for another."""
        group = suspect.group
        assert group.change
        settings = self.subject.view.settings
        margins = list(overall_margins(settings.requirements, self.subject.name, group.metric))
        leads = group.metric == unaveraged(metric_named(settings.priority[0])).name
        may_be_trade = not (leads or margins) and any(c.gain > 0 for c in group.balances)
        counts = (bool(suspect.deciding) or suspect.is_misplaced) and not may_be_trade
        is_large = is_material(-group.change.gain, group.shift is not None, margins)
        return counts and is_large and is_loss(group.change)

    def _is_echo(self, found: FoundGroup, loss: float, graver: list[Bools]) -> bool:
        """Say whether most of a loss goes with the graver groups, and none is shown without them."""
        if not graver:
            return False
        rest = found.inside & ~np.any(graver, axis=0)
        if not (rest & found.target.rows(self.subject.view)).any():
            return True
        left = change_of(replace(found, inside=rest), self.subject, self.baseline, self.drawn)
        is_shown = is_loss(left) or ((left.high or 0.0) < 0 and -left.gain >= SIZEABLE_LOSS)
        return -left.gain < loss / 2 and not is_shown

    def _is_overtaken(self, found: FoundGroup, group: WeakGroup) -> bool:
        rest = of_other(replace(found, inside=~found.inside), self.subject, self.baseline, self.drawn)
        if not (rest and group.baseline and group.change):
            return False
        return is_overtaken(group.change.gain, rest.point - group.baseline.point)
