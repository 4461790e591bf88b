"""A flaw of the whole model holds a release only if keeping the baseline would mend it."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.judge.statements.overall import BetterOverall
from reportgen.judge.statements.steps import ActOn
from tests.support.studies import evaluate, headline_of, text_of

MODELS = {"old": "score", "new": "score"}


def stretched(folder, old, new, **settings):
    """Each model has a factor on the true log odds, and then a shift."""
    rng = np.random.default_rng(0)
    risk = rng.normal(-1, 1.2, 4000)
    table = {"truth": 1 * (rng.random(4000) < expit(risk))}
    table |= {name: expit(a * (risk + 1) - 1 + b) for name, (a, b) in (("old", old), ("new", new))}
    require = [{"metric": "brier", "max_drop": 0.05}]
    return evaluate(folder, table, MODELS, report="release", priority="risk", require=require, **settings)


@pytest.mark.parametrize(
    ("old", "new", "decision"),
    [
        ((1.5, 0), (1.5001, 0), "ship"),
        ((1.8, 0), (1.5, 0), "ship"),
        ((1, 2), (1.5, 0), "ship"),
        ((1, 0), (1.5, 0), "hold"),
        ((1.4, 0), (2.2, 0), "hold"),
        ((1.5, 0), (1.5, 1), "hold"),
    ],
)
def test_miscalibration_holds_only_if_it_is_new(tmp_path, old, new, decision):
    results = stretched(tmp_path, old, new)
    assert headline_of(results).decision == decision
    assert ("The baseline, old, is off too" in text_of(results)) == (decision == "ship")


def test_a_gain_too_small_to_print_is_not_told(tmp_path):
    results = stretched(tmp_path, (1.505, 0), (1.5, 0), review={"fail": True})
    assert headline_of(results).decision == "hold"
    assert BetterOverall not in map(type, headline_of(results).asides)
    assert "The weakness is shared with old" in text_of(results)


@pytest.mark.parametrize(("skill", "decision"), [(0.0, "ship"), (0.25, "hold")])
def test_a_score_that_only_tells_groups_apart_holds_if_the_baseline_does_more(tmp_path, skill, decision):
    rng = np.random.default_rng(0)
    region, own = rng.integers(0, 4, 4000), rng.normal(0, 1, 4000)
    table = {
        "truth": 1 * (rng.random(4000) < expit(region - 2 + own)),
        "region": np.array(list("nesw"))[region],
    }
    table |= {"old": expit(region - 2 + skill * own + rng.normal(0, 0.05, 4000))}
    require = [{"metric": "roc_auc", "max_drop": 0.15}]
    table["new"] = expit(region - 2 + rng.normal(0, 0.05, 4000))
    results = evaluate(tmp_path, table, MODELS, report="release", priority="ranking", require=require)
    assert headline_of(results).decision == decision
    assert "within them" in text_of(results)


def test_the_step_for_a_lost_class_that_is_never_predicted_is_to_check_the_training(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 900)
    old = np.where(rng.random(900) < 0.6, truth, rng.integers(0, 3, 900))
    table = {"truth": truth, "old": old, "new": np.minimum(truth, 1)}
    settings = {"report": "release", "priority": "balanced", "require": [{"metric": "f1", "max_drop": 0.03}]}
    steps = headline_of(evaluate(tmp_path, table, dict.fromkeys(MODELS, "predicted"), **settings)).steps
    assert [step.finding.code for step in steps if isinstance(step, ActOn)] == ["weak-class"]
