"""Running the product on small tables, and reading what it says."""

import csv
import html
import re
import subprocess
import sys
from pathlib import Path

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.judge.standing import Standing
from reportgen.judge.statements.headline import headline
from reportgen.render.document import Document

ROOT = Path(__file__).parents[2]
RUN_TOGETHER = re.compile(
    r"[a-z]{2}[+−≥≤]?\d[\d,]*(?:\.\d|%)|\d%[a-z]|\b(?:against|and|for|from|in|of|than|to|versus|was|is)\d"
    r"|\d%?\)[a-z]"
)


def write_table(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return str(path)


def outcomes(tp=0, fp=0, fn=0, tn=0):
    """A table of labels with these counts."""
    return {
        "truth": [1] * tp + [0] * fp + [1] * fn + [0] * tn,
        "predicted": [1] * (tp + fp) + [0] * (fn + tn),
    }


def two_models(positives, negatives):
    """Each argument counts the cases flagged by (both, only old, only new, neither)."""
    answers = [(1, 1), (1, 0), (0, 1), (0, 0)]
    rows = [
        (truth, *answer)
        for truth, counts in ((1, positives), (0, negatives))
        for answer, n in zip(answers, counts, strict=True)
        for _ in range(n)
    ]
    return dict(zip(("truth", "old", "new"), map(list, zip(*rows, strict=True)), strict=True))


def evaluate(folder, table, models=None, **settings):
    """`models` maps a model's name to the role of the column that has that name."""
    file = write_table(folder / "predictions.csv", table)
    predictions = {name: {"file": file, "columns": {role: name}} for name, role in (models or {}).items()}
    config = config_from({"predictions": predictions or file, "priority": "screening"} | settings)
    return pipeline.evaluate(config)[1]


def visible_text(page):
    page = re.sub(r"<(script|style|aside)\b.*?</\1>", " ", str(page), flags=re.DOTALL)
    page = re.sub(r"</?(b|span|a|code)\b[^>]*>", "", page)
    text = " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())
    assert RUN_TOGETHER.findall(text) == []  # here, so that every test which reads a report checks it
    return text


def body_of(results):
    """The report's HTML, without its figures."""
    return str(Document(results).body)


def text_of(results):
    return visible_text(body_of(results))


def headline_of(results):
    return headline(Standing(results))


def codes(results):
    return {finding.code: finding.severity for finding in results.findings}


def command(*arguments, cwd=None):
    call = [sys.executable, "-m", "reportgen", *map(str, arguments)]
    return subprocess.run(call, cwd=cwd, capture_output=True, text=True, check=False, timeout=120)
