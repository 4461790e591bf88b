"""The rules that raise findings. Each one's words are in templates/findings/, under its code."""

from reportgen.config import Config
from reportgen.judge.findings import exclusions, groups, scores, size, skill
from reportgen.results.judgements import GRAVEST_FIRST, Finding
from reportgen.results.measurements import Measurements

# Within a severity, findings are reported in this order.
ORDER = (
    "scores-inverted",
    "no-better-than-constant",
    "selective-exclusion",
    "no-threshold",
    "scores-are-answers",
    "suspiciously-perfect",
    "clusters-span-folds",
    "threshold-from-test-data",
    "weak-slice",
    "weak-class",
    "few-cases",
    "few-clusters",
    "accuracy-misleads",
    "accuracy-hides-difference",
    "rows-dropped",
    "miscalibrated",
    "threshold-without-headroom",
    "prevalence-differs",
    "prevalence-shift",
    "labels-merged",
)
_UNORDERED = skill.RULES | scores.RULES | size.RULES | groups.RULES | exclusions.RULES
RULES = {code: _UNORDERED[code] for code in sorted(_UNORDERED, key=ORDER.index)}


def findings(measured: Measurements, config: Config) -> list[Finding]:
    found = []
    for code, rule in RULES.items():
        for model in measured.models if rule.on_model else ():
            assert rule.on_model
            for severity, facts in rule.on_model(model, config):
                found.append(Finding(code=code, severity=severity, model=model.name, detail=facts))
        for severity, facts in rule.on_data(measured, config) if rule.on_data else ():
            found.append(Finding(code=code, severity=severity, model=facts.pop("model", None), detail=facts))
    return sorted(found, key=lambda finding: GRAVEST_FIRST.index(finding.severity))
