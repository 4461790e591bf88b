"""The other models in one model's weak group. To tell of it for that one alone would recommend them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reportgen.judge.differences import lack_each_others_cases
from reportgen.judge.findings.groups import WeakSlice
from reportgen.judge.findings.rule import Rule
from reportgen.metrics import metric_named
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import verdicts


@dataclass(frozen=True)
class Peer:
    model: str
    metric: str
    estimate: Estimate  # in that group
    passes: bool  # it meets its requirements
    misses_target: bool  # its overall one, in that group
    has_other_cases: bool  # the two answered different cases, so the figures do not rank them


def peers(results: Results, facts: Rule, model: str | None, others: Iterable[str]) -> Iterator[Peer]:
    """Yield those whose value there is within the model's interval or worse, or misses their own target."""
    found = facts.in_group(results, model)
    if not (found and model in found[1]):
        return
    (metric, values), passed = found, verdicts(results.requirements)
    own, gain = values[model], metric_named(metric).gain
    for name in (name for name in others if name in values and not values[name].undefined):
        # A target at a stated prevalence is not one for the value that is given.
        is_in_use = results.model_named(name).at_prevalence and metric_named(metric).follows_prevalence
        misses = isinstance(facts, WeakSlice) and not is_in_use and facts.misses_target(results, name)
        if misses or any(gain(limit, values[name].point) <= 0 for limit in (own.point, *(own.limits or ()))):
            differ = lack_each_others_cases(results, model, name)
            yield Peer(name, metric, values[name], passed.get(name) == "met", misses, differ)
