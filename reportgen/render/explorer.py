"""The data and the script behind the HTML report's threshold slider."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from reportgen.metrics import CountMetric, metric_named
from reportgen.render.model_view import ModelView
from reportgen.render.view import ReportView
from reportgen.resources import shipped

PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
OPERATORS = {"×": "*", "−": "-", "√": "Math.sqrt", "RISK": "risk"}


@dataclass(frozen=True)
class Script:
    code: Markup

    @property
    def digest(self) -> str:
        """The page's security policy lets this script run, and no other."""
        return "sha256-" + base64.b64encode(hashlib.sha256(self.code.encode()).digest()).decode()


class Explorer:
    def __init__(self, report: ReportView) -> None:
        self._report = report
        explorable = [model for model in report.models if model.detail.stops]
        self.models = sorted(explorable, key=lambda model: model is not report.focus)

    @cached_property
    def metrics(self) -> list[str]:
        """List the priority's metrics that a threshold moves, and the three that show the trade-off."""
        names = dict.fromkeys([*self._report.priority.metrics, "recall", "specificity", "precision"])
        return [
            name
            for name in names
            if isinstance(metric_named(name), CountMetric)
            if not (metric_named(name).priced_by and self._report.settings.price_columns)
            if metric_named(name).priced_by != "risk" or all(model.detail.risk for model in self.models)
        ]

    @cached_property
    def data(self) -> str:
        return json.dumps([self._described(model) for model in self.models], separators=(",", ":"))

    def _described(self, model: ModelView) -> dict[str, Any]:
        curve, cells = model.detail.stops, model.detail.cells
        assert curve
        reported = cells and [model.threshold and model.short_threshold, cells.tp, cells.fp]
        named: list[list[Any]] = [reported] if reported else []
        named += [
            [row.threshold, row.cells.tp, row.cells.fp]
            for row in model.detail.thresholds
            if not reported or row.threshold != reported[0]
        ]
        # Under weights, the same outcomes summed in another order differ in their last digits.
        stops = named + [
            [threshold, tp, fp]
            for threshold, tp, fp in zip(curve.thresholds, curve.tp, curve.fp, strict=True)
            if all(
                threshold != at and abs(tp - found) + abs(fp - alarms) > 1e-9 for at, found, alarms in named
            )
        ]
        # Further right is a higher threshold.
        sign = -1 if model.detail.direction == "higher" else 1
        stops.sort(key=lambda stop: (sign * (stop[1] + stop[2]), stop[0] or 0))
        in_test = model.detail.shares[self._report.classes[1]]
        prevalences = sorted({*PREVALENCES, in_test, model.prevalence})
        return {
            "stops": stops,
            "positives": curve.tp[-1],
            "negatives": curve.fp[-1],
            "prevalences": prevalences,
            "inTest": in_test,
            "start": [
                stops.index(reported) if reported else len(stops) // 2,
                prevalences.index(model.prevalence),
            ],
            "decides": model.decides,
            "risk": model.detail.risk if self._report.settings.costs else None,
        }

    @property
    def script(self) -> Script:
        formulas = ",".join(f"{json.dumps(name)}:{self._formula(name)}" for name in self.metrics)
        code = (shipped("templates") / "explorer.js").read_text(encoding="utf-8")
        code = re.sub(r"(?m)^\s*(//.*\n)?", "", code)
        return Script(Markup(f"{{const FORMULAS={{{formulas}}};\n{code}}}"))

    def _formula(self, name: str) -> str:
        metric, costs = metric_named(name), self._report.settings.costs or {}
        terms = OPERATORS | {cell: f"c.{cell.lower()}" for cell in ("TP", "FP", "FN", "TN")}
        terms |= {
            "MISS_COST": repr(costs.get("false_negative")),
            "ALARM_COST": repr(costs.get("false_positive")),
        }
        expression = re.sub(r"[A-Z_]{2,}|[×−√]", lambda term: terms[term[0]], metric.formula)
        return f"{{percent:{json.dumps(metric.percent)},of:(c,risk)=>{expression}}}"
