"""The commands and their arguments. Each imports what it needs, so that --help answers at once."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from reportgen.version import __version__

app = typer.Typer(
    help="Model evaluation reports that explain which metric matters and why.",
    epilog="New here? Try `reportgen demo`, then `reportgen init YOUR_FILE`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="A YAML config.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a config key; may be repeated."),
]
Formats = Annotated[
    list[str] | None, typer.Option("--format", metavar="LIST", help="What to write; by default html,pdf.")
]


class Kind(StrEnum):
    STANDARD = "standard"
    APPENDIX = "appendix"
    RELEASE = "release"
    NIGHTLY = "nightly"


class Document(StrEnum):
    CONFIG = "config"
    RESULTS = "results"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"reportgen {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    config: ConfigPath,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The report's folder; by default reports/<config name>."),
    ] = None,
    formats: Formats = None,
    settings: Settings = None,
    provenance: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="Record a commit, a run or the like, as typed; may be repeated."
        ),
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(
            metavar="DAY", help="A nightly report's night: a date, yesterday, today, latest or '3 days ago'."
        ),
    ] = None,
    first_run: Annotated[
        bool, typer.Option("--first-run", help="Let a nightly report start a new history if it has none.")
    ] = False,
) -> None:
    """Write a report.

    Exits with 0 when it is written; 1 when it is written but a requirement is not met, a release is
    inconclusive or the night has an alert; 2 for a bad config or input; 3 for any other failure.
    """
    from reportgen.cli.reporting import run_config

    raise typer.Exit(
        run_config(config, out, formats or [], settings or [], date, first_run, provenance or [])
    )


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("reportgen-demo")) -> None:
    """Copy the examples to DIR and write a report there."""
    from reportgen.cli.demo import run_demo

    raise typer.Exit(run_demo(folder))


@app.command()
def init(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Predictions, and any file of true labels.")
    ],
    report: Annotated[Kind, typer.Option(case_sensitive=False, help="The kind of report.")] = Kind.STANDARD,
    priority: Annotated[str | None, typer.Option(help="What matters most; see `reportgen explain`.")] = None,
    positive: Annotated[str | None, typer.Option(metavar="LABEL", help="The class to find.")] = None,
    out: Annotated[Path, typer.Option(metavar="CONFIG", help="The config to write.")] = Path("report.yaml"),
) -> None:
    """Write a short, commented config for these files."""
    from reportgen.cli.init import write_starter

    write_starter(files, out, priority, positive, report.value)


@app.command()
def check(config: ConfigPath, settings: Settings = None) -> None:
    """Validate a config and its data, and show how they were read."""
    from reportgen.cli.check import check_config

    check_config(config, settings or [])


@app.command()
def render(
    results: Annotated[Path, typer.Argument(metavar="RESULTS.json")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, the folder of the results.")
    ] = None,
    formats: Formats = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Your own report.html or style.css.")
    ] = None,
) -> None:
    """Write a report again from its results.json, without the predictions. Exits as `run` does."""
    from reportgen.cli.reporting import render_results

    raise typer.Exit(render_results(results, out, formats or [], templates))


@app.command()
def explain(topic: Annotated[str | None, typer.Argument(metavar="[METRIC|PRIORITY|FINDING]")] = None) -> None:
    """Explain a metric, a priority or a finding, or list them all."""
    from reportgen.cli.explain import explanation

    print(explanation(topic))


@app.command()
def schema(document: Annotated[Document, typer.Argument()] = Document.CONFIG) -> None:
    """Print the JSON Schema of a config or of results.json."""
    from reportgen.cli.schema import config_schema, results_schema

    print(json.dumps(config_schema() if document is Document.CONFIG else results_schema(), indent=2))
