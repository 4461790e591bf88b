"""The Jinja environment, and the names that templates can use."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, pass_environment
from markupsafe import Markup

from reportgen.judge.findings import facts_of
from reportgen.judge.statements import Statement
from reportgen.judge.statements.other_priorities import other_pick
from reportgen.judge.statements.remedy import reading_fails, remedy
from reportgen.judge.statements.subgroups import further_limits, is_exploratory
from reportgen.judge.statements.unplanned import not_prespecified
from reportgen.judge.statements.unstated import calibration_unasked, unstated
from reportgen.metrics import metric_named
from reportgen.render import numbers, terms, wording
from reportgen.render.accuracy_view import AccuracyView
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.design_view import DesignView
from reportgen.render.methods_used import MethodsUsed
from reportgen.render.night_view import NightView
from reportgen.render.own_templates import OwnFirst, Sandbox
from reportgen.render.template_cache import TemplateCache
from reportgen.render.view import ReportView


def _trimmed(value: Any) -> Any:
    """A macro's line breaks must not put a space before the comma that follows it."""
    return value.strip() if isinstance(value, Markup) else value


def _each(items: Iterable[Any], macro: Callable[..., Any], *args: Any) -> list[Any]:
    return [_trimmed(macro(item, *args)) for item in items]


@pass_environment
def _words(environment: Environment, statement: Statement | None, part: str = "") -> Markup:
    """Say a statement, or one part of it: `| words("title")` calls the macro `<kind>_title`."""
    if statement is None:
        return Markup()
    macros = environment.get_template(f"statements/{statement.topic()}.html").module
    return Markup(getattr(macros, "_".join(filter(None, (statement.kind(), part))))(statement)).strip()


@cache
def _compiled_once() -> Environment:
    """Each report has its own globals, hence its own environment; compiled templates are shared."""
    environment = Sandbox(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_trimmed,
        extensions=["jinja2.ext.do"],
        bytecode_cache=TemplateCache(),
    )
    environment.filters |= {
        "count": numbers.count,
        "percent": numbers.percent,
        "percent_as_given": numbers.percent_as_given,
        "risk_percent": numbers.risk_percent,
        "as_given": numbers.as_given,
        "exactly": numbers.exactly,
        "roughly": numbers.roughly,
        "rounded_up": numbers.rounded_up,
        "fixed": numbers.fixed,
        "agree": wording.agree,
        "counted": wording.counted,
        "in_words": wording.in_words,
        "split_at": wording.split_at,
        "quoted": wording.quoted,
        "series": wording.series,
        "upper_first": wording.upper_first,
        "lower_first": wording.lower_first,
        "spelled_out": terms.spelled_out,
        "abbreviations_in": terms.abbreviations_in,
        "journal_reason": terms.journal_reason,
        "article": terms.article,
        "band": terms.band,
        "name_and_unit": terms.name_and_unit,
        "each": _each,
        "words": _words,
    }
    environment.tests["several"] = wording.is_several
    return environment


def environment_for(report: ReportView, own: Path | None, **names: Any) -> Environment:
    environment = _compiled_once().overlay(loader=OwnFirst(own), cache_size=400)
    environment.globals = {
        **environment.globals,
        **report.wording.nouns(),
        "model_word": report.wording.model.one,
        "models_word": report.wording.model.many,
        "reworded": partial(report.wording.reworded, task=report.task),
        "report": report,
        "task": report.task,
        "accuracy": AccuracyView(report),
        "design": DesignView(report),
        "versus": ComparisonView(report),
        "night": (nightly := report.results.detail.nightly) and NightView(report.results, nightly),
        "some": report.wording.count,
        "word": report.word,
        "scale": report.scale,
        "metric_named": metric_named,
        "conditions": wording.conditions,
        "facts_of": facts_of,
        "other_pick": partial(other_pick, report.results),
        "methods_used": MethodsUsed(report),
        "limits_of": lambda requirement: requirement.limits,
        "remedy": partial(remedy, report.results),
        "further_limits": partial(further_limits, report),
        "is_exploratory": partial(is_exploratory, report.results),
        "unstated": partial(unstated, report.results),
        "calibration_unasked": partial(calibration_unasked, report.results),
        "not_prespecified": partial(not_prespecified, report.results),
        "reading_fails": reading_fails,
        "level": numbers.percent_as_given(report.settings.confidence),
        "p_value": partial(numbers.p_value, alpha=1 - report.settings.confidence),
        **names,
    }
    return environment
