"""Findings about too few cases or clusters."""

from reportgen.config import Config
from reportgen.judge.findings.rule import Raised, Rule
from reportgen.results.models import ModelResult

FEW_CASES = 30
FEW_CLUSTERS = 50


def _few_cases(model: ModelResult, config: Config) -> Raised:
    sizes = {
        name: estimate.detail.size
        for name in config.ordering.metrics
        if (estimate := model.in_use[name]).detail and not estimate.undefined
        if estimate.detail.size < FEW_CASES
    }
    if sizes:
        yield "warning", {"sizes": sizes}


def _few_clusters(model: ModelResult, _: Config) -> Raised:
    if model.detail.clusters is not None and model.detail.clusters < FEW_CLUSTERS:
        yield "warning", {}


RULES = {
    "few-cases": Rule(
        "A priority metric rests on fewer than 30 cases.",
        "Quote the interval, or test more cases.",
        _few_cases,
    ),
    "few-clusters": Rule(
        "There are fewer than 50 clusters.",
        "Treat the intervals as too narrow, or test more clusters.",
        _few_clusters,
    ),
}
