"""The config that `reportgen init` writes runs as it stands."""

import pandas as pd
import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.read import read
from reportgen.starter import starter_config
from reportgen.starter.unfinished import Unfinished

NAMED = "truth,pred\nill,well\nwell,well\n"


@pytest.fixture
def started(tmp_path):
    def run(files, answers=None, priority=None, positive=None, cut_offs=()):
        """`answers` are the starts of the options to choose, in order."""

        def ask(question, options):
            answer = answers.pop(0)
            return next(index for index, option in enumerate(options) if option.startswith(answer))

        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        out, paths = tmp_path / "configs" / "c.yaml", [tmp_path / name for name in files]
        typed = list(cut_offs)
        asking = {"ask": ask, "ask_number": lambda _: typed.pop(0)} if answers else {"ask": None}
        text = starter_config(paths, out, priority=priority, positive=positive, **asking)
        assert not answers
        assert not typed
        out.parent.mkdir(exist_ok=True)
        out.write_text(text, encoding="utf-8")
        read(config := load_config(out))
        return config

    return run


def test_without_a_terminal_the_priority_has_a_default(started):
    assert started({"a #1: [x].csv": "truth,score\n1,0.9\n0,0.2\n"}).priority == "balanced"
    assert started({"p.csv": "truth,score\n1,2.9\n0,-1.2\n"}).priority == "ranking"


def test_without_a_terminal_the_positive_class_must_be_given(started):
    with pytest.raises(ReportgenError, match="--positive ill"):
        started({"p.csv": NAMED})
    assert started({"p.csv": NAMED}, positive="ill", priority="cost").costs


def test_it_asks_which_class_and_which_mistake(started):
    config = started({"p.csv": NAMED}, ["ill", "A miss"])
    assert (config.positive, config.priority) == (("ill",), "screening")


def test_it_asks_which_column(started):
    text = "label,target,score\n1,0,0.9\n0,0,0.7\n0,1,0.1\n"
    assert started({"p.csv": text}, ["target"], "recall,ppv").columns.truth == "target"


def test_columns_can_be_models(started):
    files = {"p.csv": "truth,svm_prob,tree_prob\n1,0.9,0.8\n0,0.2,0.3\n"}
    config = started(files, ["Each", "tree"], "ranking")
    assert config.baseline == "tree_prob"
    assert list(config.models) == ["svm_prob", "tree_prob"]


def test_it_tells_the_truth_file_from_the_models(started):
    files = {
        "a.csv": "id,target\nx,0.9\ny,0.2\n",
        "b.csv": "id,target\nx,1\ny,0\n",
        "c.csv": "id,pred\nx,1\ny,1\n",
    }
    config = started(files)
    assert (list(config.models), config.truth.written) == (["a", "c"], "../b.csv")


def test_the_only_file_with_labels_is_the_truth_whatever_its_features(started):
    scores = "id,prob\nw,0.8\nx,0.9\ny,0.2\nz,0.3\n"
    people = "id,works,salary\nw,away,10.5\nx,away,20.5\ny,here,31.5\nz,here,12.5\n"
    config = started({"a.csv": scores, "b.csv": scores, "c.csv": people}, positive="away")
    assert (list(config.models), config.truth.written) == (["a", "b"], "../c.csv")


def test_files_with_their_own_truth_are_all_models(started):
    files = {"a.csv": "id,truth,label\nx,1,1\ny,0,1\n", "b.csv": "id,truth,label\nx,1,0\ny,0,0\n"}
    assert list(started(files).models) == ["a", "b"]


def test_it_asks_before_leaving_rows_out(started):
    files = {"p.csv": "truth,pred\n1,1\n0,\n0,0\n"}
    assert started(files, ["Leave"], "screening").missing == "drop"
    with pytest.raises(ReportgenError, match="no prediction"):
        started(files, ["Stop"], "screening")


ASSAY = {
    "p.csv": "truth,Kit,OD\n" + 2 * "Positive,Positive,2.5\nNegative,Equivocal,0.5\nInvalid,Negative,1.5\n"
}


def test_it_offers_numbers_beside_labels_and_asks_for_their_cut_off(started):
    config = started(ASSAY, ["OD", "As no result", "A miss"], cut_offs=[0.8])
    assert (config.columns.score, config.abstain, config.threshold) == ("OD", ("Invalid",), 0.8)


def test_without_a_cut_off_a_rule_suits_the_priority(started):
    config = started(ASSAY, ["OD", "As negative"], "screening", "Positive", cut_offs=[None])
    assert (config.threshold.recall, config.abstain, "Invalid" in config.classes) == (0.95, (), True)


def test_labels_and_numbers_can_each_be_a_model(started):
    config = started(ASSAY, ["Each", "As no result", "A miss", "Kit"], cut_offs=[0.8])
    assert {name: model.threshold for name, model in config.models.items()} == {"Kit": None, "OD": 0.8}
    assert set(config.abstain) == {"Invalid", "Equivocal"}


def test_it_asks_whether_low_values_are_positive(started):
    config = started({"p.csv": "truth,Ct\n1,21\n1,25\n0,38\n"}, ["Ct", "Low"], "screening", cut_offs=[35])
    assert (config.direction, config.threshold) == ("lower", 35)


def test_without_a_terminal_no_result_is_set_aside(started):
    for positive in (None, "yes"):
        config = started({"p.csv": "truth,score\nyes,0.9\nno,0.2\nunknown,0.5\n"}, positive=positive)
        assert (config.abstain, config.positive) == (("unknown",), ("yes",))


def test_ranking_asks_whether_scores_are_logits(started):
    files = {"p.csv": "truth,score_0,score_1\n1,0.5,2.5\n0,3,-1\n"}
    assert started(files, ["Neither", "Yes"]).probabilities == "softmax"


def test_it_asks_what_a_word_among_the_scores_means(started):
    files = {"p.csv": "truth,Ct\n1,21.5\n1,25.5\n0,38.5\n0,Undetermined\n"}
    config = started(files, ["Ct", "A result", "Low"], "screening", cut_offs=[40, 35])
    assert (config.read.numbers, config.abstain, config.threshold) == ({"Undetermined": 40}, (), 35)


def test_the_true_labels_may_be_on_another_sheet(tmp_path):
    book, out = tmp_path / "study.xlsx", tmp_path / "c.yaml"
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"id": list("abc"), "score": [0.9, 0.2, 0.6]}).to_excel(
            writer, sheet_name="Assay", index=False
        )
        pd.DataFrame({"id": list("cba"), "Culture": [0, 0, 1]}).to_excel(
            writer, sheet_name="Lab", index=False
        )

    def ask(_, options):
        return options.index("It is on the sheet Lab")

    out.write_text(starter_config([book], out, priority="screening", positive=None, ask=ask))
    (cases,) = read(load_config(out)).samples
    assert dict(zip(cases.models["model"].scores, cases.truth, strict=True)) == {0.9: 1, 0.2: 0, 0.6: 0}


def test_it_asks_what_a_telling_column_means(started):
    splits = "truth,score,split\n1,0.9,train\n0,0.2,train\n1,0.6,test\n0,0.4,test\n"
    assert started({"p.csv": splits}, ["Only the 'test'"], "ranking").where == {"split": ("test",)}
    with pytest.raises(Unfinished, match="split: test"):
        started({"p.csv": splits})
    stack = "id,truth,score,model\n1,1,9,new\n2,0,2,new\n1,1,6,old\n2,0,4,old\n"
    config = started({"p.csv": stack}, ["They are models"], "ranking")
    assert (config.columns.model, config.baseline) == ("model", "old")


def table(**columns):
    return {"p.csv": pd.DataFrame({"truth": [1, 0, 1, 0], **columns}).to_csv(index=False)}


HIGH, LOW, FLAGS = [0.9, 0.2, 0.4, 0.1], [0.1, 0.8, 0.6, 0.9], [1, 0, 0, 0]
OTHER, REST, OTHER_FLAGS = [0.7, 0.6, 0.8, 0.3], [0.3, 0.4, 0.2, 0.7], [1, 1, 1, 0]
SIDE_BY_SIDE = [
    (table(score_a=HIGH, score_b=OTHER), {"score_a": ["score_a"], "score_b": ["score_b"]}),
    (table(score_1=HIGH, score_2=OTHER), {"score_1": ["score_1"], "score_2": ["score_2"]}),
    (table(pred_lr=FLAGS, pred_rf=OTHER_FLAGS), {"pred_lr": ["pred_lr"], "pred_rf": ["pred_rf"]}),
    (
        table(pred_lr=FLAGS, pred_rf=OTHER_FLAGS, prob_rf=OTHER, prob_lr=HIGH),
        {"lr": ["pred_lr", "prob_lr"], "rf": ["pred_rf", "prob_rf"]},
    ),
    (
        table(lr_prob_0=LOW, lr_prob_1=HIGH, rf_prob_0=REST, rf_prob_1=OTHER),
        {"lr": ["lr_prob_0", "lr_prob_1"], "rf": ["rf_prob_0", "rf_prob_1"]},
    ),
    (table(prob_1=HIGH, prob_0=LOW), {"model": []}),
    (table(score=HIGH, credit_score=OTHER), {"model": []}),
]


@pytest.mark.parametrize(("files", "expected"), SIDE_BY_SIDE)
def test_models_that_stand_side_by_side_are_compared(started, files, expected):
    assert {name: model.columns.outputs for name, model in started(files).models.items()} == expected


def test_two_probabilities_that_sum_to_one_are_not_two_models(started):
    with pytest.raises(ReportgenError, match="could each be"):
        started(table(prob_cat=LOW, prob_dog=HIGH))


def test_one_of_the_models_can_be_chosen(started):
    config = started(table(score_a=HIGH, score_b=OTHER), ["score_b"], "ranking")
    assert config.columns.score == "score_b"


def test_an_answer_applies_only_to_the_file_that_raised_the_question(started):
    files = {"a.csv": "id,truth,pred\nx,1,1\ny,0,0\n", "b.csv": "id,truth,pred\nx,1,-1\ny,0,1\n"}
    config = started(files, ["The model's -1 is the truth's '1'", "a"], "balanced")
    assert [model.read.predicted_as for model in config.models.values()] == [None, {"-1": "1", "1": "0"}]
