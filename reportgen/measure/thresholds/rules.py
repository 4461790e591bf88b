"""Which threshold a rule picks. It works on a batch of rankings, so resamples follow the very same rule."""

from dataclasses import dataclass

import numpy as np

from reportgen.measure.estimators.two_by_two import at_prior
from reportgen.metrics import Better, Costs, CountMetric, Counts
from reportgen.stats.arrays import Floats, Ints, Numbers

# Rates this close are equal counts that rounding has told apart.
ROUNDING = 1e-12
UNREACHABLE = -1


def candidates(positives: Floats, negatives: Floats) -> Counts:
    """Return the outcomes of flagging nobody, and then each score in turn along the last axis."""
    tp, fp = (np.insert(side.cumsum(-1), 0, 0, axis=-1) for side in (positives, negatives))
    return Counts(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)


@dataclass(frozen=True)
class Rule:
    metric: CountMetric
    target: float | None
    costs: Costs
    prior: Floats | None  # the class shares where the model will be used
    rank: int | None = None  # under a guarantee, the worst case that must still be answered rightly

    def values(self, counts: Counts) -> Numbers:
        return self.metric(at_prior(counts, self.prior), self.costs)

    def choose(self, counts: Counts) -> Ints:
        """Say how many of the distinct scores to flag. Ties go to the highest threshold."""
        if self.rank is not None and "negatives" in self.metric.margins:
            return np.asarray((counts.fp < self.rank).sum(-1) - 1)
        if self.rank is not None:
            return np.asarray((counts.fn < self.rank).argmax(-1))
        values = self.values(counts)
        if self.target is None:
            merit = values if self.metric.better is Better.HIGHER else -values
            best = merit.max(-1, keepdims=True)
            return np.asarray((merit >= best - ROUNDING * np.abs(best)).argmax(-1))
        qualifies = values >= self.target - ROUNDING
        # A target on the positives is met at the least cost in false alarms, and any other with most found.
        chosen = (
            qualifies if "positives" in self.metric.margins else np.where(qualifies, counts.tp, -1)
        ).argmax(-1)
        return np.where(qualifies.any(-1), chosen, UNREACHABLE)
