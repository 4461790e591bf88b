"""Make templates/fonts from Adobe's Source Sans 3 release: subset_fonts.py FOLDER_OF_TTF_FILES.

The subset keeps a report small. Its licence reserves the name "Source", so the subset has another.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FAMILY = "Report Sans"
LATIN = "20-7E,A0-17F,1A0-1A1,1AF-1B0,218-21B,1EA0-1EF9"
GREEK_AND_CYRILLIC = "384-3CE,400-45F,490-491"
SYMBOLS = "2009-2044,2070-2089,20AC,2122,2190-2193,2202-221E,2248,2260-2265,25A0-25CF,2713"
OUT = Path(__file__).parent.parent / "templates" / "fonts"


def main(source: Path) -> None:
    for weight in ("Regular", "Semibold"):
        font = TTFont(source / f"SourceSans3-{weight}.ttf", recalcTimestamp=False)
        subsetter = subset.Subsetter(
            subset.Options(layout_features=["kern"], hinting=False, name_IDs=[0, 13, 14])
        )
        subsetter.populate(unicodes=subset.parse_unicodes(f"{LATIN},{GREEK_AND_CYRILLIC},{SYMBOLS}"))
        subsetter.subset(font)
        for name_id, name in {
            1: FAMILY,
            2: weight,
            4: f"{FAMILY} {weight}",
            6: f"ReportSans-{weight}",
        }.items():
            font["name"].setName(name, name_id, 3, 1, 0x409)
        font.save(OUT / f"ReportSans-{weight}.ttf")
        font.flavor = "woff2"
        font.save(OUT / f"ReportSans-{weight}.woff2")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
