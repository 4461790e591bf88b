"""Metrics of a model's scores. Their arithmetic is in `reportgen.stats`."""

import math

from reportgen.metrics.kinds import Better, Metric, Multiclass, Needs

ROC_AUC = Metric(
    name="roc_auc",
    word="ROC AUC",
    aliases={"auc": "AUC", "auroc": "AUROC", "c_statistic": "C-statistic"},
    needs=Needs.SCORES,
    question="How often are {positives} ranked above {negatives}? 0.5 is chance.",
    multiclass_question="How often do a class's {cases} outrank the rest on its score? 0.5 is chance.",
    leads_when="the scores are used to put {cases} in order, and no threshold is fixed",
    blind_spot="It can be high while most of the top-ranked {cases} are wrong, if the class is rare.",
    read_with="average_precision",
    formula="share of positive–negative pairs in the right order; a tie counts half",
)

AVERAGE_PRECISION = Metric(
    name="average_precision",
    word="average precision",
    aliases={"ap": "AP", "auprc": "AUPRC", "pr_auc": "PR AUC"},
    needs=Needs.SCORES,
    follows_prevalence=True,
    question="Going down the ranking, how high does precision stay?",
    multiclass_question="Going down each class's ranking, how high does precision stay?",
    leads_when="the class is rare and the top of the ranking is what gets used",
    blind_spot="Chance level is the prevalence, so it cannot be compared across data sets.",
    read_with="roc_auc",
    formula="mean of the precision at each positive's score",
)

BRIER = Metric(
    name="brier",
    word="Brier score",
    aliases={"brier_score": "Brier score"},
    needs=Needs.PROBABILITIES,
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, 2.0),  # summed over more than two classes, it can pass 1
    follows_prevalence=True,
    multiclass=Multiclass.WHOLE,
    question="How far are the probabilities from the truth? 0 is best.",
    leads_when="the probability itself is quoted or acted on",
    blind_spot="It is small for any cautious model when the class is rare.",
    read_with="calibration_slope",
    formula="mean of (probability − outcome)²",
)

LOG_LOSS = Metric(
    name="log_loss",
    word="log loss",
    aliases={"logloss": "log loss", "cross_entropy": "cross-entropy"},
    needs=Needs.PROBABILITIES,
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, math.inf),
    follows_prevalence=True,
    multiclass=Multiclass.WHOLE,
    question="How surprised is the model by the truth? 0 is perfect.",
    leads_when="the probability itself is used, and confident mistakes are the worst kind",
    blind_spot="One confident mistake can dominate it.",
    read_with="brier",
    formula="mean of −ln(probability given to the truth)",
)

CALIBRATION_SLOPE = Metric(
    name="calibration_slope",
    word="calibration slope",
    needs=Needs.PROBABILITIES,
    better=Better.NEARER,
    bounds=(-math.inf, math.inf),
    multiclass=Multiclass.NONE,
    question="Are scores too extreme (under 1) or timid (over 1)?",
    leads_when="high and low probabilities must both mean what they say",
    blind_spot="It can be 1 while every probability is too high.",
    read_with="calibration_intercept",
    formula="slope of a logistic fit of the outcome on logit(probability)",
)

CALIBRATION_INTERCEPT = Metric(
    name="calibration_intercept",
    word="calibration intercept",
    needs=Needs.PROBABILITIES,
    better=Better.NEARER,
    ideal=0.0,
    bounds=(-math.inf, math.inf),
    follows_prevalence=True,
    multiclass=Multiclass.NONE,
    question="Are scores too high (under 0) or too low (over 0)?",
    leads_when="the probabilities are added up to plan for a whole group",
    blind_spot="Giving every {case} the prevalence scores perfectly.",
    read_with="calibration_slope",
    formula="intercept of a logistic fit with logit(probability) as offset",
)
