"""Fonts for the figures: ours first, then whatever installed font covers the rest of the labels."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from reportgen.resources import shipped

# Where several cover a script, these are tried first: they are sans-serif, like ours.
PREFERRED = ("notosans", "sourcehansans", "hiragino", "pingfang", "yugoth", "msyh", "wqy", "gothic", "sans")


@dataclass(frozen=True)
class Fonts:
    files: list[Path]
    uncovered: str  # letters that no installed font can draw


def _without(letters: set[str], file: Path) -> set[str]:
    try:
        font = FT2Font(str(file))
    except (OSError, RuntimeError):
        return letters
    return {letter for letter in letters if not font.scalable or not font.get_char_index(ord(letter))}


def _candidates() -> Iterator[Path]:
    def rank(file: Path) -> tuple[int, bool, str]:
        name = file.name.casefold()
        place = next((place for place, hint in enumerate(PREFERRED) if hint in name), len(PREFERRED))
        return (
            place,
            any(cut in name for cut in ("bold", "italic", "oblique", "light", "black", "thin")),
            name,
        )

    yield Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    # Not matplotlib's cached list, which misses fonts installed since it was made.
    yield from sorted(map(Path, font_manager.findSystemFonts()), key=rank)


def fonts_for(texts: Iterable[str]) -> Fonts:
    files = [
        shipped("templates") / "fonts" / f"ReportSans-{weight}.ttf" for weight in ("Regular", "Semibold")
    ]
    letters = {letter for text in texts for letter in text if unicodedata.category(letter)[0] not in "CZ"}
    letters = _without(letters, files[0])
    for file in _candidates() if letters else ():
        if (rest := _without(letters, file)) != letters:
            files.append(file)
            letters = rest
        if not letters:
            break
    return Fonts(files, "".join(sorted(letters)))


@contextmanager
def registered(fonts: Fonts) -> Iterator[list[str]]:
    """Make the fonts known to matplotlib for a while, and give their family names."""
    manager = font_manager.fontManager
    before = manager.ttflist
    manager.ttflist = list(before)
    try:
        families = []
        for file in fonts.files:
            first = len(manager.ttflist)
            manager.addfont(file)
            families.append(manager.ttflist[first].name)
        yield list(dict.fromkeys(families))
    finally:
        manager.ttflist = before
