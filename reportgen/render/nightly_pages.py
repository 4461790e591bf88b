"""What a nightly run says outside its report: the summary, a notification and the index of nights."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup

from reportgen.render.environment import environment_for
from reportgen.render.formats.blocks import printable
from reportgen.render.numbering import Numbering
from reportgen.render.view import ReportView
from reportgen.results.document import Results

LONGEST_MESSAGE = 1_500  # well within what chat services take


class Entry(NamedTuple):
    """A night's line in the index. It is stored, so a new field needs a default."""

    tone: str
    heading: str
    aside: str = ""
    change: str = ""  # the latest, however long ago
    metric: str = ""
    figures: Sequence[str] = ("", "", "")  # the metric on the night, over the week and in the baseline


def summary(results: Results) -> str:
    return _text(_words(results, "messages").summary())


def entry_of(results: Results) -> Entry:
    status = _words(results, "status")
    nightly = results.detail.nightly
    assert nightly
    return Entry(
        tone=_text(status.tone()),
        heading=_text(status.heading()),
        aside=_text(status.aside()),
        change=_text(status.latest_change()),
        metric=_text(status.lead_word()),
        figures=[_text(status.figure(p)) for p in (*map(nightly.windows.get, (1, 7)), nightly.baseline)],
    )


def notice_text(
    results: Results, ended: Sequence[tuple[str | None, str | None]], withdraws: bool
) -> tuple[str, str]:
    """The title and the body. `ended` holds the metric and class of each alert that is over."""
    messages = _words(results, "messages")
    return _text(messages.title(withdraws)), _shortened(_text(messages.body(ended)))


def stall_text(results: Results) -> tuple[str, str]:
    """The same, for when labels stop or come again."""
    messages = _words(results, "messages")
    return _text(messages.stall_title()), _shortened(_text(messages.body([])))


def index_page(results: Results, entries: Sequence[tuple[date, str, Entry]]) -> bytes:
    """Each entry comes with its night and the address of its report; the latest is first."""
    return printable(str(_words(results, "index").page(entries)).strip()).encode() + b"\n"


def _shortened(body: str) -> str:
    return body if len(body) <= LONGEST_MESSAGE else body[:LONGEST_MESSAGE] + "…"


def _words(results: Results, template: str) -> Any:
    environment = environment_for(ReportView(results), None, numbering=Numbering(""))
    return environment.get_template(f"nightly/{template}.html").module


def _text(markup: str) -> str:
    """Each <br> ends a line; all other markup is dropped."""
    lines = (Markup(line).striptags().replace("\xa0", " ") for line in str(markup).split("<br>"))
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines if line)
