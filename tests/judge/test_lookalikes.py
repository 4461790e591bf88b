"""Columns whose values look like a model's output, in a release. The data is simulated."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.judge.findings import facts_of
from reportgen.judge.standing import Standing
from tests.support.studies import evaluate, text_of

RNG = np.random.default_rng(1)
MAIN, OTHER, *NOISE = RNG.normal(size=(5, 3000))
LOGIT = 1.8 * MAIN + OTHER - 0.5
TRUTH = 1 * (RNG.random(3000) < expit(LOGIT))
FEATURE = expit(1.5 * MAIN).round(5)
OLD, NEW = (expit(LOGIT + 0.8 * own) for own in NOISE[:2])


def release(folder, old, new, **columns):
    table = {"truth": TRUTH, "old": old, "new": new, **columns}
    settings = {"report": "release", "priority": "balanced", "require": {"roc_auc": 0.7}}
    return evaluate(folder, table, {"old": "score", "new": "score"}, **settings)


@pytest.mark.parametrize("old", [OLD, FEATURE**2], ids=["several features", "that feature alone"])
def test_a_loss_is_found_in_a_range_of_a_strong_feature(tmp_path, old):
    new = np.where((FEATURE > 0.72) & (FEATURE < 0.85), 0.3, 1) * old
    results = release(tmp_path, old, new, loyalty=FEATURE)
    group = facts_of(Standing(results).found_losses[0]).found_group()
    assert [own.column for own in group.conditions] == results.detail.searched.for_losses == ["loyalty"]
    assert "Only losses against the baseline were searched for in loyalty" in text_of(results)


@pytest.mark.parametrize(
    ("old", "column"),
    [(OLD, FEATURE), (FEATURE**2, FEATURE), (OLD, expit(LOGIT + 0.8 * NOISE[0] + 0.3 * NOISE[2]))],
    ids=["a feature", "the baseline's only feature", "a third model"],
)
def test_a_sound_candidate_loses_nothing_there(tmp_path, old, column):
    results = release(tmp_path, old, NEW, loyalty=column)
    assert (results.detail.searched.for_losses, results.headline.tone) == (["loyalty"], "green")


def test_what_is_skipped_is_named(tmp_path):
    results = release(tmp_path, OLD, NEW, prob_v0=FEATURE, gap=abs(TRUTH - NEW), age=np.arange(3000) % 70)
    assert results.detail.searched.outputs == ["prob_v0", "gap"]
    assert "prob_v0 and gap (looks like an output or the truth)" in text_of(results)
