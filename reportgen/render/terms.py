"""What an appendix calls its metrics, and the abbreviations that it spells out."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from reportgen.render.wording import capitalised, upper_first

IN_ANY_TASK = {
    "ROC AUC": "AUC",
    "cost": "expected cost",
    "mean grade error": "mean absolute grade error",
    "quadratic kappa": "quadratic weighted kappa",
    "linear kappa": "linear weighted kappa",
}
# Where there is a positive class, the terms are those of diagnostic accuracy.
OF_A_TEST = {
    "average precision": "average precision",
    "recall": "sensitivity",
    "precision": "PPV",
    "positive likelihood ratio": "LR+",
    "negative likelihood ratio": "LR−",
}
# What a paper says for the words of a stored reason, which is in the present tense.
IN_A_REASON = {
    "the model flags nothing": "no result was test positive",
    "the model flags everything": "no result was test negative",
    "the model answers none of these cases": "no result was available",
    "is answered by": "had a result from",
    "does not converge": "did not converge",
    "does not occur": "did not occur",
    "false alarm": "false positive",
    "mistake": "error",
    "no threshold": "no cut-off",
}
PAST = {
    "is": "was",
    "are": "were",
    "has": "had",
    "have": "had",
    "gives": "gave",
    "can": "could",
    "say": "said",
}
PAST |= {"belongs": "belonged", "predicts": "predicted", "separate": "separated", "needs": "needed"}
PAST |= {"applies": "applied", "differs": "differed", "hold": "held", "lacks": "lacked"}
MEANINGS = {
    "AUC": "area under the receiver operating characteristic curve",
    "CI": "confidence interval",
    "FN": "false negative",
    "FP": "false positive",
    "ICI": "integrated calibration index",
    "IQR": "interquartile range",
    "LR+": "positive likelihood ratio",
    "LR−": "negative likelihood ratio",
    "MCC": "Matthews correlation coefficient",
    "NPV": "negative predictive value",
    "O/E": "observed-to-expected ratio",
    "PPV": "positive predictive value",
    "QWK": "quadratic weighted kappa",
    "ROC": "receiver operating characteristic",
    "SD": "standard deviation",
    "STARD": "Standards for Reporting of Diagnostic Accuracy Studies",
    "TN": "true negative",
    "TP": "true positive",
    "TRIPOD+AI": "Transparent Reporting of a Multivariable Prediction Model for Individual Prognosis or "
    "Diagnosis, with artificial intelligence",
}
ABBREVIATION = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, MEANINGS))})(?![\w-])")
# Tags, and the user's own names and sentences.
NOT_OUR_WORDS = re.compile(r'(<span class="[^"]*label">[^<]*</span>|“[^”<]*”|<[^>]*>)')


def journal_term(word: str, has_positive_class: bool) -> str:
    """Reword a metric's name, which may be a phrase such as "recall at 95% specificity"."""
    terms = IN_ANY_TASK | OF_A_TEST if has_positive_class else IN_ANY_TASK
    return re.sub("|".join(terms), lambda found: terms[found[0]], word)


def journal_reason(reason: str) -> str:
    """Reword why a number is missing."""
    words = IN_A_REASON | PAST
    return re.sub(rf"\b(?:{'|'.join(words)})\b", lambda found: words[found[0]], reason)


def abbreviations_in(html: str) -> dict[str, str]:
    """Give each abbreviation that the text uses, with its meaning."""
    used = {found for words in NOT_OUR_WORDS.split(html)[::2] for found in ABBREVIATION.findall(words)}
    return {short: meaning for short, meaning in MEANINGS.items() if short in used}


def spelled_out(html: Markup) -> Markup:
    """Spell each abbreviation out where the text first uses it."""
    unspelled, before = dict(MEANINGS), ""

    def spell(found: re.Match[str]) -> str:
        if (meaning := unspelled.pop(found[0], None)) is None:
            return found[0]
        text = (before + found.string[: found.start()]).rstrip()
        opening, closing = "[]" if text.count("(") > text.count(")") else "()"
        opens_sentence = text.endswith((".", "<h2>", "<p>", "<b>", ".</b>"))
        return f"{upper_first(meaning) if opens_sentence else meaning} {opening}{found[0]}{closing}"

    for index, part in enumerate(NOT_OUR_WORDS.split(str(html))):
        before += part if index % 2 else ABBREVIATION.sub(spell, part)
    return Markup(before)


def with_capitals(html: str, names: Iterable[str]) -> str:
    """Capitalise the models' names where they open a sentence, a heading or a table's cell."""
    capitals = {str(escape(name)): str(escape(capitalised(name))) for name in names}
    name = "|".join(map(re.escape, capitals))
    cell, label = r"<t[hd]\b[^>]*>\s*", '<span class="label">'
    sentence = rf"(?:{cell}|<(?:p|h2|b)\b[^>]*>\s*|\.(?:</b>|</span>)?\s+){label}(?=(?:{name})</span>)"
    opening = rf"({sentence}|{cell})({name})(?=<|, | versus )"
    return re.sub(opening, lambda found: found[1] + capitals[found[2]], html)


def article(word: str) -> str:
    """Give "the " for a measure such as the Brier score, and nothing for one such as sensitivity."""
    return (
        "the " if word.endswith((" score", " slope", " intercept", " ratio", " index", "AUC", "MCC")) else ""
    )


def band(label: str) -> str | None:
    """Write a band of a number in symbols, such as "50 to <65". Any other group gives None."""
    number = r"-?[\d.,]+(?:e[-+]?\d+)?"
    if re.fullmatch(rf"({number} to )?under {number}", label):
        return label.replace("under ", "<").replace("-", "−")
    found = re.fullmatch(rf"({number}) and over", label)
    return "≥" + found[1].replace("-", "−") if found else None


def name_and_unit(name: str) -> tuple[str, str]:
    """Part "Age, years" or "Age (years)". Capitals in brackets are an abbreviation, and no unit."""
    words, _, unit = name.partition(", ")
    words, _, bracketed = words.partition(" (")
    return words, unit or ("" if bracketed.isupper() else bracketed.removesuffix(")"))
