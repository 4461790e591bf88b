"""Text to LaTeX that prints that text, with no package and in any font encoding."""

import re
import unicodedata

from reportgen.render.formats.blocks import NEW_LINE, Span, Text

# pdfLaTeX stops at a letter that it has no font for, so there it prints the letter's code instead.
UNICODE_MACRO = r"\providecommand{\unicodeletter}[2]{\ifdefined\Umathcode#2\else{\tiny[U+#1]}\fi}"

GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
MATHS = {"−": "-", "±": r"\pm", "×": r"\times", "÷": r"\div", "·": r"\cdot", "≤": r"\leq", "≥": r"\geq"}
MATHS |= {"≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "√": r"\surd", "✓": r"\surd", "µ": r"\mu"}
MATHS |= {"→": r"\rightarrow", "←": r"\leftarrow", "↑": r"\uparrow", "↓": r"\downarrow", "•": r"\bullet"}
MATHS |= {"°": r"^\circ", "¹": "^1", "²": "^2", "³": "^3", "†": r"\dagger", "‡": r"\ddagger"}
MATHS |= {"✅": r"\surd", "☑": r"\surd", "✋": r"\triangle", "❌": r"\times", "⚠": r"\triangle", "ℹ": "i"}
MATHS |= {letter: "\\" + (name.title() if letter.isupper() else name) for letter, name in GREEK.items()}
COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"}
COMMANDS |= {"<": "textless", ">": "textgreater", "`": "textasciigrave", "…": "dots", "§": "S", "£": "pounds"}
COMMANDS |= {"“": "textquotedblleft", "”": "textquotedblright", "‘": "textquoteleft", "’": "textquoteright"}
COMMANDS |= {"–": "textendash", "—": "textemdash", "€": "texteuro", "ß": "ss", "ı": "i"}
COMMANDS |= {"ø": "o", "Ø": "O", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ł": "l", "Ł": "L"}
SPELLINGS = (
    {letter: "\\" + letter for letter in "#$%&_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}  # after a line break, these would be read as its options
    | {letter: f"\\{name}{{}}" for letter, name in COMMANDS.items()}
    | {letter: f"\\ensuremath{{{maths}}}" for letter, maths in MATHS.items()}
    | {"\ufe0f": ""}  # it only asks for a symbol in colour
    | {'"': r"\texttt{\char34}", "\xa0": "~", "\u2003": r"\quad{}", "\u2009": r"\,", "\u202f": r"\,"}
)
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
LIGATURES = ("--", "''", ",,")
STYLES = {"bold": "textbf", "italic": "emph", "code": "texttt", "raised": "textsuperscript"}


def typeset(text: Text, room: float, line_break: str) -> str:
    """A word of more than `room` letters may be broken anywhere."""
    return "".join(line_break if span.text == NEW_LINE else _span(span, room) for span in text)


def escaped(text: str, room: float = float("inf")) -> str:
    return "".join(_word(word, room) for word in re.split("( )", unicodedata.normalize("NFC", text)))


def _span(span: Span, room: float) -> str:
    words = escaped(span.text, room)
    for style, command in STYLES.items():
        if getattr(span, style):
            words = f"\\{command}{{{words}}}"
    return words


def _word(word: str, room: float) -> str:
    letters = [
        _letter(letter) + ("{}" if word[place : place + 2] in LIGATURES else "")
        for place, letter in enumerate(word)
    ]
    return (r"\allowbreak{}" if len(word) > room else "").join(letters)


def _letter(letter: str) -> str:
    if letter in SPELLINGS or letter.isascii():
        return SPELLINGS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    return f"\\unicodeletter{{{ord(letter):04X}}}{{{letter}}}\\allowbreak{{}}"
