"""A release's box leaves out nothing that would change its reading, and claims no more than is shown."""

import numpy as np
import pytest

from reportgen.judge.standing import Standing
from reportgen.render.document import Document
from tests.judge.test_losses import FLOOR, LABELS, SAME, without_margin
from tests.support.studies import body_of, codes, evaluate, headline_of, text_of, visible_text

SOUND = (400, 0, 0, 0, 0, 0, 0, 400)


def box_of(results):
    return visible_text(body_of(results).split('<div class="verdict', 1)[1].split("</div>")[0])


@pytest.mark.parametrize("gate", [FLOOR, {"metric": "precision", "max_drop": 0.02}])
def test_an_overall_gain_is_never_told_without_an_overall_loss(tmp_path, gate):
    sites = {"a": (380, 0, 0, 20, 10, 150, 0, 240), "b": (310, 70, 0, 20)}
    box = box_of(without_margin(tmp_path, sites, overall=gate, priority="balanced"))
    assert "recall goes from 95.0% to 86.3%" in box
    assert "Overall, though" not in box


def test_no_overall_loss_is_told_where_none_is_shown(tmp_path):
    assert "overall:" not in box_of(without_margin(tmp_path, {"a": SAME, "b": (378, 2, 0, 20)}))


@pytest.mark.parametrize("lost", [(200, 120), (240, 200, 160, 130, 110)])
def test_every_found_loss_is_named_or_counted(tmp_path, lost):
    sites = dict.fromkeys("abcdefgh", SOUND) | {f"z{n}": (400 - n, n, 0, 0, 0, 0, 0, 400) for n in lost}
    settings = {"slices": [], "review": {"columns": ["site"]}, "priority": "balanced"}
    results = without_margin(tmp_path, sites, **settings)
    catch, held = headline_of(results).catch, Standing(results).found_losses
    assert len(held) >= len(lost)
    assert all(own in (catch.finding, *catch.others) for own in held)
    assert held[1] in catch.others[: catch.named]


def test_every_weak_group_with_an_open_loss_is_named(tmp_path):
    weak = {"b": (18, 5, 0, 7), "c": (17, 5, 0, 8)}
    results = without_margin(tmp_path, {"a": (3900, 0, 0, 100)} | weak, overall=FLOOR | {"target": 0.9})
    assert all(f"“{site}”" in box_of(results) for site in weak)


def test_a_private_column_is_said_to_be_missing(tmp_path):
    rng = np.random.default_rng(0)
    truth, age, is_blank = rng.integers(0, 2, 3000), rng.integers(20, 80, 3000), rng.random(3000) < 0.1
    new = truth * ~(is_blank & (rng.random(3000) < 0.5))
    table = {"truth": truth, "old": truth, "new": new, "age": np.where(is_blank, "", age.astype(str))}
    results = evaluate(tmp_path, table, LABELS, report="release", require=[FLOOR])
    assert "where age is missing" in box_of(results)
    assert "certain" not in Document(results).summary
    (gate,) = box_of(results).split("adding ")[1:]
    assert "(missing)" in gate


@pytest.mark.parametrize(("found", "is_shown"), [(100, True), (28, False)])
def test_only_a_shown_gain_makes_a_trade(tmp_path, found, is_shown):
    sites = {"a": (280, 0, found, 120 - found, 10, 0, 32, 358), "b": (380, 0, 0, 20)}
    results = without_margin(tmp_path, sites)
    assert "o reason to hold it" in box_of(results)
    assert ("A trade" in text_of(results)) == is_shown
    assert ("has an unproven gain" in box_of(results)) != is_shown


def test_a_model_without_skill_is_not_said_to_have_lost_in_one_group(tmp_path):
    rng = np.random.default_rng(1)
    sex = rng.integers(0, 2, 6000)
    old = np.clip(rng.beta(1, 3, 6000) + 0.15 * sex, 0.01, 0.99)
    table = {"truth": 1 * (rng.random(6000) < old), "old": old, "new": rng.permutation(old), "sex": sex}
    models = {"old": "score", "new": "score"}
    results = evaluate(tmp_path, table, models, report="release", priority="ranking")
    assert {"no-better-than-constant", "hidden-weak-group"} <= set(codes(results))
    assert "where sex" not in text_of(results)


def test_the_heading_says_that_a_weak_group_has_improved(tmp_path):
    sites = {"a": (1520, 0, 0, 80), "b": (40, 0, 60, 100)}
    results = without_margin(tmp_path, sites, priority="balanced")
    assert "it is better than old on F1" in box_of(results)
    assert "though better there than old's" in box_of(results)
    assert 'data-label="OK, with a caveat"' in body_of(results)


def test_a_green_box_makes_little_of_a_borderline_loss_on_a_lesser_metric(tmp_path):
    sites = {"a": (380, 0, 0, 20, 30, 4, 14, 352)}
    results = without_margin(tmp_path, sites, priority=["recall", "specificity"], slices=[])
    assert results.headline.tone == "green"
    assert "On borderline evidence" in box_of(results)
    assert "comes out ahead" not in box_of(results)
