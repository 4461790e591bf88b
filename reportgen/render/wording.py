"""What a report calls its cases, in the singular and the plural."""

import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from markupsafe import Markup
from pluralizer import Pluralizer

from reportgen.config import CROSS
from reportgen.config.slicing import column_and_cuts
from reportgen.render.numbers import count
from reportgen.tasks import Task

T = TypeVar("T")

# Labels that say only which side a case is on, and would read badly as its name.
SIDES = {"1": "positive", "true": "positive", "yes": "positive", "positive": "positive"} | {
    "0": "negative",
    "-1": "negative",
    "false": "negative",
    "no": "negative",
    "negative": "negative",
}
# The word before a noun tells it from a model or a label that the user has named "base model" or "case".
IN_A_REASON = re.compile(
    r"\b(the|both|no|every|this|these|a|one|single|different|positive|negative|of|from|to|\d+) "
    r"(cases?|class(?:es)?|models?)\b"
)
HEAD_NOUN = re.compile(r"(.*?\w)((?: (?:with|without|of|in|on|at|from|who|that)\b.*)?)", re.DOTALL)
# Nouns of the field that the library gets wrong.
IRREGULAR = {"virus": "viruses", "specimen": "specimens", "species": "species", "metastasis": "metastases"}
IRREGULAR |= {"stenosis": "stenoses", "nevus": "nevi", "larva": "larvae", "serum": "sera", "cache": "caches"}
DIGITS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Noun:
    one: str
    many: str

    @classmethod
    def given(cls, one: str | None, many: str | None, default: "Noun") -> "Noun":
        if one or many:
            return cls(one or _inflect(many or "", plural=False), many or _inflect(one or "", plural=True))
        return default

    def qualified(self, adjective: str) -> "Noun":
        return Noun(f"{adjective} {self.one}", f"{adjective} {self.many}")


def _inflect(phrase: str, plural: bool) -> str:
    """Give the other form of a noun, when the config has only one."""
    match = HEAD_NOUN.fullmatch(phrase)
    if not match:
        return phrase
    before, space, noun = match[1].rpartition(" ")
    if not noun.removesuffix("s")[-1:].islower():  # ECG, T2 or a word of another script
        noun = noun + "s" if plural else noun.removesuffix("s")
    else:
        noun = _english().plural(noun) if plural else _english().singular(noun)
    return before + space + noun + match[2]


@cache
def _english() -> Pluralizer:
    english = Pluralizer()  # type: ignore[no-untyped-call]
    for one, many in IRREGULAR.items():
        english.add_irregular_rule(one, many)
    return english


def quoted(label: str) -> str:
    return f"“{label}”"


@dataclass(frozen=True)
class Wording:
    case: Noun
    positive: Noun
    negative: Noun
    model: Noun

    @classmethod
    def of(cls, given: Mapping[str, str], sides: Sequence[str] | None) -> "Wording":
        """`sides` holds a binary task's negative and positive labels."""
        case = Noun.given(given.get("case"), given.get("cases"), Noun("case", "cases"))
        plain = sides is None or [SIDES.get(label.casefold()) for label in sides] == ["negative", "positive"]
        negative, positive = ("negative", "positive") if plain or sides is None else map(quoted, sides)
        return cls(
            case,
            Noun.given(given.get("positive"), given.get("positives"), case.qualified(positive)),
            Noun.given(given.get("negative"), given.get("negatives"), case.qualified(negative)),
            Noun.given(given.get("model"), given.get("models"), Noun("model", "models")),
        )

    def for_repeats(self) -> "Wording":
        """Count predictions, where each case is predicted several times."""

        def made_for(noun: Noun) -> Noun:
            return Noun(f"prediction for {noun.many}", f"predictions for {noun.many}")

        case = Noun("prediction", "predictions")
        return replace(self, case=case, positive=made_for(self.positive), negative=made_for(self.negative))

    def for_class(self, label: str | None) -> "Wording":
        """Word one class against the rest."""
        if label is None:
            return self
        return replace(
            self, positive=self.case.qualified(quoted(label)), negative=self.case.qualified("other")
        )

    def nouns(self, singular: bool = False) -> dict[str, str]:
        nouns = {"case": self.case, "positive": self.positive, "negative": self.negative}
        plurals = {f"{role}s": noun.one if singular else noun.many for role, noun in nouns.items()}
        return {role: noun.one for role, noun in nouns.items()} | plurals

    def fill(self, text: str) -> str:
        """Put one of the catalogue's texts in these words."""
        return re.sub(r"\bmodel\b", "{model}", text).format_map(self.nouns() | {"model": self.model.one})

    def reworded(self, reason: str, task: Task) -> str:
        """Put a stored reason, which always speaks of cases, classes and models, in these words."""
        nouns = {"case": self.case.one, "cases": self.case.many, "class": task.noun, "classes": task.nouns}
        nouns |= {"model": self.model.one, "models": self.model.many}
        return IN_A_REASON.sub(lambda found: f"{found[1]} {nouns[found[2]]}", reason)

    def count(self, n: float, text: str) -> str:
        """`count(1, "flagged {cases}")` is "1 flagged patient"."""
        return f"{count(n)} {text.format_map(self.nouns(singular=round(n) == 1))}"

    def positives_among(self, n: float) -> str:
        """Count the positives just after the cases: "38 with sepsis" does not say "patients" again."""
        nouns = "|".join(map(re.escape, (self.case.one, self.case.many)))
        return re.sub(rf"^(\S+) (?:{nouns})(?= (?:with|without|who) )", r"\1", self.count(n, "{positives}"))


def _amount(things: float | Sized) -> int:
    return len(things) if isinstance(things, Sized) else round(things)


def is_several(things: float | Sized) -> bool:
    return _amount(things) > 1


def agree(things: float | Sized, one: str, many: str) -> str:
    """Choose the words that agree with a number, or with the length of a list."""
    return one if _amount(things) == 1 else many


def counted(things: float | Sized, one: str, many: str | None = None) -> str:
    return f"{count(_amount(things))} {agree(things, one, many or one + 's')}"


def in_words(counted: str) -> str:
    """Spell out a count under ten that opens a phrase, such as "5 folds"."""
    return re.sub(r"^\d(?= |$)", lambda digit: DIGITS[int(digit[0])], counted)


def split_at(items: Iterable[T], most: int) -> tuple[list[T], list[T]]:
    """Return the first items, for which there is room, and the rest."""
    listed = list(items)
    return listed[:most], listed[most:]


def upper_first(text: str) -> str:
    """Words with their own capitals, such as mRNA, and text that opens with markup, stay as they are."""
    kind = Markup if isinstance(text, Markup) else str
    plain = str(text).strip()
    first_word = re.match(r"[^\W\d_]+", plain)
    return kind(plain[0].upper() + plain[1:] if first_word and first_word[0].islower() else plain)


def capitalised(name: str) -> str:
    """Give a name as it opens a sentence. One such as mAb, v2 or model_a is a symbol, and stays as typed."""
    first = name.partition(" ")[0]
    is_word = first[:1].isascii() and first.islower() and first.replace("-", "").isalpha()
    return name[0].upper() + name[1:] if is_word else name


def lower_first(text: str) -> str:
    """Lower the capital of a phrase such as "No consent". Abbreviations and longer names keep theirs."""
    return text[0].lower() + text[1:] if re.match(r"[A-Z][a-z]+\b(?! [A-Z][a-z])", text) else text


def series(items: Sequence[str], last: str = "and", most: int | None = None, rest: str = "{} more") -> Markup:
    """Join as "a, b and c"; past `most` items, as "a, b and 5 more"."""
    items = [item.strip() if isinstance(item, Markup) else item for item in items]
    if most is not None and len(items) > most + 1:
        items = [*items[:most], rest.format(f"{len(items) - most:,}")]
    if len(items) < 2:
        return Markup("").join(items)
    return Markup(", ").join(items[:-1]) + f" {last} " + items[-1]


def conditions(column: str, value: str) -> list[tuple[str, str]]:
    """Give each column of a group with its value, of which a combination has two."""
    names, values = [column_and_cuts(name)[0] for name in column.split(CROSS)], value.split(CROSS)
    return list(zip(names, values, strict=True)) if len(names) == len(values) else [(column, value)]
