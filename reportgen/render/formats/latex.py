"""A table as LaTeX, ruled with booktabs and as wide as the line that it is set on."""

import math
from collections.abc import Iterable, Iterator

from reportgen.render.formats.blocks import Row, Table, placed, plain, without_number
from reportgen.render.formats.latex_text import UNICODE_MACRO, escaped, typeset
from reportgen.render.formats.widths import LONGEST_UNBROKEN, PADDING, Widths, fitted

PACKAGES = r"\usepackage{array,booktabs,longtable}"
# The digits that fit across 16 cm of a 10-point article. On a narrower line, cells wrap more.
LETTERS_IN_LINE = {"small": 96, "footnotesize": 104, "scriptsize": 112, "tiny": 130}
MOST_LINES_IN_FLOAT = 32
NARROW_LETTERS = 1.25  # a word has up to this many letters in the width of one digit
# \newline would upset a right-aligned cell, and \multicolumn cannot take \par by that name.
BREAK_IN_CELL = r"\endgraf "


def document(stems: Iterable[str]) -> str:
    """Every table in one file that compiles as it is."""
    preamble = [r"\documentclass{article}", r"\usepackage[a4paper,margin=25mm]{geometry}", PACKAGES]
    # A float that is still waiting would come after the next long table, or overfill its page.
    tables = (f"\\input{{{stem}}}\\clearpage" for stem in stems)
    return "\n".join([*preamble, r"\begin{document}", *tables, r"\end{document}", ""])


def fragment(table: Table, number: str) -> str:
    """A float; or, where that could outgrow a page, a longtable that repeats its header."""
    table = fitted(table, LETTERS_IN_LINE["small"])
    widths = Widths.of(table)
    size = next((size for size, room in LETTERS_IN_LINE.items() if sum(widths.least) <= room), "tiny")
    room = LETTERS_IN_LINE[size]
    shares = widths.shares(room)
    numeric = table.numeric_columns()
    columns = "".join(f"\n  {_column(share, column in numeric)}" for column, share in enumerate(shares))
    words = typeset(without_number(table.caption, number), room=30, line_break=" ")
    caption = f"\\caption[]{{{words}}}\\label{{tab:{''.join(filter(_is_plain, table.key or ''))}}}"
    head = [r"\toprule", *_rows(table.head, shares, room, ruled=True), *([r"\midrule"] if table.head else [])]
    body = list(_rows(table.body, shares, room))

    if sum(_height(row, shares, room) for row in table.rows) <= MOST_LINES_IN_FLOAT:
        lines = [r"\begin{table}[htbp]", caption, f"\\centering\\{size}\\smallskip"]
        lines += [f"\\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule", r"\end{tabular}"]
        lines += [r"\end{table}"]
    else:
        lines = [f"\\{size}\\setlength{{\\LTcapwidth}}{{\\linewidth}}", f"\\begin{{longtable}}{{{columns}}}"]
        lines += [caption + r"\\", *head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        lines += [*body, r"\end{longtable}"]
    settings = [
        *([UNICODE_MACRO] if any(r"\unicodeletter" in line for line in [*lines, escaped(number)]) else []),
        f"\\renewcommand{{\\thetable}}{{{escaped(number)}}}% remove this line to let LaTeX number the table",
        r"\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.15}",
    ]
    return "\n".join([f"% Needs {PACKAGES}", r"\begingroup", *settings, *lines, r"\endgroup", ""])


def _is_plain(letter: str) -> bool:
    return letter == "-" or (letter.isascii() and letter.isalnum())


def _column(share: float, numeric: bool) -> str:
    width = math.floor(share * 1000) / 1000
    ragged = "raggedleft" if numeric else "raggedright"
    # TeX hyphenates a cell's first word only after a space, hence the empty one.
    return (
        f">{{\\{ragged}\\arraybackslash\\hspace{{0pt}}}}p{{\\dimexpr{width}\\linewidth-2\\tabcolsep\\relax}}"
    )


def _rows(rows: list[Row], shares: list[float], room: int, ruled: bool = False) -> Iterator[str]:
    for index, row in enumerate(rows):
        cells, rules = [], ""
        for start, cell in placed(row):
            share = sum(shares[start : start + cell.columns])
            longest = min(_word_room(share, room) * NARROW_LETTERS, LONGEST_UNBROKEN)
            words = "" if cell.continued else typeset(cell.text, longest, BREAK_IN_CELL)
            if cell.columns > 1:
                words = f"\\multicolumn{{{cell.columns}}}{{{_column(share, cell.numeric)}}}{{{words}}}"
                rules += f"\\cmidrule(lr){{{start + 1}-{start + cell.columns}}}" if cell.text else ""
            cells.append(words)
        is_group = len(row) == 1 and len(shares) > 1
        if is_group and index:
            yield r"\addlinespace"
        yield " & ".join(cells) + (r" \\*" if is_group or any(c.continues for c in row) else r" \\")
        if ruled and rules and index < len(rows) - 1:
            yield rules


def _word_room(share: float, room: int) -> float:
    return max(share * room - PADDING, 1)


def _height(row: Row, shares: list[float], room: int) -> int:
    """In lines, roughly."""
    return max(
        sum(
            math.ceil(len(line) / _word_room(sum(shares[start : start + cell.columns]), room)) or 1
            for line in plain(cell.text, between_lines="\n").split("\n")
        )
        for start, cell in placed(row)
    )
