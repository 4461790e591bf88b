"""What a release's box tells its reader to ship, hold and look into. The data is simulated."""

import numpy as np
import pytest
import yaml
from scipy.special import expit

from reportgen.judge.findings import facts_of, whole_facts_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements.steps import (
    CheckInputs,
    FindCause,
    Hold,
    KeepForNow,
    SomeMayShip,
)
from tests.support.studies import codes, evaluate, headline_of, text_of

RNG = np.random.default_rng(0)
N = 4000
SIGNAL, SITE = RNG.normal(-1, 1.5, N), RNG.choice(list("abcde"), N)
TRUTH = 1 * (RNG.random(N) < expit(SIGNAL))
SOUND, NOISE = SIGNAL + RNG.normal(0, 0.05, N), RNG.normal(-1, 1.5, N)
SUNK = SIGNAL - 2.5 * (SITE == "c")
BALANCE = {"balance": (SIGNAL + RNG.normal(0, 0.1, N)).round(3)}


def release(folder, logits, columns=None, **settings):
    scores = {name: expit(own) for name, own in ({"old": SIGNAL} | logits).items()}
    table = {"truth": TRUTH, **(columns or {"site": SITE}), **scores}
    return evaluate(folder, table, dict.fromkeys(scores, "score"), report="release", **settings)


@pytest.mark.parametrize("threshold", [None, 0.3])
@pytest.mark.parametrize("fail", [False, "hold"])
def test_a_sound_candidate_may_ship_beside_a_broken_one(tmp_path, threshold, fail):
    settings = {"priority": "ranking", "threshold": threshold, "require": {"roc_auc": 0.6}}
    results = release(tmp_path, {"sunk": SUNK, "sound": SOUND}, review={"fail": fail}, **settings)
    assert headline_of(results).steps[0] == SomeMayShip(["sound"], ["sunk"])
    assert "Hold sunk; sound may ship" in text_of(results)
    assert "Hold the release" not in text_of(results)
    assert (results.headline.tone, results.detail.may_ship) == ("amber", False)


@pytest.mark.parametrize("slices", [[], ["site"]])
def test_the_focus_is_on_a_candidate_that_may_ship_though_a_held_one_leads(tmp_path, slices):
    logits = {"old": SIGNAL + NOISE + 1, "same": SOUND + NOISE + 1, "sunk": SUNK - 1}
    settings = {"priority": "ranking", "threshold": 0.3, "require": {"roc_auc": 0.6}, "slices": slices}
    results = release(tmp_path, logits, **settings)
    assert Standing(results).focus_name == "same"
    assert headline_of(results).steps[0] == SomeMayShip(["same"], ["sunk"])
    assert "sunk comes out ahead, on ROC AUC, but is held" in text_of(results)


def test_a_candidate_may_ship_beside_one_that_fails(tmp_path):
    logits = {"sound": SOUND, "poor": SIGNAL + NOISE + 1}
    text = text_of(release(tmp_path, logits, priority="ranking", require={"roc_auc": 0.78}))
    assert "sound may ship. The verdict is the worst" in text


def test_no_other_test_is_advised_for_a_copy_of_the_baseline(tmp_path):
    gate = {"metric": "roc_auc", "max_drop": 0.02}
    (step,) = headline_of(release(tmp_path, {"new": SIGNAL}, priority="ranking", require=[gate])).steps
    assert step.finding.code == "identical-models"


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_lost_class_leads_and_a_group_that_is_rich_in_it_is_an_echo(tmp_path, is_broken):
    rng = np.random.default_rng(1)
    truth = np.where(rng.random(N) < np.where(SITE == "c", 0.7, 0.05), "z", rng.choice(list("xy"), N))
    old = np.where(rng.random(N) < 0.1, rng.choice(list("xyz"), N), truth)
    new = np.where((old == "z") | (is_broken & (SITE == "a")), "y", old)
    table, models = {"truth": truth, "site": SITE, "old": old, "new": new}, ["old", "new"]
    settings = {"report": "release", "priority": "overall", "require": {"accuracy": 0.5}}
    results = evaluate(tmp_path, table, dict.fromkeys(models, "predicted"), **settings)
    assert headline_of(results).leading.code == "weak-class"
    groups = filter(None, (facts_of(own).found_group() for own in Standing(results).found_losses))
    assert bool(list(groups)) == is_broken
    assert "for a class, the difference in macro recall" in text_of(results)


def test_no_candidate_may_ship_if_each_is_broken(tmp_path):
    settings = {"priority": "ranking", "require": {"roc_auc": 0.6}}
    results = release(tmp_path, {"sunk": SUNK, "also": SUNK + SOUND - SIGNAL}, **settings)
    assert headline_of(results).some_may_ship is None


def test_a_beaten_guesser_needs_no_more_cases(tmp_path):
    steps = headline_of(release(tmp_path, {"new": NOISE}, priority="ranking")).steps
    assert steps == [KeepForNow(), CheckInputs()]


def test_the_tables_of_groups_say_that_they_miss_a_moved_group(tmp_path):
    settings = {"priority": "ranking", "require": {"roc_auc": 0.6}, "slices": ["site"]}
    results = release(tmp_path, {"new": SUNK}, **settings)
    assert headline_of(results).steps[0] == Hold("hidden-weak-group")
    assert "They cannot show the loss where site is “c”" in text_of(results)
    assert "They cannot show" not in text_of(release(tmp_path, {"new": SOUND}, **settings))
    accepted = release(
        tmp_path, {"new": SUNK}, review={"accept": {"hidden-weak-group": "Meant."}}, **settings
    )
    assert headline_of(accepted).verdict.accepted > 0


def test_a_number_that_sets_the_score_is_searched_only_for_losses(tmp_path):
    settings = {"columns": BALANCE, "threshold": 0.2, "require": {"recall": 0.7}}
    assert release(tmp_path, {"new": SOUND}, **settings).headline.tone == "green"
    broken = release(tmp_path, {"new": SOUND - 3 * (np.abs(SIGNAL + 0.9) < 0.2)}, **settings)
    assert headline_of(broken).decision == "hold"


def test_one_range_is_one_loss_and_one_gate_accepts_it(tmp_path):
    gate = {"metric": "specificity", "max_drop": 0.02}

    def losses(*gates):
        results = release(tmp_path, {"new": SOUND + 1.5}, BALANCE, threshold=0.5, require=[gate, *gates])
        return [whole_facts_of(own).gate(results, "new") for own in Standing(results).found_losses]

    (offered,) = losses()
    assert not losses(yaml.load(offered.line, yaml.BaseLoader))


@pytest.mark.parametrize(("drop", "is_listed_first"), [(2.7, True), (6, False)])
def test_a_listed_group_leads_a_found_one_that_is_not_shown_to_lose_more(tmp_path, drop, is_listed_first):
    is_moved = (np.arange(N) % 8 == 0) & (SITE != "c")
    columns = {"site": SITE, "app": np.where(is_moved, "beta", "stable")}
    settings = {"threshold": 0.2, "require": {"recall": 0.85}, "slices": ["site"]}
    results = release(tmp_path, {"new": SUNK - drop * is_moved}, columns, **settings)
    assert Standing(results).found_losses
    assert (FindCause in map(type, headline_of(results).steps)) == is_listed_first


def test_a_class_that_is_lost_everywhere_is_told_in_no_group(tmp_path):
    truth, size = np.array(list("xyz"))[np.arange(N) % 3], np.arange(N) % 100
    old = np.where((truth == "z") & (size < 50) & (SIGNAL < 0), "y", truth)
    table = {"truth": truth, "size": size, "old": old, "new": np.where(old == "z", "y", old)}
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, report="release", priority="overall")
    groups = filter(None, (facts_of(own).found_group() for own in results.findings if own.model == "new"))
    assert "z" not in [own.label for own in groups]
    assert "weak-class" in codes(results)
    assert Standing(results).setbacks[0].value == "z"


def test_a_weakness_remains_only_for_the_candidate_that_has_it(tmp_path):
    blind = np.where(SITE == "c", NOISE, SIGNAL)
    logits = {"old": blind, "same": blind + SOUND - SIGNAL, "mended": SOUND}
    steps = headline_of(release(tmp_path, logits, priority="ranking", require={"roc_auc": 0.6})).steps
    assert steps[0] == SomeMayShip(["mended", "same"], [], weak=("same",))


@pytest.mark.parametrize(("rivals", "is_doubted"), [(1, False), (3, False), (9, True)])
def test_the_one_pass_among_many_models_may_be_luck(tmp_path, rivals, is_doubted):
    found = {f"m{k}": [1] * (180 - k) + [0] * (220 + k) for k in range(rivals)} | {
        "best": [1] * 195 + [0] * 205
    }
    table = {"truth": [1] * 200 + [0] * 199 + [1]} | found
    results = evaluate(tmp_path, table, dict.fromkeys(found, "predicted"), require={"recall": 0.9})
    assert "Go on with best" in text_of(results)
    assert ("among so many models, one can pass by luck" in text_of(results)) == is_doubted
