"""The four stages, in order. Rendering and nightly runs are imported when needed, which saves a wait."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.cases import Dataset
from reportgen.config import Config, with_models
from reportgen.config.design import in_each_cohort
from reportgen.config.fixes import fixes_fitted_to
from reportgen.folder import write_folder
from reportgen.judge import judge
from reportgen.measure import Settings, measure, subject_of
from reportgen.read import read
from reportgen.rendered import Rendered, Renderer
from reportgen.results.document import Results

if TYPE_CHECKING:
    from reportgen.render import Answers


def evaluate(config: Config, keep_ids: bool = False) -> tuple[list[Dataset], Results]:
    """Give what was read, and the results. A nightly run reads once for each model that has new logs."""
    with fixes_fitted_to(config):
        if config.report == "nightly":
            from reportgen import nightly

            return nightly.evaluate(config)
        dataset = read(config, keep_ids=keep_ids)
        config = with_models(config, dataset.models)
        config = in_each_cohort(config) if dataset.pools_cohorts else config
        return [dataset], judge(measure(dataset, config), config)


def evaluate_for(config: Config, formats: Iterable[str]) -> tuple[Results, "Answers | None"]:
    """Evaluate, and keep each case's answers if a format lists them."""
    lists_cases = "cases" in formats and config.report != "nightly"
    datasets, results = evaluate(config, keep_ids=lists_cases)
    if not lists_cases:
        return results, None
    from reportgen.render import Answers

    dataset = datasets[0].repeats[results.repeated.shown] if results.repeated else datasets[0]
    # The code that measures also decides here, so that the listed cases add up to the report's counts.
    settings = Settings.of(with_models(config, dataset.models))
    answers = {model: subject_of(model, dataset, settings).answers for model in settings.models}
    return results, Answers(dataset, answers)


def run(
    config: Config, folder: Path, formats: Iterable[str], renderer: Renderer | None = None
) -> tuple[Results, Rendered]:
    """Nothing is written until every file is ready. A `renderer` stands in for `render`."""
    formats = list(formats)
    if renderer is None:
        from reportgen.render import render

        renderer = render
    if config.report == "nightly":
        from reportgen import nightly

        with fixes_fitted_to(config):
            return nightly.run(config, folder, formats, _inputs(config), renderer)
    results, answers = evaluate_for(config, formats)
    rendered = renderer(results, formats, answers, config.own_templates, config.file)
    write_folder(folder, rendered.files, protect=_inputs(config))
    return results, rendered


def save(
    results: Results,
    folder: Path,
    formats: Iterable[str],
    templates: Path | None,
    answers: "Answers | None" = None,
) -> Rendered:
    """Run the last stage alone, for results that already exist."""
    from reportgen import nightly
    from reportgen.render import render

    if results.detail.nightly:
        rendered = nightly.rendered(results, list(formats), templates, folder, render)
    else:
        rendered = render(results, formats, answers, templates, folder)
    write_folder(folder, rendered.files)
    return rendered


def _inputs(config: Config) -> list[Path]:
    return [file.path for file in config.data_files]
