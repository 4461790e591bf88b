"""What a nightly run says outside its report: the summary, a notification and the index of nights."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from reportgen.judge.statements.night_labels import stalled_labels
from reportgen.judge.statements.night_notices import AlertsBegan, AlertsMissed, NoLongerFollowed, alert_news
from reportgen.render.environment import environment_for
from reportgen.render.formats.blocks import printable
from reportgen.render.numbering import Numbering
from reportgen.render.view import ReportView
from reportgen.results.document import Results
from reportgen.results.watches import AlertKey

LONGEST_MESSAGE = 1_500  # for the reader; each service's own limit is applied as it is sent


class Entry(NamedTuple):
    """A night's line in the index. It is stored, so a new field needs a default."""

    tone: str
    heading: str
    aside: str = ""
    change: str = ""  # the latest, however long ago
    metric: str = ""
    figures: Sequence[str] = ("", "", "")  # the metric on the night, over the week and in the baseline
    config: str = ""  # its file name
    owner: Sequence[str] = ()  # the paths of its config and its history, from the top folder
    links: Sequence[str] = ()  # the addresses of the nights before and after, as its page has them


class Message(NamedTuple):
    title: str
    body: str
    withdraws: bool
    alerts: Sequence[str] = ()  # a title for each new alert alone


def summary(results: Results) -> str:
    if several := results.detail.side_by_side:
        say = _words(results, "side-by-side")
        parts = (f"{_name(part)} – {summary(part)}" for part in several.parts)
        return "\n".join([*parts, *(_text(say.absence(absent)) for absent in several.absent)])
    return _text(_words(results, "messages").summary())


def entry_of(results: Results) -> Entry:
    if results.detail.side_by_side:
        entries = [(_name(part), entry_of(part)) for part in results.parts]
        heading, *others = (f"{name} – {entry.heading}" for name, entry in entries)
        aside = " ".join([entries[0][1].aside, *(f"{other}." for other in others)]).strip()
        return entries[0][1]._replace(heading=heading, aside=aside)
    say, nightly = _words(results, "messages"), results.detail.nightly
    assert nightly
    return Entry(
        tone=_text(say.tone()),
        heading=_text(say.heading()),
        aside=_text(say.aside()),
        change=_text(say.latest_change()),
        metric=_text(say.lead_word()),
        figures=[_text(say.figure(p)) for p in (*map(nightly.windows.get, (1, 7)), nightly.baseline)],
    )


def alert_message(results: Results, began: Sequence[AlertKey], over: Sequence[AlertKey]) -> Message:
    """Word a change in one model's alerts. `over` holds those that were announced and are no longer open."""
    say, nightly = _words(results, "messages"), results.detail.nightly
    assert nightly
    decision, changes, withdraws = alert_news(began, over, nightly)
    alerts = [_text(say.title(AlertsBegan([key]))) for key in began]
    return Message(_text(say.title(decision)), _shortened(_text(say.body(changes))), withdraws, alerts)


def missed_message(results: Results, keys: Sequence[AlertKey]) -> Message:
    """Word the news of alerts that began and ended between two runs."""
    say = _words(results, "messages")
    return Message(_text(say.title(AlertsMissed(keys))), _shortened(_text(say.body([]))), withdraws=False)


def stall_message(results: Results) -> Message:
    """Word the news that labels have stopped, or have come again."""
    say, nightly = _words(results, "messages"), results.detail.nightly
    assert nightly
    title = _text(say.stall_title(stalled_labels(nightly)))
    return Message(title, _shortened(_text(say.body([]))), bool(nightly.withdrawn))


def departure_message(results: Results, model: str | None, key: AlertKey | None) -> Message:
    """Word the end of an alert whose model the report no longer follows."""
    say, news = _words(results, "messages"), NoLongerFollowed(model, key)
    return Message(_text(say.title(news)), _text(say.departure(news)), withdraws=True)


class Pages:
    """What ties the nights' reports together. An address is a path from the top folder."""

    def __init__(self, results: Results) -> None:
        self._say = _words(results, "index")

    def index(self, entries: Sequence[tuple[date, str, Entry]]) -> bytes:
        """Each entry comes with its night and the address of its report; the latest is first."""
        return _markup(self._say.page(entries))

    def links(self, to_top: str, before: str, after: str) -> bytes:
        """Link to the index, and to each neighbour that has an address."""
        return _markup(self._say.links(to_top, before, after))


def _markup(html: str) -> bytes:
    return printable(str(html).strip()).encode() + b"\n"


def _name(part: Results) -> str:
    return _text(escape(part.models[0].name))


def _shortened(body: str) -> str:
    return body if len(body) <= LONGEST_MESSAGE else body[:LONGEST_MESSAGE] + "…"


def _words(results: Results, template: str) -> Any:
    environment = environment_for(ReportView(results.leading), None, numbering=Numbering(""))
    return environment.get_template(f"nightly/{template}.html").module


def _text(markup: str) -> str:
    """Each <br> ends a line; all other markup is dropped."""
    lines = (Markup(line).striptags().replace("\xa0", " ") for line in str(markup).split("<br>"))
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines if line)
