"""Seeded studies that combine every setting with awkward data."""

import numpy as np

from reportgen.metrics import CATALOGUE, PRESETS, Better
from reportgen.metrics.catalogue import ORDER
from tests.support.studies import write_table


def random_study(seed, folder):
    """The settings of a config, whose files are written to `folder`."""
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    def sometimes(share=0.25):
        return rng.random() < share

    n, k = pick(1, 3, 12, 60, 60, 400, 400), pick(2, 2, 2, 2, 3, 6)
    labels = np.array(["no", "yes"] if k == 2 else ["a", "$b$", "<c>", "_d", "é" * 40, "f"][:k])
    truth = rng.choice(k, n, p=rng.dirichlet(np.full(k, pick(0.3, 5))))
    table = {"id": range(n), "truth": labels[truth], "site": rng.choice(["x", "y", "z", ""], n)}
    settings = {"report": pick("standard", "standard", "appendix", "release"), "classes": labels.tolist()}
    names = [f"m{number}" for number in range(pick(1, 1, 1, 2, 2, 3, 5))]
    output = pick("scores", "scores", "labels", "both", "margins")
    models = {}
    settings |= {"probabilities": pick(False, "softmax")} if output == "margins" and k > 2 else {}
    for name in names:
        logits = rng.normal(size=(n, k)) * pick(0, 1, 1, 1) + np.eye(k)[truth] * pick(-2, 0, 1, 2, 2, 40)
        scores = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
        scores = (logits if output == "margins" else scores).round(pick(2, 6, 6))
        columns = {}
        if output in ("labels", "both"):
            table[f"{name} label"] = answers = labels[scores.argmax(1)].astype(object)
            columns["predicted"] = f"{name} label"
            if sometimes(0.15):
                answers[rng.random(n) < 0.2] = "unsure"
                settings["abstain"] = "unsure"
        if output != "labels":
            table |= {f"{name} {index}": scores[:, index] for index in range(k)}
            by_class = {str(label): f"{name} {index}" for index, label in enumerate(labels)}
            columns |= {"score": f"{name} 1"} if k == 2 else {"scores": by_class}
        models[name] = {"file": str(folder / "study.csv"), "columns": columns}

    # A fixed list, so that a new metric does not change what each seed gives.
    metrics = [name for name in ORDER if k == 2 or name != "cost"]
    presets = [name for name in PRESETS if name != "grading" and (k == 2 or name != "cost")]
    settings["priority"] = (
        pick(*presets) if sometimes(0.7) else rng.choice(metrics, pick(1, 2, 5), False).tolist()
    )
    settings["require"] = []
    for name in rng.choice(metrics, pick(0, 1, 1, 3)).tolist():
        bar = pick(
            {"target": pick(0.1, 0.5, 0.9, 1)}, {"max_drop": pick(0, 0.05)} if names[1:] else {"target": 0.7}
        )
        bar = {"between": [0.2, 1]} if CATALOGUE[name].better is Better.NEARER or sometimes(0.1) else bar
        scope = pick({}, {}, {"in_each": "site"}, {"class": "a"} if k > 2 else {})
        settings["require"].append({"metric": name, **bar, **scope})
    if k == 2:
        settings["positive"] = "yes"
        if "'cost'" in str(settings) or sometimes():
            settings["costs"] = {"false_negative": 9, "false_positive": 1}
        if output != "labels" and sometimes(0.5):
            settings["threshold"] = pick(0.02, 0.4, 2, {"recall": 0.9}, {"maximize": "youden"})
        settings |= {"prevalence": pick(0.00001, 0.01, 0.6)} if sometimes() else {}
        settings |= {"direction": "lower"} if output != "labels" and sometimes(0.1) else {}
    design = {
        "count": rng.integers(1, pick(4, 10**6), n),
        "weight": rng.uniform(0.2, 5, n),
        "cluster": rng.integers(0, pick(1, 8, 80), n),
        "fold": rng.integers(0, 3, n),
    }
    settings["columns"] = {role: role for role in design if sometimes(0.12)}
    settings |= {"slices": ["site"]} if sometimes() else {}
    settings |= {"judge": "estimate"} if sometimes(0.1) else {}
    settings |= {"match": "none"} if names[1:] and sometimes(0.15) else {}
    settings |= {"confidence": 0.9} if sometimes(0.1) else {}
    write_table(folder / "study.csv", table | {role: design[role] for role in settings["columns"]})
    return settings | {"predictions": models}
