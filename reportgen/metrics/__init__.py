"""The catalogue: each metric and each priority, defined once."""

from reportgen.metrics.averaged import Averaged, unaveraged
from reportgen.metrics.catalogue import CATALOGUE, SPELLINGS, find_metric, metric_named, word_for
from reportgen.metrics.kinds import (
    Better,
    Costs,
    CountMetric,
    Counts,
    Form,
    LikelihoodRatio,
    Metric,
    Needs,
    PointMetric,
    PredictiveValue,
    Proportion,
    ScoreMetric,
    ScoreShare,
    Undefined,
    list_length,
    weighs_both_mistakes,
)
from reportgen.metrics.priorities import CUSTOM, PRESETS, Priority

__all__ = [
    "CATALOGUE",
    "CUSTOM",
    "PRESETS",
    "SPELLINGS",
    "Averaged",
    "Better",
    "Costs",
    "CountMetric",
    "Counts",
    "Form",
    "LikelihoodRatio",
    "Metric",
    "Needs",
    "PointMetric",
    "PredictiveValue",
    "Priority",
    "Proportion",
    "ScoreMetric",
    "ScoreShare",
    "Undefined",
    "find_metric",
    "list_length",
    "metric_named",
    "unaveraged",
    "weighs_both_mistakes",
    "word_for",
]
