"""figures/: each figure as vector PDF, SVG and 300 dpi PNG, and their captions."""

from string import ascii_lowercase

from reportgen.render.formats.blocks import Figure, plain, walk
from reportgen.render.formats.names import file_stem
from reportgen.render.formats.pictures import standalone
from reportgen.render.formats.source import Files, Source
from reportgen.render.pdf import fixed_clock

KINDS = ("pdf", "svg", "png")


def write(source: Source) -> Files:
    gallery, numbering = source.document.gallery, source.document.numbering
    files: Files = {}
    captions = []
    for figure in (block for block in walk(source.blocks) if isinstance(block, Figure)):
        number = numbering.find("figure", figure.key) or ""
        letters = ascii_lowercase if len(figure.panels) > 1 else [""]
        lines = [plain(figure.caption)]
        for letter, panel in zip(letters, figure.panels, strict=False):
            stem, key = file_stem("figure", number + letter, figure.key), standalone(panel, gallery)
            with fixed_clock():
                files |= {f"figures/{stem}.{kind}": gallery.saved(key, kind) for kind in KINDS}
            lines.append(source.words("figures", "described", stem, panel))
        captions.append("\n".join(lines) + "\n")
    if not captions:
        source.warnings.append("this report has no figures to export.")
        return {}
    return files | {"figures/captions.txt": "\n".join(captions).encode()}
