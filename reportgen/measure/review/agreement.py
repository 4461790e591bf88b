"""Whether two models give the same outputs."""

from typing import Literal

import numpy as np

from reportgen.measure.subject import Subject
from reportgen.results.passes import Agreement
from reportgen.stats.arrays import Floats, Numbers, dot


def agreement(first: Subject, second: Subject) -> Agreement | None:
    one, other = first.view, second.view
    # Separate samples are merged and sorted alike, so equal files give equal arrays.
    cases = [
        (first.answered, second.answered),
        (one.truth, other.truth),
        (one.design.count, other.design.count),
    ]
    if not one.n or not all(_equal(*both) for both in [*cases, (one.predicted, other.predicted)]):
        return None
    both_score = one.scores is not None and other.scores is not None
    same: Literal["scores", "answers", "counts"]
    scores_differ = both_score and not _equal(one.scores, other.scores)
    if one.scores is not None and both_score and not scores_differ and _are_varied(one.scores):
        same = "scores"
    elif one.predicted is None:
        return None
    else:
        same = "answers" if first.cases is second.cases else "counts"
    wrong = None if one.predicted is None else one.wrong.reshape(len(one.truth), -1).sum(1)
    return Agreement(
        models=(first.name, second.name),
        same=same,
        scores_differ=scores_differ,
        cases=one.n,
        mistakes=None if wrong is None else int(dot(one.design.count, wrong)),
    )


def _are_varied(scores: Floats) -> bool:
    """Say whether the scores are more than answers, which two models can share by being right."""
    return bool(((scores > scores.min()) & (scores < scores.max())).any())


def _equal(one: Numbers, other: Numbers) -> bool:
    return one is other if one is None or other is None else np.array_equal(one, other)
