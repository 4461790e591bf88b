"""The rules that raise findings. Each is a subclass of Rule, worded in templates/findings/<code>.html."""

from reportgen.config import Config
from reportgen.judge.findings import (  # noqa: F401
    evidence,
    exclusions,
    grades,
    groups,
    hidden,
    mixups,
    nights,
    passes,
    scores,
    size,
    skill,
    thresholds,
)
from reportgen.judge.findings.labels import LABEL_RULES
from reportgen.judge.findings.rule import Rule
from reportgen.results.judgements import GRAVEST_FIRST, Finding
from reportgen.results.measurements import Measurements

RULES = {rule.code: rule for rule in sorted(Rule.__subclasses__(), key=lambda rule: rule.rank)}


def findings(measured: Measurements, config: Config) -> list[Finding]:
    tests = LABEL_RULES if measured.task.has_label_sets else {rule: rule.findings for rule in RULES.values()}
    rules = (rule for rule in RULES.values() if config.report == "release" or not rule.is_for_releases)
    found = (finding for rule in rules if rule in tests for finding in tests[rule](measured, config))
    marked = (_marked(finding, config) for finding in found if _holds_reweighted(finding, measured, config))
    return sorted(marked, key=lambda finding: GRAVEST_FIRST.index(finding.severity))


def _holds_reweighted(finding: Finding, measured: Measurements, config: Config) -> bool:
    rule = RULES[finding.code]
    return not rule.needs_fair_labels or all(
        any(own.model == finding.model for own in rule.findings(again, config))
        for again in measured.reweighted
    )


def _marked(finding: Finding, config: Config) -> Finding:
    # A standard report's pages give the private facts, so it stores them in order to be rendered again.
    detail = finding.whole if finding.whole and config.report == "standard" else finding.detail
    return finding.model_copy(update={"accepted": config.review.accept.get(finding.code), "detail": detail})


def facts_of(finding: Finding) -> Rule:
    """Return the facts that may be published."""
    return RULES[finding.code].model_validate(finding.detail).public()


def whole_facts_of(finding: Finding) -> Rule:
    """Return the private facts too, unless they were left out of the file that the finding is from."""
    return RULES[finding.code].model_validate(finding.whole or finding.detail)
