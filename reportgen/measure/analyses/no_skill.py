"""What the best constant guess scores: the floor that a model must clear."""

import math

import numpy as np

from reportgen.measure.estimators import confusion_matrix, grades, own_prices
from reportgen.measure.estimators.averages import macro_average
from reportgen.measure.view import View
from reportgen.metrics import Averaged, Better, CountMetric, Counts, Form, Metric, ScoreMetric
from reportgen.results.analyses import NoSkillBaseline
from reportgen.stats.arrays import Floats, dot
from reportgen.stats.scored import Scored


def no_skill_baselines(view: View, metrics: list[Metric], shares: Floats) -> dict[str, NoSkillBaseline]:
    found = {}
    fitting = (each for each in metrics if view.n and view.task.form_of(each) is not Form.NONE)
    for metric in map(view.task.equivalent, fitting):
        if metric.needs_order:
            found[metric.name] = _best_grade(view, metric, shares)
        elif isinstance(metric, CountMetric) and metric.better is not Better.NEITHER:
            found[metric.name] = _best_answer(view, metric, shares)
        elif isinstance(metric, ScoreMetric):
            found[metric.name] = _one_score(view, metric, shares)
        elif isinstance(metric, Averaged):
            found[metric.name] = _one_score_averaged(metric, shares)
    return {name: baseline for name, baseline in found.items() if baseline}


def _best_answer(view: View, metric: CountMetric, shares: Floats) -> NoSkillBaseline | None:
    # The commonest class goes first and wins ties. Among several classes, no other ever beats it.
    answers = np.argsort(-shares, kind="stable")[: 2 if view.task.has_positive_class else 1]
    if view.capped:  # flagging every case is no alternative
        answers = answers[answers == 0]
    best = None
    for answer in answers:
        given = np.arange(len(shares)) == answer
        rest = shares[::-1] if view.task.has_positive_class else shares.sum() - shares
        cells = np.array([shares * given, rest * given, shares * ~given, rest * ~given])
        if view.task.has_positive_class:
            value = float(metric(Counts(*cells[:, 1]), own_prices.mean_costs(view)))
        else:
            value = float(confusion_matrix.evaluate(view, metric, cells))
        if math.isfinite(value) and (best is None or metric.gain(best.value, value) > 0):
            best = NoSkillBaseline(value=value if abs(value) > 1e-15 else 0.0, answer=view.classes[answer])
    return best


def _best_grade(view: View, metric: Metric, shares: Floats) -> NoSkillBaseline | None:
    answers = np.argsort(-shares, kind="stable")
    values = [
        round(grades.value_on(np.outer(shares, row), metric), 12) for row in np.eye(len(shares))[answers]
    ]
    if not all(map(math.isfinite, values)):
        return None
    best = int(np.argmax(metric.gain(0.0, np.array(values))))
    return NoSkillBaseline(value=values[best] + 0.0, answer=view.classes[answers[best]])


def _one_score(view: View, metric: ScoreMetric, shares: Floats) -> NoSkillBaseline | None:
    """Return what giving every case the classes' shares as its scores would achieve."""
    level = metric.no_skill
    if level is None or (np.count_nonzero(shares) < 2 and not metric.mean_of_cases):
        return None
    if not callable(level):
        return NoSkillBaseline(value=level)
    if view.task.form_of(metric) is Form.WHOLE:
        return NoSkillBaseline(value=level(shares))
    by_class = np.array([level(np.array([1 - share, share])) for share in shares])
    return NoSkillBaseline(value=float(macro_average(view, metric, by_class)))


def _one_score_averaged(metric: Averaged, shares: Floats) -> NoSkillBaseline | None:
    """Pooling the classes credits these scores for ranking the common classes above the rare."""
    base = metric.base
    assert isinstance(base, ScoreMetric)
    if base.no_skill is None or np.count_nonzero(shares) < 2:
        return None
    if metric.how == "micro":
        pairs = Scored(
            np.repeat([1, 0], len(shares)), np.tile(shares, 2), np.concatenate([shares, 1 - shares])
        )
        return NoSkillBaseline(value=base.statistic(pairs).value)
    if not callable(base.no_skill):
        return NoSkillBaseline(value=base.no_skill)
    by_class = np.array([base.no_skill(np.array([1 - share, share])) for share in shares])
    return NoSkillBaseline(value=dot(shares, by_class))
