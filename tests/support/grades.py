"""Simulated graders."""

import numpy as np
import pandas as pd

import reportgen

WORDS = np.array(["none", "mild", "moderate", "severe", "proliferative"])


def grader(size=600, noise=0.5, seed=0, shares=(0.35, 0.25, 0.2, 0.1, 0.1)):
    random = np.random.default_rng(seed)
    truth = random.choice(len(shares), size, p=shares)
    predicted = np.rint(truth + random.normal(0, noise, size)).clip(0, len(shares) - 1).astype(int)
    return pd.DataFrame({"truth": truth, "predicted": predicted})


def from_table(rows):
    """Make the cases of a table whose rows are the true grades."""
    cells = [(t, p) for t, row in enumerate(rows) for p, n in enumerate(row) for _ in range(n)]
    return pd.DataFrame(cells, columns=["truth", "predicted"])


def in_words(data):
    return data.assign(truth=WORDS[data.truth], predicted=WORDS[data.predicted])


def graded(data, **settings):
    return reportgen.evaluate(data, **({"task": "ordinal", "priority": "grading"} | settings))


def codes(report):
    return {finding["code"] for finding in report.results["findings"]}
