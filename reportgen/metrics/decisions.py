"""Metrics of a model's decisions."""

import math

import numpy as np

from reportgen.metrics.kinds import (
    Better,
    Costs,
    CountMetric,
    Counts,
    Family,
    Form,
    LikelihoodRatio,
    PredictiveValue,
    Proportion,
)
from reportgen.stats.arrays import Numbers, divide

RECALL = Proportion(
    name="recall",
    word="recall",
    aliases={"sensitivity": "sensitivity", "tpr": "TPR", "true_positive_rate": "true positive rate"},
    also_called="sensitivity",
    question="Of the {positives}, how many are flagged?",
    multiclass_question="Of each class's {cases}, how many are recognised?",
    leads_when="a miss is the worse mistake",
    blind_spot="Flagging everything scores perfectly.",
    read_with="specificity",
    formula="TP / (TP + FN)",
    fraction=lambda c, _: (c.tp, c.positives),
    margins=("positives",),
    among="{positives}",
    micro_is_accuracy=True,
)

SPECIFICITY = Proportion(
    name="specificity",
    word="specificity",
    aliases={"tnr": "TNR", "true_negative_rate": "true negative rate"},
    question="Of the {negatives}, how many are cleared?",
    multiclass_question="Of the {cases} outside each class, how many are kept out of it?",
    leads_when="a false alarm is the worse mistake",
    blind_spot="Flagging nothing scores perfectly.",
    read_with="recall",
    formula="TN / (TN + FP)",
    fraction=lambda c, _: (c.tn, c.negatives),
    margins=("negatives",),
    among="{negatives}",
)

LR_POSITIVE = LikelihoodRatio(
    name="lr_positive",
    word="positive likelihood ratio",
    aliases={"lr+": "LR+", "positive_likelihood_ratio": "positive likelihood ratio"},
    also_called="LR+",
    ideal=math.inf,
    question="By what factor does a flag multiply the odds?",
    leads_when="a flag is used to rule in, in settings whose prevalence differs",
    blind_spot="It ignores what is missed.",
    read_with="lr_negative",
    formula="(TP / (TP + FN)) / (FP / (TN + FP))",
    fraction=lambda c, _: (c.tp * c.negatives, c.fp * c.positives),
    answers=lambda c: (c.tp, c.fp),
)

LR_NEGATIVE = LikelihoodRatio(
    name="lr_negative",
    word="negative likelihood ratio",
    aliases={"lr-": "LR−", "negative_likelihood_ratio": "negative likelihood ratio"},
    also_called="LR−",
    better=Better.LOWER,
    ideal=0.0,
    question="By what factor does being cleared multiply the odds?",
    leads_when="being cleared is used to rule out, in settings whose prevalence differs",
    blind_spot="It says little about false alarms.",
    read_with="lr_positive",
    formula="(FN / (TP + FN)) / (TN / (TN + FP))",
    fraction=lambda c, _: (c.fn * c.negatives, c.tn * c.positives),
    answers=lambda c: (c.fn, c.tn),
)

PRECISION = PredictiveValue(
    name="precision",
    word="precision",
    aliases={"ppv": "PPV", "positive_predictive_value": "positive predictive value"},
    also_called="PPV",
    follows_prevalence=True,
    question="Of the {cases} flagged, how many are {positives}?",
    multiclass_question="When the model names a class, how often is it right?",
    leads_when="the model's calls are acted on, so each must be right",
    blind_spot="It ignores what is missed, and falls when the class becomes rarer.",
    read_with="recall",
    formula="TP / (TP + FP)",
    fraction=lambda c, _: (c.tp, c.flagged),
    margins=("flagged",),
    among="flagged {cases}",
    ratio=LR_POSITIVE,
    micro_is_accuracy=True,
)

NPV = PredictiveValue(
    name="npv",
    word="NPV",
    aliases={"negative_predictive_value": "negative predictive value"},
    also_called="negative predictive value",
    follows_prevalence=True,
    question="Of the {cases} cleared, how many are {negatives}?",
    multiclass_question="When the model rules a class out, how often is it right?",
    leads_when="the {cases} that the model clears get no second look",
    blind_spot="It is high for any model when the class is rare.",
    read_with="recall",
    formula="TN / (TN + FN)",
    fraction=lambda c, _: (c.tn, c.cleared),
    margins=("cleared",),
    among="cleared {cases}",
    ratio=LR_NEGATIVE,
)

ACCURACY = Proportion(
    name="accuracy",
    word="accuracy",
    aliases={"acc": "accuracy"},
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    question="Of all {cases}, how many get the right answer?",
    leads_when="the classes are about even and all mistakes cost the same",
    blind_spot="Always guessing a common class scores well.",
    read_with="balanced_accuracy",
    formula="(TP + TN) / (TP + FP + FN + TN)",
    fraction=lambda c, _: (c.tp + c.tn, c.n),
    margins=("n",),
    table_fraction=lambda c: (c.tp.sum(-1), c.positives.sum(-1)),
    among="{cases}",
    credit=np.equal,
)

FALSE_POSITIVE_RATE = Proportion(
    name="false_positive_rate",
    word="false positive rate",
    aliases={"fpr": "FPR"},
    better=Better.LOWER,
    ideal=0.0,
    question="Of the {negatives}, how many are flagged?",
    multiclass_question="Of the {cases} outside each class, how many are put into it?",
    leads_when="a false alarm is the worse mistake",
    blind_spot="Flagging nothing scores perfectly.",
    read_with="recall",
    formula="FP / (TN + FP)",
    fraction=lambda c, _: (c.fp, c.negatives),
    margins=("negatives",),
    among="{negatives}",
)

FALSE_NEGATIVE_RATE = Proportion(
    name="false_negative_rate",
    word="false negative rate",
    aliases={"fnr": "FNR", "miss_rate": "miss rate"},
    better=Better.LOWER,
    ideal=0.0,
    question="Of the {positives}, how many are missed?",
    multiclass_question="Of each class's {cases}, how many are missed?",
    leads_when="a miss is the worse mistake",
    blind_spot="Flagging everything scores perfectly.",
    read_with="specificity",
    formula="FN / (TP + FN)",
    fraction=lambda c, _: (c.fn, c.positives),
    margins=("positives",),
    among="{positives}",
)


def _mean_recall(c: Counts) -> tuple[Numbers, Numbers]:
    occurs = np.real(c.positives) > 0
    return np.where(occurs, divide(c.tp, c.positives), 0).sum(-1), occurs.sum(-1)


BALANCED_ACCURACY = CountMetric(
    name="balanced_accuracy",
    word="balanced accuracy",
    percent=True,
    multiclass=Form.WHOLE,
    question="What would accuracy be if the classes were equally common?",
    leads_when="each class matters equally, however rare it is",
    blind_spot="It does not show how many of the model's calls are right.",
    read_with="precision",
    formula="(TP / (TP + FN) + TN / (TN + FP)) / 2",
    fraction=lambda c, _: (RECALL(c) + SPECIFICITY(c), 2),
    table_fraction=_mean_recall,
    macro_of=RECALL,
)


def f_beta(beta: float) -> CountMetric:
    weight = beta**2

    def fraction(c: Counts, _: Costs) -> tuple[Numbers, Numbers]:
        # With no positives there is no recall to average, whatever the false alarms.
        whole = (1 + weight) * c.tp + weight * c.fn + c.fp
        return (1 + weight) * c.tp, np.where(np.real(c.positives) > 0, whole, 0)

    tilt = "" if beta == 1 else f", favouring {'recall' if beta > 1 else 'precision'}"
    misses = "FN" if beta == 1 else f"{weight:g} × FN"
    return CountMetric(
        name=f"f{beta:g}",
        word=f"F{beta:g}",
        aliases={f"f{beta:g}_score": f"F{beta:g}"},
        follows_prevalence=True,
        question=f"Are precision and recall both high{tilt}?",
        multiclass_question=f"Are each class's precision and recall both high{tilt}?",
        leads_when="misses and false alarms both matter, and correct rejections are of no interest",
        blind_spot="It ignores true negatives and what each mistake costs.",
        read_with="mcc",
        formula=f"{1 + weight:g} × TP / ({1 + weight:g} × TP + {misses} + FP)",
        fraction=fraction,
        margins=("positives",),
        micro_is_accuracy=True,
        maximizable=True,
    )


F_BETA = Family(spellings=("f{}", "f{}_score"), between=(0, 100), build=f_beta)
F1 = f_beta(1)


def _agreement_beyond_chance(c: Counts) -> Numbers:
    return c.tp.sum(-1) * c.positives.sum(-1) - (c.positives * c.flagged).sum(-1)


def _table_mcc(c: Counts) -> tuple[Numbers, Numbers]:
    spread = (c.positives * c.negatives).sum(-1) * (c.flagged * c.cleared).sum(-1)
    return _agreement_beyond_chance(c), np.sqrt(spread)


MCC = CountMetric(
    name="mcc",
    word="MCC",
    aliases={"matthews": "MCC", "matthews_corrcoef": "MCC"},
    also_called="Matthews correlation",
    bounds=(-1.0, 1.0),
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    question="How closely do answers follow the truth? 0 is chance.",
    leads_when="one number must reflect every kind of mistake, and guessing must score 0",
    blind_spot="It does not say which mistake is being made.",
    read_with="recall",
    formula="(TP × TN − FP × FN) / √((TP + FP) × (TP + FN) × (TN + FP) × (TN + FN))",
    fraction=lambda c, _: (
        c.tp * c.tn - c.fp * c.fn,
        np.sqrt(c.flagged * c.positives * c.negatives * c.cleared),
    ),
    table_fraction=_table_mcc,
    margins=("positives", "negatives", "flagged", "cleared"),
)

KAPPA = CountMetric(
    name="kappa",
    word="kappa",
    aliases={"cohen_kappa": "Cohen's kappa", "cohens_kappa": "Cohen's kappa"},
    bounds=(-1.0, 1.0),
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    question="How much of the gap between chance and perfect agreement is closed?",
    leads_when="the model is judged as a second rater, by its agreement beyond chance",
    blind_spot="It moves with how common each class is.",
    read_with="accuracy",
    formula="2 × (TP × TN − FP × FN) / ((TP + FP) × (FP + TN) + (TP + FN) × (FN + TN))",
    fraction=lambda c, _: (
        2 * (c.tp * c.tn - c.fp * c.fn),
        c.flagged * c.negatives + c.positives * c.cleared,
    ),
    table_fraction=lambda c: (_agreement_beyond_chance(c), (c.positives * c.cleared).sum(-1)),
)

YOUDEN = CountMetric(
    name="youden",
    word="Youden's J",
    aliases={"youden_j": "Youden's J", "informedness": "informedness"},
    bounds=(-1.0, 1.0),
    multiclass=Form.NONE,
    question="How much more often are {positives} flagged than {negatives}?",
    leads_when="a point of recall and a point of specificity are worth the same",
    blind_spot="It ignores how rare the {positives} are.",
    read_with="precision",
    formula="TP / (TP + FN) − FP / (TN + FP)",
    fraction=lambda c, _: (c.tp * c.tn - c.fp * c.fn, c.positives * c.negatives),
    maximizable=True,
)

NET_BENEFIT = CountMetric(
    name="net_benefit",
    word="net benefit",
    bounds=(-math.inf, 1.0),
    shrinks_with_prevalence=True,
    priced_by="risk",
    follows_prevalence=True,
    multiclass=Form.NONE,
    question="How many {positives} are found per {case}, after paying for the false alarms?",
    leads_when="you can say how many false alarms one find is worth",
    blind_spot="It holds only for that exchange rate, and can never exceed the prevalence.",
    read_with="recall",
    formula="(TP − FP × RISK / (1 − RISK)) / (TP + FP + FN + TN)",
    fraction=lambda c, s: (c.tp - c.fp * divide(s.risk, 1 - s.risk), c.n),
)

COST = CountMetric(
    name="cost",
    word="cost",
    aliases={"expected_cost": "expected cost"},
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, math.inf),
    priced_by="costs",
    follows_prevalence=True,
    multiclass=Form.NONE,
    question="What do the mistakes cost per {case}, on average?",
    leads_when="each kind of mistake has a known price",
    blind_spot="It is only as sound as the prices, and moves with prevalence.",
    read_with="recall",
    formula="(MISS_COST × FN + ALARM_COST × FP) / (TP + FP + FN + TN)",
    fraction=lambda c, s: (s.false_negative * c.fn + s.false_positive * c.fp, c.n),
)
