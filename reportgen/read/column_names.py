"""What a column's name suggests that it holds."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRUTH = _set("true truth actual actuals gold gt groundtruth obs observed reference references real expected")
TRUTH_NAMES = _set("ytrue ytest yval yvalid correctlabel correctclass correctanswer")
LABEL = _set("label labels class classes target targets y outcome diagnosis category")
PREDICTED = _set("pred preds predict predicted prediction predictions ypred yhat hat decision output call")
SCORE = _set("score scores yscore prob probs proba probas probability probabilities confidence conf risk p")
LOGIT = _set("logit logits")
RAW_SCORE = LOGIT | _set("margin raw function log logprob logprobs")
SUMMARY = _set("max min mean sum total diff difference delta gap margin std sd entropy top best")
FILLER = LABEL | _set("ground standard value values model test result of the final name pos positive max")
NEGATIVE = _set("neg negative not non no")
ID = _set("id ids uid uuid guid identifier")
CASE = _set(
    "case sample patient subject participant specimen record image img example instance item document doc "
    "row file filename path accession barcode sequence seq"
)
ID_NAMES = _set("rowindex name key")


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1  # "apgar_score": the word, among others that may change its meaning
    FAIR = 2
    CLEAR = 3


def folded(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def words(name: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return frozenset(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def truth_fit(name: str) -> Fit:
    parts = words(name)
    if folded(name) in TRUTH_NAMES or (parts & TRUTH and parts <= TRUTH | FILLER - {"pos", "positive"}):
        return Fit.CLEAR
    if parts & {"true", "truth", "actual", "gold"} and not parts & (PREDICTED | SCORE | {"pos", "positive"}):
        return Fit.FAIR
    return Fit.LOOSE if parts and parts <= LABEL else Fit.NONE


def predicted_fit(name: str) -> Fit:
    parts = words(name)
    if folded(name) in ("scoredlabel", "scoredlabels"):
        return Fit.CLEAR
    if not parts & PREDICTED or parts & (SCORE | RAW_SCORE | {"correct", "time", "date", "error"}):
        return Fit.NONE
    if parts & ID:  # "pred_label_id" numbers a class, and "prediction_id" a row
        return Fit.LOOSE if parts & LABEL or parts & {"pred", "predicted"} else Fit.NONE
    if parts <= PREDICTED | FILLER:
        return Fit.CLEAR if any("pred" in part or "hat" in part for part in parts) else Fit.FAIR
    return Fit.LOOSE if any("pred" in part for part in parts) else Fit.NONE


def score_fit(name: str) -> Fit:
    parts = words(name)
    if not parts & (SCORE | RAW_SCORE) or parts & NEGATIVE or folded(name) in ("pvalue", "pval"):
        return Fit.NONE
    if parts <= SCORE | RAW_SCORE | PREDICTED | FILLER | {"scored", "percent", "pct"}:
        return Fit.FAIR if parts & RAW_SCORE else Fit.CLEAR
    return Fit.LOOSE if parts & (SCORE | {"logit", "logits", "margin"}) else Fit.NONE


def id_fit(name: str) -> Fit:
    parts, whole = words(name), folded(name)
    if whole in ID or (whole.endswith("id") and whole[:-2] in CASE) or (parts & ID and parts <= ID | CASE):
        return Fit.CLEAR
    if whole in ID_NAMES or (parts & CASE and parts <= CASE | {"name", "number", "no"} and whole != "row"):
        return Fit.FAIR
    return Fit.LOOSE if parts & ID or name.casefold() == ".row" else Fit.NONE


def owner(name: str) -> frozenset[str]:
    """The words of an output's name that could say whose it is: the "svm" of "svm_pred"."""
    return words(name) - PREDICTED - SCORE - RAW_SCORE - FILLER - ID - {"percent", "pct", "scored"}


def tells_correctness(name: str) -> bool:
    return not words(name).isdisjoint({"correct", "incorrect", "wrong", "right", "hit", "match", "mistake"})


@lru_cache(maxsize=2**14)
def is_known(name: str) -> bool:
    """Tell whether a cell reads as a column's name. Words that are also labels do not count."""
    if folded(name) in ("true", "y", "p", "case", "real"):
        return False
    return truth_fit(name) in (Fit.CLEAR, Fit.LOOSE) or Fit.CLEAR in (
        predicted_fit(name),
        score_fit(name),
        id_fit(name),
    )
