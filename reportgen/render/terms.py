"""What an appendix calls its metrics, and the abbreviations that it spells out."""

import re

IN_ANY_TASK = {
    "ROC AUC": "AUC",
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


def journal_term(word: str, has_positive_class: bool) -> str:
    """Reword a metric's name, which may be a phrase such as "recall at 95% specificity"."""
    terms = IN_ANY_TASK | OF_A_TEST if has_positive_class else IN_ANY_TASK
    return re.sub("|".join(terms), lambda found: terms[found[0]], word)
