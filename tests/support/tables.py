"""Simulated tables, and following the advice in an error."""

import re

import numpy as np
import pandas as pd


def study(rows=200, seed=0, skill=1.5):
    """A binary model's scores."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.4).astype(int)
    score = 1 / (1 + np.exp(-random.normal(skill * (2 * truth - 1), 1.5)))
    return pd.DataFrame({"truth": truth, "score": score.round(5)})


def three_classes(rows=150, seed=0, names=("ash", "elm", "oak"), prefix="p_"):
    random = np.random.default_rng(seed)
    truth = random.integers(0, len(names), rows)
    powers = np.exp(random.normal(size=(rows, len(names))) + 2 * np.eye(len(names))[truth])
    scores = (powers / powers.sum(1, keepdims=True)).round(5)
    frame = pd.DataFrame(scores, columns=[f"{prefix}{name}" for name in names])
    return frame.assign(truth=np.array(names)[truth], predicted=np.array(names)[scores.argmax(1)])


def as_csv(frame):
    return frame.to_csv(index=False)


def advice(message):
    """The settings of each reading that an error offers, as lines of a config."""
    return ["\n".join(re.findall("`(.*?)`", line)) for line in message.splitlines() if ", write `" in line]
