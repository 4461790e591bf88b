"""The report as HTML. Every other format is made from this, so each sentence is written once."""

import base64
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from markupsafe import Markup

from reportgen import progress
from reportgen.config.omit import BLOCKS
from reportgen.judge import with_headline
from reportgen.judge.findings import whole_facts_of
from reportgen.render import own_templates
from reportgen.render.environment import environment_for
from reportgen.render.explorer import Explorer
from reportgen.render.numbering import Numbering
from reportgen.render.terms import with_capitals
from reportgen.render.view import ReportView
from reportgen.rendered import MapAll
from reportgen.resources import shipped
from reportgen.results.assumptions import without_unasked_answers
from reportgen.results.document import Results
from reportgen.results.stored import public_part

INDENTATION = re.compile(r"(?P<code><pre\b.*?</pre>)|[ \t]*\n[ \t\n]*", re.DOTALL | re.IGNORECASE)
PROVENANCE = re.compile(r'<section id="provenance">.*?(?=</section>)', re.DOTALL)
FONT_WEIGHTS = {400: "Regular", 600: "Semibold"}


class Document:
    def __init__(self, results: Results, templates: Path | None = None, map_all: MapAll = map) -> None:
        """`templates` is the user's own folder."""
        progress.doing("Writing the report")
        from reportgen.render import side_by_side  # it needs the formats, which need this module
        from reportgen.render.figures import Gallery  # matplotlib is slow to import, and reading comes first

        if templates:
            own_templates.check_folder(templates)
        self._own = templates
        several = results.detail.side_by_side
        self.results = results if several else with_headline(results)  # stored results may lack it
        self.report = ReportView(
            without_unasked_answers(self.results.leading), own_templates.own_blocks(templates)
        )
        settings = results.detail.settings
        prefix = settings.style.get("number_prefix", "S" if settings.report == "appendix" else "")
        self.numbering = Numbering(str(prefix))
        self.gallery = Gallery(_user_texts(results), map_all)
        self._explorer = Explorer(self.report)
        speaking = partial(
            environment_for,
            self.report,
            templates,
            builtin=side_by_side.TEMPLATE if several else f"{settings.report}.html",
            side_by_side=several and side_by_side.SideBySideView(several),
            plot=self.gallery.plot,
            image=self.gallery.image,
            explorer=self._explorer,
        )
        # Only a standard report, which is for whoever holds the data, gives a finding's private facts.
        whole = {"facts_of": whole_facts_of}
        self.environment = speaking(
            numbering=self.numbering, **whole if settings.report == "standard" else {}
        )
        # Words that are read apart from the pages have no sections to refer to.
        self.published = speaking(numbering=Numbering(""))
        self._terminal = speaking(numbering=Numbering(""), **whole)

    @cached_property
    def body(self) -> Markup:
        name, public = self.environment.globals["builtin"], {}
        with own_templates.located_faults(self._own):
            if self._own and (self._own / own_templates.TEMPLATE).is_file():
                own_templates.check_blocks(self.environment, self._own)
                name = own_templates.PREFIX + own_templates.TEMPLATE
                section = vars(self.environment.get_template("parts/layout.html").module)["own_section"]
                public = {"results": public_part(self.results), "section": section}
            emptied = "".join(
                f"{{% block {b} %}}{{% endblock %}}" for b in BLOCKS if b in self.report.omitted
            )
            template = self.environment.from_string(f"{{% extends '{name}' %}}{emptied}")
            text = self.numbering.settled(partial(template.render, public))
            if self.report.is_appendix:
                text = with_capitals(text, self.report.by_name)
            return Markup(INDENTATION.sub(lambda found: found["code"] or "\n", text))

    def page(self, on_screen: bool = True, closing: str = "") -> str:
        """`closing` ends the section on provenance, or else the page."""
        from reportgen.render.screen import for_screen  # it loads lxml, which not every format needs

        font_type = "woff2" if on_screen else "ttf"  # the smaller file; the one that is quicker to load
        explores = on_screen and 'id="explorer"' in self.body
        body = Markup(self.gallery.embedded(self.body))
        body = for_screen(body) if on_screen else body
        place = found.end() if (found := PROVENANCE.search(body)) else len(body)
        return self.environment.get_template("page.html").render(
            body=body[:place] + closing + body[place:],
            fonts={weight: _font_uri(name, font_type) for weight, name in FONT_WEIGHTS.items()},
            on_screen=on_screen,
            script=self._explorer.script if explores else None,
            own_style=own_templates.own_style(self._own),
        )

    @cached_property
    def summary(self) -> str:
        """The box and the lead metrics, as plain text."""
        lines = self._terminal.get_template("summary.html").render().split("<br>")
        return "\n".join(filter(None, map(_plain, lines)))


def _plain(line: str) -> str:
    text = Markup(line).striptags().replace("\xa0", " ")
    return "".join(letter for letter in text if letter.isprintable())


def _font_uri(weight: str, font_type: str) -> str:
    font = shipped("templates") / "fonts" / f"ReportSans-{weight}.{font_type}"
    return f"data:font/{font_type};base64,{base64.b64encode(font.read_bytes()).decode()}"


def _user_texts(results: Results) -> Iterator[str]:
    settings = results.detail.settings
    yield from (*results.detail.classes, *settings.wording.values(), *settings.release.values())
    yield from (settings.title or "", settings.because or "", *settings.style.get("authors", ()))
    yield from (*settings.study.excluded, *settings.study.names.values(), *settings.study.characteristics)
    for described in results.detail.provenance.participants:
        yield from (label for own in described.characteristics for label in own.categories or ())
    for finding in results.findings:
        yield f"{finding.accepted} {finding.whole or finding.detail}"
    yield from (cohort.name for cohort in results.cohorts)
    for model in results.models:
        yield model.name
        for part in model.slices:
            yield part.column + part.value
