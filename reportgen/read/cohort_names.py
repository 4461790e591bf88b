"""What a cohort's name says of the part that its cases played in making the model."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath

from reportgen.read.column_names import words
from reportgen.read.tables.spelling import group_key
from reportgen.results.provenance import CohortRole

DEVELOPMENT = re.compile(
    r"train(ing)?(val(id)?)?|trn|dev|develop(ment)?|derivation|discovery|fit(ting)?|apparent"
)
TUNING = re.compile(r"tun(e|ing)|calib(ration)?")
VALIDATION = re.compile(r"val(id(ate|ation)?)?")
TEST = re.compile(r"test(ing)?|tst|h[oe]ldout|eval(uation)?")
HELD_OUT = words("internal external temporal geographic geographical prospective independent")
NEGATING = words("non not no pre post before after without")
# A word that runs on into another may be part of a place's name, as in "Training and Research Hospital".
RUNS_ON = re.compile(
    r"\b[^\W\d_]+(?= +(?!(?:set|data|cohort|sample|split|group|population))[^\W\d_])", re.IGNORECASE
)


def _says(pattern: re.Pattern[str], name: str) -> bool:
    own = {re.sub(r"(set|data|cohort)?\d*$", "", word) for word in words(name)}
    return not own & NEGATING and any(map(pattern.fullmatch, own))


def says_development(name: str) -> bool:
    return _says(DEVELOPMENT, name)


def says_validation(name: str) -> bool:
    return not says_development(name) and bool(
        _says(VALIDATION, name) or _says(TEST, name) or "external" in words(name)
    )


def telling_words(files: Mapping[str, str]) -> dict[str, str]:
    """Give the words that set each file's name apart from the others'."""
    stems = {name: words(PurePath(file).stem) for name, file in files.items()}
    return {
        name: "_".join(sorted(own - frozenset.intersection(*stems.values()))) for name, own in stems.items()
    }


def cohort_roles(
    names: Sequence[str], tuned_on: Collection[str] = (), made_on: Collection[str] = ()
) -> dict[str, CohortRole]:
    """Give each its role, in the order of the study. Some may be known to be tuned or made on."""
    has_test, chosen = any(_says(TEST, name) for name in names), set(map(group_key, tuned_on))
    names_roles = any(map(says_validation, names))

    def role(name: str) -> CohortRole:
        telling = name if names_roles else RUNS_ON.sub("", name)
        if says_development(telling) or name in made_on:
            return "development"
        # Beside a test set, a validation set is the one that the model was tuned on.
        is_tuning = has_test and _says(VALIDATION, telling) and not words(name) & HELD_OUT
        return "tuning" if is_tuning or _says(TUNING, telling) or group_key(name) in chosen else "validation"

    order = ("development", "tuning", "validation")
    ordered = sorted(names, key=lambda name: (order.index(role(name)), "external" in words(name)))
    return {name: role(name) for name in ordered}
