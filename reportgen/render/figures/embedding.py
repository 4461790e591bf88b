"""matplotlib's SVG as a data URI, at about half the size, so that a whole report can be mailed."""

import re
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

UNSAFE = re.compile(r"[^A-Za-z0-9_.~ '=:;/(),*{}-]")
SPARE_DECIMALS = re.compile(r"(?<=\.\d\d)\d+(?![\de])")


def data_uri(svg: str) -> Markup:
    svg = re.sub(r"<!--.*?-->", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = " ".join(svg.split()).replace("> <", "><")
    svg = re.sub(r' d="([^"]*)"', lambda path: f' d="{_short_path(path[1])}"', svg)
    svg = re.sub(r' [xy]="[^"]*"|translate\([^)]*\)', lambda place: _hundredths(place[0]), svg)
    svg = _short_ids(re.sub(r'<g id="[^"]*"', "<g", svg))
    svg = svg.replace("xlink:href", "href").replace(": ", ":").replace("; ", ";").replace('"', "'")
    # Whatever could end an HTML attribute, or start markup, is percent-encoded.
    return Markup("data:image/svg+xml," + UNSAFE.sub(lambda found: _encoded(found[0]), svg))


@cache
def _encoded(letter: str) -> str:
    return quote(letter)


def _hundredths(text: str) -> str:
    """A hundredth of a point is finer than any printer."""
    return SPARE_DECIMALS.sub("", text)


def _short_path(path: str) -> str:
    for command in "MLQCz":
        path = path.replace(f" {command}", command).replace(f"{command} ", command)
    return _hundredths(path).strip()


def _short_ids(svg: str) -> str:
    ids = {name: f"i{number}" for number, name in enumerate(re.findall(r' id="([^"]*)"', svg))}
    return re.sub(r'(?<= id=")[^"]*|(?<=href="#)[^"]*|(?<=url\(#)[^)]*', lambda name: ids[name[0]], svg)
