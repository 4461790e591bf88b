"""The metrics of a whole set of labels."""

import numpy as np

from reportgen.metrics.kinds import Better, CountMetric, Form, Proportion

HAMMING_LOSS = CountMetric(
    name="hamming_loss",
    word="Hamming loss",
    better=Better.LOWER,
    ideal=0.0,
    percent=True,
    follows_prevalence=True,
    multiclass=Form.NONE,
    on_request=True,
    question="Of the yes-or-no answers, one for each {case} and label, how many are wrong?",
    leads_when="every wrong label costs the same, whether it is missed or added",
    blind_spot="Giving no labels at all scores well when labels are rare.",
    read_with="recall",
    formula="(FP + FN) / (TP + FP + FN + TN), over every label",
    fraction=lambda c, _: (c.fp + c.fn, c.n),
    margins=("n",),
)

EXACT_MATCH = Proportion(
    name="exact_match",
    word="exact match",
    aliases={"subset_accuracy": "subset accuracy"},
    also_called="subset accuracy",
    follows_prevalence=True,
    multiclass=Form.NONE,
    on_request=True,
    question="Of all {cases}, how many get exactly the right set of labels?",
    leads_when="a {case} must be redone if any of its labels is wrong",
    blind_spot="It gives no credit for a set that is nearly right, and full credit for a right empty one.",
    read_with="f1",
    formula="share of cases with no label missed or added",
    fraction=lambda c, _: (c.tp + c.tn, c.n),
    margins=("n",),
    among="{cases}",
    credit=lambda truth, predicted: np.asarray(np.atleast_2d((truth == predicted).T).all(0)),
)

OF_LABEL_SETS = (HAMMING_LOSS.name, EXACT_MATCH.name)
