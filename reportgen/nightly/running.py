"""The steps of a nightly run, ordered so that it is safe to kill at any moment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.errors import Problem, ReportgenError
from reportgen.folder import write_folder
from reportgen.nightly.delivery import send
from reportgen.nightly.first_run import needless_declaration, refuse_lost_history
from reportgen.nightly.history import open_history, read_history
from reportgen.nightly.history.memory import Memory
from reportgen.nightly.logs.models import take_in_models
from reportgen.nightly.notify import with_notices
from reportgen.nightly.publish import publish, refuse_others_folder
from reportgen.nightly.side_by_side import judge_models
from reportgen.nightly.trial import has_own_history, is_real_folder, trial_settings
from reportgen.render.nightly_pages import summary
from reportgen.render.side_by_side import folder_of
from reportgen.rendered import Rendered, Renderer
from reportgen.results.document import Results

TRIAL = "trial"  # its folder, within that of the real reports
UNSUITED = {
    "cases": "the history holds no ids",
    "junit": "it has no place for an alert",
    "model-card": "one night does not describe a model",
}


@dataclass(frozen=True)
class _Prepared:
    memory: Memory
    looks_back: bool
    results: Results
    rendered: Rendered


def rendered(
    results: Results, formats: list[str], templates: Path | None, origin: Path | None, render: Renderer
) -> Rendered:
    _refuse_formats(formats)
    report = replace(render(results, formats, None, templates, origin), summary=summary(results))
    # The first page links to each model's web page, and the one file for Prometheus holds them all.
    own_formats = [name for name in ("html", *formats) if name != "prometheus"]
    for part in results.parts if results.detail.side_by_side else ():
        own = render(part, own_formats, None, templates)
        report.files |= {f"{folder_of(part)}/{name}": content for name, content in own.files.items()}
    return report


def _refuse_formats(formats: Iterable[str]) -> None:
    fix = "leave it out, or write it from a standard report"
    problems = [
        Problem(f"a nightly report has no format {name!r}, because {UNSUITED[name]}", fix=fix)
        for name in formats
        if name in UNSUITED
    ]
    if problems:
        raise ReportgenError.of(problems)


def check_history(config: Config, folder: Path) -> None:
    """Refuse another's folder or a lost history, as a run into this folder would."""
    refuse_others_folder(folder, config)
    refuse_lost_history(config, folder, read_history(config.history_path))


def evaluate(config: Config) -> tuple[list[Dataset], Results]:
    """Find what a run would find, without writing or sending anything."""
    memory = read_history(config.history_path)
    intakes = take_in_models(config, memory)
    folder = config.output.folder(config.file) if config.file else None
    return intakes.datasets, judge_models(intakes, config, memory.reported, folder)[0]


def run(
    config: Config, folder: Path, formats: list[str], inputs: list[Path], render: Renderer
) -> tuple[Results, Rendered]:
    _refuse_formats(formats)
    if trial_settings(config):
        return _run_trial(config, folder, formats, inputs, render)
    path = config.history_path
    # Opening a history creates it, and bad input must leave nothing behind.
    ready = None if path.exists() else _prepare(config, Memory(), folder, formats, render)
    with open_history(path) as history:
        if ready is None or history.memory != Memory():
            ready = _prepare(config, history.memory, folder, formats, render)
        history.save(ready.memory)
        report = ready.rendered
        report.files = publish(folder, ready.results, report.files, [*inputs, path], ready.looks_back, config)
        if variable := config.nightly.notify_env:
            state = ready.memory.state
            outbox, warnings = send(state, variable)
            history.save(replace(ready.memory, state=state.model_copy(update={"outbox": outbox})))
            report.warnings += warnings
    return ready.results, report


def _run_trial(
    config: Config, folder: Path, formats: list[str], inputs: list[Path], render: Renderer
) -> tuple[Results, Rendered]:
    path, keys = config.history_path, ", ".join(trial_settings(config))
    titled = config.model_copy(
        update={
            "title": f"Trial: {config.title or 'nightly report'}",
            "nightly": config.nightly.model_copy(update={"notify_env": None}),
        }
    )
    memory = read_history(path)
    ready, outcome = _prepare(titled, memory, folder, formats, render), "the history is left as it was"
    if has_own_history(config, memory):
        with open_history(path) as history:
            if history.memory == memory:  # no other run has written it meanwhile
                history.save(ready.memory)
                outcome = "it keeps a history of its own"
    report, within = ready.rendered, TRIAL if is_real_folder(config, folder) else ""
    write_folder(folder / within, report.files, protect=[*inputs, path])
    report.files = {(Path(within) / name).as_posix(): content for name, content in report.files.items()}
    report.summary = f"Trial: {report.summary}"
    # A warning, so that a scheduled job that has become a trial is noticed.
    report.warnings.append(
        f"this run is a trial, because --set changes {keys}: {outcome}, and no one is notified; "
        "to make the change real, write it in the config"
    )
    return ready.results, report


def _prepare(config: Config, memory: Memory, folder: Path, formats: list[str], render: Renderer) -> _Prepared:
    refuse_others_folder(folder, config)
    refuse_lost_history(config, folder, memory)
    intakes = take_in_models(config, memory)
    results, states = judge_models(intakes, config, memory.reported, folder)
    report = rendered(results, formats, config.own_templates, config.file, render)
    report.warnings += needless_declaration(config, memory)
    report.warnings += [
        f"{name} is left out, as it seems to be still being written; its rows count once it is whole"
        for name in intakes.unread
    ]
    reported, memory = memory.reported, intakes.memory({} if intakes.looks_back else states)
    if config.nightly.notify_env:
        memory = replace(memory, state=with_notices(memory.state, results, intakes.looks_back, reported))
    return _Prepared(memory, intakes.looks_back, results, report)
