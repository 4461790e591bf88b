"""Simulated cases with several labels each."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import reportgen

NAMES = ["abuse", "scam", "spam", "threat"]


def simulated(n=600, shares=(0.3, 0.2, 0.4, 0.1), skill=2.5, seed=0):
    """Return the truth, and scores that are calibrated."""
    rng, shares = np.random.default_rng(seed), np.array(shares)
    truth = rng.random((n, len(shares))) < shares
    signal = rng.normal(size=truth.shape) + skill * (truth - 0.5)
    return truth, expit(logit(shares) + skill * signal).round(6)


def columns(prefix, matrix):
    return {prefix + name: column * 1 for name, column in zip(NAMES, matrix.T, strict=False)}


def frame(truth, output, **others):
    prefix = "pred_" if output.dtype == bool else "prob_"
    return pd.DataFrame(columns("true_", truth) | columns(prefix, output) | others)


def report(predictions, **settings):
    return reportgen.evaluate(predictions, **({"task": "multilabel", "priority": "balanced"} | settings))


def results(predictions, **settings):
    return report(predictions, **settings).results
