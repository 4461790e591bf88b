"""A release on few clusters, in which one class was always weak and another may have fallen."""

import numpy as np
import pytest
import yaml

from reportgen.judge.findings import facts_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements.gates import FewClusters
from reportgen.judge.statements.steps import FindCause
from tests.support.studies import evaluate, headline_of, text_of

MODELS = {"old": "predicted", "new": "predicted"}
KNOWN = {"accept": dict.fromkeys(["class-mostly-missed", "weak-class"], "Elm was always weak.")}


def release(folder, keeps, gates=(), drop=0.15, **settings):
    """Old finds the firs of 8 homes out of 20, and new those of `keeps`."""
    home, place = np.divmod(np.arange(2000), 25)
    truth = np.where(place % 2, "ash", "oak")
    truth[(home >= 60) & (place < 6)], truth[(home < 40) & (place < 4)] = "fir", "elm"
    old, new = (
        np.where(((truth == "elm") & (home >= 4)) | ((truth == "fir") & (home >= 60 + own)), "ash", truth)
        for own in (8, keeps)
    )
    new[0] = "ash"
    table = {"truth": truth, "old": old, "new": new, "home": home}
    require = [{"metric": "accuracy", "max_drop": drop}, *gates]
    settings |= {"report": "release", "priority": "balanced", "columns": {"cluster": "home"}}
    return evaluate(folder, table, MODELS, require=require, **settings)


@pytest.mark.parametrize(("keeps", "code"), [(1, "class-mostly-missed"), (0, "weak-class")])
def test_accepting_an_old_weakness_does_not_let_another_class_fall(tmp_path, keeps, code):
    results = release(tmp_path, keeps, review=KNOWN)
    (fall,) = Standing(results).found_losses
    assert (headline_of(results).decision, fall.code) == ("hold", code)
    assert [own.detail["labels"] for own in results.findings if own.accepted] == [["elm"]]
    gate = yaml.load(facts_of(fall).gate(results, "new").line, yaml.BaseLoader)
    assert gate["class"] == "fir"
    assert not Standing(release(tmp_path, keeps, [gate])).found_losses


@pytest.mark.parametrize("keeps", [8, 7])
def test_a_wobble_in_a_weak_class_can_be_accepted(tmp_path, keeps):
    assert release(tmp_path, keeps, review=KNOWN).headline.tone == "green"


def test_no_loss_is_quoted_that_is_more_than_there_is_to_lose(tmp_path):
    assert "recall of 10.0% for “elm”, and a sizeable loss is not ruled out" in text_of(release(tmp_path, 8))


@pytest.mark.parametrize(("drop", "told"), [(0.02, FewClusters(80)), (0.15, None)])
def test_a_gate_that_is_open_for_want_of_clusters_says_so(tmp_path, drop, told):
    results = release(tmp_path, 8, drop=drop)
    assert headline_of(results).few_clusters == told
    assert ("With only 80 clusters (by “home”)" in text_of(results)) == bool(told)


def test_the_cause_is_sought_in_the_group_that_lost_and_not_in_a_class(tmp_path):
    row = np.arange(3000)
    truth, is_west = np.array(["ash", "oak", "fir"])[row % 3], row < 900
    old = np.where(row % 10 == 0, np.roll(truth, 1), truth)
    new = np.where(is_west & (old != "fir"), np.where(old == "ash", "oak", "ash"), old)
    table = {"truth": truth, "old": old, "new": new, "side": np.where(is_west, "west", "east")}
    settings = {"report": "release", "priority": "balanced", "slices": ["side"]}
    results = evaluate(
        tmp_path, table, MODELS, require=[{"metric": "accuracy", "max_drop": 0.05}], **settings
    )
    steps = headline_of(results).steps
    assert [step.shift.value for step in steps if isinstance(step, FindCause)] == ["west"]
