"""The remedy for scores that run the wrong way. The data is simulated."""

import numpy as np
import pytest
import yaml
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import reportgen
from reportgen.judge.findings import facts_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements.steps import CheckInputs, KeepBaseline
from tests.support.studies import evaluate, headline_of, text_of

RNG = np.random.default_rng(0)
RISK = RNG.beta(1, 2, 300).round(4)
TRUTH = (RNG.random(300) < RISK).astype(int)


def inverted(results):
    (finding,) = (finding for finding in results.findings if finding.code == "scores-inverted")
    return facts_of(finding)


@pytest.mark.parametrize("settings", [{}, {"classes": {0: "well", 1: "sick"}, "positive": "sick"}])
def test_the_remedy_for_the_other_probability_gives_the_right_numbers(tmp_path, settings):
    table = {"truth": TRUTH, "prob": 1 - RISK}
    scores = yaml.safe_load(inverted(evaluate(tmp_path, table, **settings)).scores)
    (model,) = evaluate(tmp_path, table, columns={"scores": scores}, **settings).models
    assert model.metrics["brier"].value == pytest.approx(brier_score_loss(TRUTH, RISK))
    assert model.metrics["recall"].value == pytest.approx(recall_score(TRUTH, RISK >= 0.5))


@pytest.mark.parametrize(
    ("scores", "settings", "remedy"),
    [
        ({"score": 40 - 20 * RISK}, {}, "direction"),
        ({"score": 1 - RISK}, {"probabilities": False}, "direction"),
        ({"p_0": RISK, "p_1": 1 - RISK}, {}, "matching"),
    ],
)
def test_other_scores_have_their_own_remedy(tmp_path, scores, settings, remedy):
    assert inverted(evaluate(tmp_path, {"truth": TRUTH} | scores, **settings)).remedy == remedy


def test_arrays_are_told_to_pass_every_column():
    results = reportgen.evaluate(y_true=TRUTH, y_score=1 - RISK, priority="screening")._results
    assert inverted(results).remedy == "arrays"
    assert "direction" not in text_of(results)


def three_classes(columns, sign=1):
    random = np.random.default_rng(0)
    truth = random.integers(3, size=300)
    odds = np.exp(sign * (3 * np.eye(3)[truth] + random.normal(size=(300, 3))))
    scores = odds / odds.sum(1, keepdims=True)
    return {"truth": np.array(list("abc"))[truth]} | {f"p_{k}": scores[:, i] for i, k in enumerate(columns)}


def test_several_classes_run_the_wrong_way_only_if_reversing_mends_them(tmp_path):
    assert (
        evaluate(tmp_path, three_classes("abc", -1), priority="overall").headline.finding == "scores-inverted"
    )
    assert not inverted(evaluate(tmp_path, three_classes("bca"), priority="overall")).is_reversed


def test_a_mix_up_leads_alone(tmp_path):
    results = evaluate(tmp_path, three_classes("bca"), priority="overall")
    assert (results.headline.tone, results.headline.finding) == ("red", "classes-exchanged")
    assert not {"scores-inverted", "no-better-than-constant"} & {f.code for f in Standing(results).findings}


def test_noise_is_not_said_to_run_the_wrong_way_nor_to_need_more_cases(tmp_path):
    noise = np.random.default_rng(1).permutation(RISK)
    noise = noise if roc_auc_score(TRUTH, noise) < 0.5 else 1 - noise
    table, models = {"truth": TRUTH, "old": RISK, "new": noise}, {"old": "score", "new": "score"}
    results = evaluate(
        tmp_path, table, models, report="release", priority="ranking", require={"roc_auc": 0.7}
    )
    assert inverted(results)
    assert "wrong way" not in text_of(results)
    assert [type(step) for step in headline_of(results).steps] == [KeepBaseline, CheckInputs]
