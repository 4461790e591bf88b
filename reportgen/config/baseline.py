"""What the models' names say about which of them is the baseline."""

import re
from collections.abc import Sequence

# Higher is newer. A word at ±1 has other meanings too, so it counts only against one on the other side.
STANDINGS = {
    word: standing
    for standing, words in {
        2: "candidate cand challenger proposed proposal contender canary retrained",
        1: "new newer newest next latest updated after staging experiment experimental pr rc full extended",
        -1: "current main master base live stable control reference old older before prev last simple basic",
        -2: "prod production champion incumbent deployed existing",
        -3: "previous legacy former",
        -4: "baseline",
    }.items()
    for word in words.split()
}
# Where one of these is all that tells a name apart, it has no other meaning: "new", but not "new_york".
STANDINGS_ALONE = {"new": 2, "next": 2, "latest": 2, "old": -3, "prev": -3, "before": -3}
FILLERS = {"model", "pred", "preds", "predictions", "scores", "v"}
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
DATE = re.compile(
    r"(?<!\d)(20[0-3]\d)(?:[-_./]?(0[1-9]|1[0-2])(?:[-_./]?([0-3]\d))?|[-_ ]?[Qq]([1-4]))?(?!\d)"
)
VERSION = re.compile(
    r"(?:(?i:(?<![a-z])(?:v|ver|version|release|rev))[-_ .]?|(?<=[a-z])V"  # v2, release-2, modelV2
    r"|^(?=[1-9]\d*\.\d+$)|(?<!\d)(?=\d+\.\d+\.\d))"  # 2.0, model-2.0.1
    r"(\d{1,20}(?:[._]\d{1,20})*)"
)


def possible_baselines(names: Sequence[str]) -> list[str]:
    """Return, in their order, the models that no other's name shows to be a successor."""
    standings = _standings(names)
    has_candidate = max(standings.values()) > 1

    def succeeds(one: str, other: str) -> bool:
        own, theirs = standings[one], standings[other]
        if own < 0 and has_candidate:  # a candidate may be held to any model that came before it
            return False
        if own != theirs and (max(abs(own), abs(theirs)) > 1 or own * theirs < 0):
            return own > theirs
        return _is_later(one, other)

    return [name for name in names if not any(succeeds(name, other) for other in names)] or list(names)


def _words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]


def _standings(names: Sequence[str]) -> dict[str, int]:
    """Go by the words that the names do not all share, as in prod_old and prod_new."""
    words = {name: set(_words(name)) for name in names}
    ignored = FILLERS | set.intersection(*words.values())
    standings = {}
    for name in names:
        own = words[name] - ignored
        table = STANDINGS | STANDINGS_ALONE if len(own) == 1 else STANDINGS
        found = [table[word] for word in own if word in table]
        is_mixed = min(found, default=0) < 0 < max(found, default=0)
        standings[name] = 0 if is_mixed else max(found, key=abs, default=0)
    return standings


def _is_later(one: str, other: str) -> bool:
    """Compare versions of one family, or else dates. A bare number, as in resnet50, says nothing."""
    own, theirs = VERSION.search(one), VERSION.search(other)
    if own and theirs and _family(own) == _family(theirs) and _numbers(own) != _numbers(theirs):
        return _numbers(own) > _numbers(theirs)
    pairs = list(zip(_date(one), _date(other), strict=False))
    return next((mine > yours for mine, yours in pairs if mine != yours), False)


def _family(version: re.Match[str]) -> set[str]:
    return set(_words(version.string[: version.start()])) - FILLERS


def _numbers(version: re.Match[str]) -> list[int]:
    return [int(part) for part in re.split("[._]", version[1])]


def _date(name: str) -> list[int]:
    """Return the year, the month and the day, as far as the name gives them."""
    if not (found := DATE.search(name)):
        return []
    year, month, day, quarter = found.groups()
    named = [MONTHS.index(word[:3]) + 1 for word in _words(name) if _is_month(word)]
    parts = [year, month or (quarter and 3 * int(quarter)) or next(iter(named), None), day]
    return [int(part) for part in parts if part]


def _is_month(word: str) -> bool:
    spelt = "january february march april june july august sept september october november december"
    return word in MONTHS or word in spelt.split()
