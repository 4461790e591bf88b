"""What the name of a column without a role suggests that it holds."""

from reportgen.read.column_names import (
    ID,
    PREDICTED,
    RAW_SCORE,
    SCORE,
    Fit,
    folded,
    id_fit,
    predicted_fit,
    score_fit,
    tells_correctness,
    truth_fit,
    words,
)


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBJECT = _set(
    "patient pat pt subject subj participant person individual mrn pid donor animal mouse user customer "
    "client account member speaker author student household family slide video recording session encounter"
)
SITE = _set(
    "site centre center hospital hosp clinic practice ward facility institution lab laboratory school "
    "classroom village farm"
)
AMBIGUOUS = _set("site lab laboratory practice")  # as in "tumour_site" and "lab_test"
SHORTHAND = _set("pat pt subj mrn pid hosp")
OF_AN_ID = ID | _set("name number no nr num code key hash")
OF_A_SITE = OF_AN_ID | _set("study trial recruiting recruitment enrolling enrolment enrollment")
ROW_NUMBERS = _set("index idx row rownum rownumber rowno unnamed0 level0")
TIME = _set("date time timestamp datetime day ts epoch created updated at")
ORDER = _set("time timestamp ts t timestep tick frame window epoch second seconds sec secs ms")
OF_AN_ORDER = OF_AN_ID | ROW_NUMBERS | _set("start end elapsed step stamp event sample s us ns")
QUANTITY = TIME | _set("age year years month week hour minute days count amount amt amnt price cost")
MODEL = _set("model baseline candidate old new svm rf xgb xgboost lgbm lr logreg knn cnn bert gpt llm rater")
OF_AN_OUTPUT = _set("band tier decile quantile quartile bucket bin rank flag flagged alert level")
LOSS = _set("loss error err residual logloss")


def _names_one_of(units: frozenset[str], name: str, qualifiers: frozenset[str]) -> bool:
    parts = words(name)
    return folded(name).removesuffix("id") in units or bool(parts & units and parts <= units | qualifiers)


def names_subjects(name: str) -> bool:
    return _names_one_of(SUBJECT, name, OF_AN_ID)


def names_sites(name: str) -> bool:
    return _names_one_of(SITE, name, OF_A_SITE) or not words(name).isdisjoint(SITE - AMBIGUOUS)


def unit_named(name: str, own: str | None) -> str | None:
    """Give the noun in "patient_id", if it is the config's `own` or a known one for a subject or site."""
    noun, *others = words(name) - OF_A_SITE or {""}
    known = (SUBJECT | SITE | {(own or "").lower()}) - SHORTHAND
    return next(
        (word for word in (noun, noun.removesuffix("id")) if word and word in known and not others), None
    )


def says_id(name: str) -> bool:
    """Tell "household_id" from "household", which may as well be its size."""
    return id_fit(name) > Fit.NONE or folded(name).endswith("id") or not words(name).isdisjoint(OF_AN_ID)


def names_an_id(name: str) -> bool:
    return names_subjects(name) or id_fit(name) > Fit.NONE


def names_row_numbers(name: str) -> bool:
    return folded(name) in ROW_NUMBERS


def names_a_time(name: str) -> bool:
    return not words(name).isdisjoint(TIME)


def names_an_order(name: str) -> bool:
    """Tell "frame_no" and "start_time" from "response_time"."""
    return _names_one_of(ORDER, name, OF_AN_ORDER)


def names_a_quantity(name: str) -> bool:
    return not words(name).isdisjoint(QUANTITY)


def names_an_outcome(name: str) -> bool:
    """Tell whether the name alone shows another output, another truth, or whether the answer was right."""
    is_output = predicted_fit(name) > Fit.NONE or score_fit(name) > Fit.LOOSE
    is_verdict = tells_correctness(name) and words(name) <= _set("is was correct incorrect wrong mistake")
    return is_output or is_verdict or truth_fit(name) > Fit.LOOSE


def hints_at_an_output(name: str) -> bool:
    return not words(name).isdisjoint(PREDICTED | SCORE | RAW_SCORE | MODEL | OF_AN_OUTPUT | LOSS)
