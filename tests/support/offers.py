"""Pasting the config lines that an error offers, as a user would."""

import re

from reportgen.config import load_config
from reportgen.config.fixes import as_yaml
from reportgen.config.source import read_tree
from reportgen.errors import ReportgenError
from reportgen.read import read

LINE = r"[a-z_]+: [^`\n]+"
TO_FILL_IN = re.compile(r"\b(NAME|NUMBER|COLUMN|VALUE|LABEL|FILE|OWN_FILE|FIRST)\b|…")


def offers(fix):
    """Each offer is one line, or several that are joined by "and"."""
    quoted = re.findall(rf"(?<!remove )`({LINE}(?:` and `{LINE})*)`(?! needs)", fix)
    found = [*re.findall(rf"^  ({LINE})$", fix, re.MULTILINE), *quoted]
    return [offer.split("` and `") for offer in found if not TO_FILL_IN.search(offer)]


def pasted(text, lines, fix):
    """A key is taken out of the config only if the error says so."""
    replaced = re.findall("`(.*?)`", fix.partition("takes the place of")[2])
    for line in lines:
        if (key := line.partition(":")[0]) in replaced:
            text = re.sub(rf"^{key}:.*\n(?:[ -].*\n)*", "", text, flags=re.MULTILINE)
        text += f"{line}\n"
    return text


def check_offers(path, problems, attempt=read):
    """With any one offer pasted in, the config must load, and the problem must be gone."""
    text = path.read_text(encoding="utf-8")
    if text.startswith("{"):  # JSON has no lines to paste between
        text = "".join(f"{key}: {as_yaml(value)}\n" for key, value in read_tree(path, []).items())
    for problem in problems:
        for lines in offers(problem.fix or ""):
            path.write_text(pasted(text, lines, problem.fix), encoding="utf-8")
            config = load_config(path)
            try:
                attempt(config)
                left = []
            except ReportgenError as later:
                left = [(each.what, each.at and each.at.file) for each in later.problems]
            assert (problem.what, problem.at.file) not in left, lines
            path.write_text(text, encoding="utf-8")
