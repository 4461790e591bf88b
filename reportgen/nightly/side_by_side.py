"""A Monitor for each model and version that runs, and their results as one."""

from collections import Counter
from datetime import date
from itertools import chain, dropwhile
from pathlib import Path

from reportgen.config import Config, of_model
from reportgen.config.schema import ONLY_MODEL
from reportgen.judge import together
from reportgen.nightly.history.memory import Memory, State
from reportgen.nightly.label_wait import earlier_runs, label_wait, unlabelled_run, usual_shares
from reportgen.nightly.logs.models import Intakes
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.versions import series_by_version
from reportgen.read.tables.spelling import cleaned
from reportgen.results.document import Absent, Results
from reportgen.results.nights import LabelWait
from reportgen.results.tallies import Tally

MENTIONED_FOR = 7  # nights after a model has left stacked logs


def judge_models(
    intakes: Intakes, config: Config, reported: date | None, folder: Path | None
) -> tuple[Results, dict[str, State]]:
    """Give the night's results, and each running model's state with the alerts that they report.

    `reported` is the latest night that an earlier run reported on, and `folder` holds those reports.
    """
    night = intakes.night
    nights = {name: _nights_since_start(own, intakes) for name, own in intakes.models.items()}
    nights = _with_rows_beside(nights) if config.awaits_models else nights
    last = {name: max((t.date for t in own if t.date <= night), default=None) for name, own in nights.items()}
    # A model that the config lists must have rows from its first night on. Stacked ones come and go.
    latest = max(filter(None, last.values()), default=None)
    running = [name for name, day in last.items() if day == latest or (day and not config.awaits_models)]
    absent = [
        Absent(model=name, last=day)
        for name, day in last.items()
        if name not in running and (not config.awaits_models or (day and (night - day).days <= MENTIONED_FOR))
    ]
    is_alone = len(running) + len(absent) == 1
    fed = {tally.date for tally in chain(*nights.values())}
    run = unlabelled_run((t.date, t.labelled, t.pending) for t in chain(*nights.values()) if t.date <= night)
    wait, shares = label_wait(run, earlier_runs(folder, night)), usual_shares(folder, night)
    parts, states = [], {}
    for name in running:
        state = intakes.models[name].state
        results, states[name] = _by_version(
            nights[name], night, intakes.configs[name], state, is_alone, fed, reported, wait, shares
        )
        parts += results
    if len(parts) + len(absent) == 1:
        return parts[0], states
    return together(parts, absent, config.title, are_versions=is_alone), states


def _nights_since_start(memory: Memory, intakes: Intakes) -> list[Tally]:
    """In logs that models share, a newcomer's column is empty until it starts."""
    nights = [tally for _, tally in sorted(memory.nights.items()) if tally.rows]
    return list(dropwhile(_is_blank, nights)) if len(intakes.models) > 1 else nights


def _with_rows_beside(nights: dict[str, list[Tally]]) -> dict[str, list[Tally]]:
    totals: Counter[date] = Counter()
    for tally in chain(*nights.values()):
        totals[tally.date] += tally.rows

    def with_beside(tally: Tally) -> Tally:
        update = {
            "beside": totals[tally.date] - tally.rows,
            "versions": list(map(with_beside, tally.versions)),
        }
        return tally.model_copy(update=update)

    return {name: list(map(with_beside, own)) for name, own in nights.items()}


def _is_blank(tally: Tally) -> bool:
    return tally.outputs is not None and tally.outputs.empty == tally.outputs.cases


def _by_version(
    nights: list[Tally],
    night: date,
    config: Config,
    state: State,
    is_alone: bool,
    fed: set[date],
    reported: date | None,
    wait: LabelWait | None,
    shares: dict[int, float],
) -> tuple[list[Results], State]:
    series, raised = series_by_version(nights, night), {}
    results: list[Results] = []
    for version, own in series.items():
        is_named = not is_alone or len(series) > 1
        named = _named(config, version, len(series) > 1) if is_named else config
        # A version that is new takes over the alerts of the busiest, whose nights it continues.
        known = state.raised_by_version  # in which an older history holds the version 2.0 as "2"
        earlier = known.get(version or "", known.get(cleaned(version or ""), state.raised))
        monitor = Monitor(own, night, named, earlier, fed, nights, reported, wait, shares)
        # Of two that are equally grave, the one that has just arrived leads, since the other may have left.
        has_arrived = any((c.what, c.date) == ("version", night) for c in monitor.timeline.changes)
        results.insert(0 if has_arrived else len(results), _with_model(monitor.results()))
        raised[version or ""] = monitor.raised()
    update = {"raised": next(iter(raised.values())), "raised_by_version": raised if len(raised) > 1 else {}}
    return results, state.model_copy(update=update)


def _named(config: Config, version: str | None, has_versions: bool) -> Config:
    """Give the config of a report that is one of several, and so must say whose it is."""
    (model,) = config.models
    name = model
    if has_versions:
        name = version or "no version"
        name = name if model == ONLY_MODEL else f"{model} {name}"
    renamed = of_model(config, model, as_name=name)
    return renamed.model_copy(update={"title": f"{config.title or 'Nightly report'}: {name}"})


def _with_model(results: Results) -> Results:
    model = {"model": results.models[0].name}
    nights, alerts = (
        [own.model_copy(update=model) for own in each] for each in (results.nights, results.alerts)
    )
    return results.model_copy(update={"nights": nights, "alerts": alerts})
