import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn import metrics as sk

import reportgen

N = 90
NAMES = np.array(["Dog", "cat", "fox"])  # in the order that NumPy sorts them
NUMERALS = np.array(["2", "10", "33"])


def simulated(classes, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=N)
    return truth, special.softmax(rng.normal(size=(N, classes)) + 1.5 * np.eye(classes)[truth], axis=1)


Y, P = simulated(2)
K, Q = simulated(3)
TAGS = np.random.default_rng(1).integers(2, size=(N, 3))
TAG_SCORES = special.expit(np.random.default_rng(2).normal(2 * TAGS - 1))


class Tensor:
    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.asarray(self.values, dtype)


def flat(**arguments):
    return reportgen.evaluate(**{"priority": "balanced"} | arguments).as_flat_dict()


def shuffled_index(values, rng):
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, index=rng.permutation(N))


CONTAINERS = [
    lambda values, _: values.tolist(),
    lambda values, _: Tensor(values),
    lambda values, _: values.reshape(N, -1),
    shuffled_index,
    lambda values, rng: shuffled_index(values, rng).convert_dtypes(),
    lambda values, _: pd.Series(list(values), dtype=object),
]
LABELS = [[0, 1], [False, True], [0.0, 1.0], [-1, 1], ["no", "yes"], NAMES, [2, 10, 33], [1.0, 2.0, 3.0, 4.0]]


@pytest.mark.parametrize("seed", range(2 * len(LABELS)))
def test_values_are_scikit_learn_s_in_any_container(seed):
    rng, labels = np.random.default_rng(seed), np.array(LABELS[seed // 2])
    codes, scores = simulated(len(labels), seed)
    truth, answers = labels[codes], labels[(scores * rng.uniform(0.7, 1, len(labels))).argmax(axis=1)]
    is_binary, weight = len(labels) == 2, rng.uniform(0.5, 2, N) if seed % 2 else None
    arrays = {
        "y_true": truth,
        "y_pred": answers,
        "y_score": scores[:, 1] if is_binary and seed % 4 else scores,
    }
    arrays |= {} if weight is None else {"sample_weight": weight}
    got = flat(**{name: rng.choice(CONTAINERS)(values, rng) for name, values in arrays.items()})

    weighted = {"sample_weight": weight}
    how = weighted | ({"pos_label": labels[1]} if is_binary else {"average": "macro"})
    wanted = {
        "recall": sk.recall_score(truth, answers, **how),
        "precision": sk.precision_score(truth, answers, **how),
        "f1": sk.f1_score(truth, answers, **how),
        "accuracy": sk.accuracy_score(truth, answers, **weighted),
        "roc_auc": sk.roc_auc_score(
            truth, scores[:, 1] if is_binary else scores, multi_class="ovr", **weighted
        ),
        "log_loss": sk.log_loss(truth, scores, **weighted),
    }
    assert {name: got[name] for name in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize(
    "arguments",
    [
        {"y_true": pd.Categorical(NAMES[K], categories=NAMES[::-1]), "y_score": Q},
        {"y_true": NAMES[K], "y_score": Q[:, ::-1], "classes": NAMES[::-1]},
        {"y_true": NAMES[K], "y_score": pd.DataFrame(Q, columns=NAMES).iloc[:, ::-1]},
        {"y_true": NAMES[K], "y_score": pd.DataFrame(Q, columns=NAMES).add_prefix("p_").iloc[:, ::-1]},
        *(
            {"y_true": NAMES[K], "y_score": pd.DataFrame(Q, columns=list(map(spelt, NAMES))).iloc[:, ::-1]}
            for spelt in ("{}_prob".format, "P({})".format, str.upper)
        ),
        {"y_true": K, "y_score": Q, "classes": {2: "fox", 0: "Dog", 1: "cat"}},
        {
            "y_true": K,
            "y_score": pd.DataFrame(Q, columns=NAMES).iloc[:, ::-1],
            "classes": dict(enumerate(NAMES)),
        },
        {"y_true": pd.get_dummies(NAMES[K]).iloc[:, ::-1], "y_score": Q[:, ::-1]},
        {"y_true": np.eye(3)[K], "y_pred": np.eye(3)[Q.argmax(axis=1)], "y_score": Q, "classes": NAMES},
    ],
)
def test_each_column_of_scores_finds_its_class(arguments):
    got = flat(**arguments)
    wanted = [sk.roc_auc_score(code == K, Q[:, code]) for code in range(3)]
    assert [got[f"class/{name}/roc_auc"] for name in NAMES] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("truth", "settings", "last"),
    [(K, {}, "2"), (NAMES[K], {"classes": NAMES}, "fox"), (pd.Categorical(NAMES[K]), {}, "fox")],
)
def test_a_class_may_have_no_case(truth, settings, last):
    kept = K != 1
    got = flat(y_true=truth[kept], y_score=Q[kept], **settings)
    assert got[f"class/{last}/roc_auc"] == pytest.approx(sk.roc_auc_score(K[kept] == 2, Q[kept, 2]))


def test_a_binary_score_is_the_positive_class_s():
    words, auc = np.array(["ill", "well"])[Y], sk.roc_auc_score(Y, P[:, 1])
    both = flat(y_true=words, y_score=P, positive="ill")
    assert (both["roc_auc"], both["recall"]) == pytest.approx((auc, np.mean(P[Y == 0, 0] >= 0.5)))
    margin = flat(y_true=words, y_score=special.logit(P[:, 0]), positive="ill", threshold=0)
    assert (margin["roc_auc"], margin["recall"]) == pytest.approx((auc, both["recall"]))
    assert flat(y_true=Y, y_score=P[:, 1] > 0.5)["roc_auc"] == pytest.approx(
        sk.roc_auc_score(Y, P[:, 1] > 0.5)
    )
    # In a file, a score that is never below a half could be the confidence in the prediction.
    assert flat(y_true=Y, y_pred=TAGS[:, 0], y_score=0.5 + P[:, 1] / 2)["roc_auc"] == pytest.approx(auc)


@pytest.mark.parametrize(
    "arguments",
    [
        {
            "y_true": sparse.csr_matrix(TAGS),
            "y_pred": TAG_SCORES > 0.5,
            "y_score": TAG_SCORES,
            "classes": NAMES,
        },
        {"y_true": pd.DataFrame(TAGS, columns=NAMES), "y_score": [np.c_[1 - s, s] for s in TAG_SCORES.T]},
        {"y_true": [set(NAMES[row == 1].tolist()) for row in TAGS], "y_score": TAG_SCORES},
    ],
)
def test_multilabel_matrices(arguments):
    got = flat(task="multilabel", **arguments)
    assert got["f1"] == pytest.approx(sk.f1_score(TAGS, TAG_SCORES > 0.5, average="macro"))
    assert got["class/fox/roc_auc"] == pytest.approx(sk.roc_auc_score(TAGS[:, 2], TAG_SCORES[:, 2]))


def test_models_slices_clusters_and_gaps():
    truth = pd.array([None, *Y[1:]], dtype="Int64")
    results = reportgen.evaluate(
        y_true=truth,
        y_pred={"rule": P.argmax(axis=1)},
        y_score={"forest": P},
        slices={"score": K},
        columns={"cluster": np.arange(N) // 2},
        missing="drop",
        priority="screening",
    ).results
    rule, forest = results["models"]
    assert (rule["name"], forest["name"], rule["n"]) == ("rule", "forest", N - 1)
    assert rule["counts"] == forest["counts"]
    assert [group["n"] for group in rule["slices"]] == np.bincount(K[1:]).tolist()
    assert {file["name"] for file in results["detail"]["provenance"]["files"]} == {"Python arrays"}


@pytest.mark.parametrize(
    ("truth", "scores"),
    [
        (pd.get_dummies(NAMES[K], prefix="y"), pd.DataFrame(Q, columns=NAMES).add_prefix("p_").iloc[:, ::-1]),
        (K + 1, pd.DataFrame(Q).add_prefix("p")),
    ],
)
def test_names_need_not_be_the_labels_own(truth, scores):
    assert flat(y_true=truth, y_score=scores)["log_loss"] == pytest.approx(sk.log_loss(K, Q))


def test_a_lone_score_that_is_named_after_a_class_is_that_class_s():
    got = flat(y_true=NAMES[Y], y_score=pd.DataFrame(P, columns=NAMES[:2])["Dog"], positive="cat")
    assert got["roc_auc"] == pytest.approx(sk.roc_auc_score(Y, P[:, 1]))


def test_a_float32_score_that_is_the_threshold_is_flagged():
    scores = P[:, 1].astype(np.float32)
    threshold = next(x for x in scores[Y == 1] if float(str(x)) < float(x))
    wanted = pytest.approx(sk.recall_score(Y, scores >= threshold))
    assert flat(y_true=Y, y_score=scores, threshold=threshold)["recall"] == wanted
    assert flat(y_true=Y, y_score=scores.astype(float), threshold=threshold)["recall"] == wanted
    frame = pd.DataFrame({"truth": Y, "score": scores})
    assert flat(predictions=frame, threshold=float(threshold))["recall"] == wanted


def test_an_ordered_categorical_orders_the_grades_and_a_mask_weighs():
    answers, mask = Q.argmax(axis=1), Y == 1
    truth, graded = (pd.Categorical.from_codes(x, ["low", "mid", "high"], ordered=True) for x in (K, answers))
    got = flat(y_true=truth, y_pred=graded, sample_weight=mask, task="ordinal", priority="grading")
    wanted = sk.cohen_kappa_score(K, answers, weights="quadratic", sample_weight=mask)
    assert got["quadratic_kappa"] == pytest.approx(wanted)


def test_arrays_without_names_are_refused_with_their_names():
    with pytest.raises(reportgen.ReportgenError, match="y_true=y, y_pred="):
        reportgen.evaluate(Y, Y)


def test_a_slice_is_not_taken_for_a_score():
    assert "roc_auc" not in flat(y_true=Y, y_pred=TAGS[:, 0], slices={"score": K / 4})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"y_pred": Y[1:]}, "y_pred has 89 entries, but y_true has 90"),
        ({"y_score": {"a": P, "b": P.T}}, "y_score['b'] has 2 rows"),
        ({"y_pred": Y, "sample_weight": P}, "sample_weight has the shape (90, 2)"),
        ({"y_pred": iter(Y)}, "no array"),
        ({"y_pred": P}, "pass scores as y_score"),
        ({"y_pred": P[:, 1]}, "pass it as y_score"),
        ({"y_pred": Y, "y_scores": P}, "did you mean 'y_score'"),
        ({"y_score": P[:, 1], "positive": 2}, "no case has the label '2'"),
        ({"y_pred": Y, "pos_label": 1}, "`positive`"),
        ({"y_pred": Y, "priority": None}, "priority='screening'"),
        ({"y_pred": Y, "threshold": 0.3}, "pass y_score"),
        ({"y_pred": Y, "predictions": "p.csv"}, "not both"),
        ({}, "y_true with y_pred or y_score"),
        ({"y_score": [0.1, np.nan, *P[2:, 1]]}, "y_score, position 1"),
        ({"y_true": [np.nan, *NAMES[K[1:]]], "y_score": Q}, "`missing='drop'`"),
        ({"y_true": NAMES[Y], "y_score": P}, "positive='cat'"),
        ({"y_true": Y + 1, "y_score": Q}, "classes=model.classes_"),
        (
            {"y_true": NAMES[K], "y_score": Q, "classes": NAMES[::-1]},
            "far better in the order ['Dog', 'cat', 'fox']",
        ),
        ({"y_true": K, "y_pred": Q.argmax(axis=1), "y_score": Q[:, [1, 2, 0]]}, "each column of y_score"),
        ({"y_true": NUMERALS[K], "y_score": Q}, "far better in the order ['2', '10', '33']"),
        ({"y_true": K, "y_score": pd.DataFrame(Q, columns=[0, 1, 7])}, "name each column of y_score"),
        ({"y_score": pd.DataFrame({"lr": P[:, 1], "rf": P[:, 1] ** 2})}, "dict(frame)"),
        ({"y_pred": pd.DataFrame({"lr": Y, "rf": Y})}, "dict(frame)"),
        ({"y_score": dict(enumerate(P.T))}, "the keys of y_score are the classes"),
        ({"y_true": pd.Series(Y), "y_score": pd.Series(P[:, 1]).sort_values()}, "y_score.loc[y_true.index]"),
        ({"y_pred": Y, "groups": K}, "columns={'cluster': groups}"),
        ({"y_pred": Y, "average": "weighted"}, "weighted_f1"),
        ({"y_true": TAGS, "y_pred": TAGS}, "task='multilabel'"),
        ({"y_true": 2 * TAGS, "y_pred": TAGS, "task": "multilabel"}, "label 0 of y_true, position"),
    ],
)
def test_errors_speak_of_arrays(arguments, words):
    with pytest.raises(reportgen.ReportgenError, match=re.escape(words)) as raised:
        flat(**{"y_true": Y} | arguments)
    assert not re.search(r"\bfile\b|config|\brow \d|`\w+: |DataFrame predictions", str(raised.value))
