"""Make the example prediction files beside this script. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtri
from sklearn.base import BaseEstimator
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Floats = NDArray[np.float64]

FOLDS = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)

# How far above the healthy the diseased score, in standard deviations.
V1_SEPARATION = 1.9
V2_SEPARATION = 3.0
V2_SEPARATION_AT_SITE_C = 1.7
NOISE_CORRELATION = 0.6  # two versions of one model tend to find the same patients hard
# Each tag's share of the comments, and its separation.
COMMENT_TAGS = {
    "spam": (0.25, 3.6),
    "insult": (0.18, 3.2),
    "obscene": (0.12, 3.4),
    "scam": (0.06, 2.8),
    "hate": (0.04, 2.7),
    "threat": (0.03, 1.7),
}


def models() -> dict[str, BaseEstimator]:
    return {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier(n_estimators=300, random_state=0),
    }


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def breast_cancer() -> pd.DataFrame:
    data = load_breast_cancer()
    diagnosis = data.target_names[data.target]
    malignant = diagnosis == "malignant"
    fold = np.zeros(len(diagnosis), dtype=int)
    for number, (_, held_out) in enumerate(FOLDS.split(data.data, malignant), start=1):
        fold[held_out] = number
    table = pd.DataFrame(
        {"id": numbered("B", len(fold)), "diagnosis": diagnosis, "fold": fold, "mean_radius": data.data[:, 0]}
    )
    for name, model in models().items():
        probabilities = cross_val_predict(model, data.data, malignant, cv=FOLDS, method="predict_proba")
        table[name] = decimals(probabilities[:, 1], 6)
    return table


def digits(model: BaseEstimator) -> pd.DataFrame:
    images, truth = load_digits(return_X_y=True)
    probabilities = cross_val_predict(model, images, truth, cv=FOLDS, method="predict_proba")
    scores = {f"p_{digit}": decimals(probabilities[:, digit], 5) for digit in range(10)}
    return pd.DataFrame({"id": numbered("D", len(truth)), "truth": truth, **scores})


def simulated_patients(count: int, id_prefix: str, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    site = random.choice(list("ABCDE"), count, p=[0.26, 0.22, 0.22, 0.17, 0.13])
    age = random.integers(35, 81, count)
    sex = random.choice(["female", "male", ""], count, p=[0.51, 0.48, 0.01])
    log_odds_by_age = logit(0.0185) + 0.03 * (age - 57.5)
    diseased = random.random(count) < expit(log_odds_by_age)
    noise_v1, own_noise = random.standard_normal((2, count))
    noise_v2 = NOISE_CORRELATION * noise_v1 + np.sqrt(1 - NOISE_CORRELATION**2) * own_noise

    def risk(noise: Floats, separation: float | Floats) -> Floats:
        """Bayes' rule at the average separation: about calibrated overall, but blind to the site."""
        signal = noise + separation * diseased
        average = np.mean(separation)
        return np.asarray(expit(log_odds_by_age + average * (signal - average / 2)))

    v2_separation = np.where(site == "C", V2_SEPARATION_AT_SITE_C, V2_SEPARATION)
    return pd.DataFrame(
        {
            "id": numbered(id_prefix, count),
            "truth": np.where(diseased, "disease", "healthy"),
            "site": site,
            "age": age,
            "sex": sex,
            "score_v1": decimals(risk(noise_v1, V1_SEPARATION), 6),
            "score_v2": decimals(risk(noise_v2, v2_separation), 6),
        }
    )


def simulated_photos(count: int, seed: int) -> pd.DataFrame:
    """A skin-photo screener that is good overall, and poor on one camera in dim light."""
    random = np.random.default_rng(seed)
    camera = random.choice(["dermatoscope", "tablet", "phone"], count, p=[0.45, 0.3, 0.25])
    light = random.choice(["bright", "dim"], count, p=[0.75, 0.25])
    malignant = random.random(count) < 0.25
    is_hard = (camera == "phone") & (light == "dim")
    signal = random.standard_normal(count) + np.where(is_hard, 1.4, 3.6) * malignant
    return pd.DataFrame(
        {
            "id": numbered("S", count),
            "truth": np.where(malignant, "malignant", "benign"),
            "score": decimals(expit(2.4 * (signal - 1.5)), 4),
            "camera": camera,
            "light": light,
            "age": random.integers(25, 86, count),
        }
    )


def simulated_comments(count: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    tags, (shares, separations) = np.array(list(COMMENT_TAGS)), np.array(list(COMMENT_TAGS.values())).T
    hostility, noise = random.standard_normal((count, 1)), random.standard_normal((2, count, len(tags)))
    truth = 0.6 * hostility + 0.8 * noise[0] < ndtri(shares)
    scores = expit(logit(shares) + separations * (noise[1] + separations * (truth - 0.5)))
    return pd.DataFrame(
        {
            "id": numbered("C", count),
            "forum": random.choice(["games", "news", "sport"], count),
            "tags": ["|".join(tags[row]) for row in truth],
            **{f"p_{tag}": decimals(own, 3) for tag, own in zip(tags, scores.T, strict=True)},
        }
    )


def simulated_eyes(count: int, seed: int) -> pd.DataFrame:
    """One grader is often a step off. The other is right more often, but now and then guesses."""
    random = np.random.default_rng(seed)
    grades = np.array(["none", "mild", "moderate", "severe", "proliferative"])
    truth = random.choice(5, count, p=[0.42, 0.22, 0.18, 0.1, 0.08])
    steady, erratic = (np.rint(truth + random.normal(0, noise, count)).clip(0, 4) for noise in (0.55, 0.3))
    erratic = np.where(random.random(count) < 0.12, random.integers(5, size=count), erratic)
    return pd.DataFrame(
        {
            "id": numbered("E", count),
            "camera": random.choice(["desktop", "handheld"], count),
            "truth": grades[truth],
            "erratic": grades[erratic.astype(int)],
            "steady": grades[steady.astype(int)],
        }
    )


def decimals(values: Floats, places: int) -> list[str]:
    return [f"{value:.{places}f}" for value in values]


def main() -> None:
    tables = {
        "breast_cancer": breast_cancer(),
        **{f"digits_{name}": digits(model) for name, model in models().items()},
        "simulated_cohort": simulated_patients(12_000, id_prefix="P", seed=1),
        "simulated_tuning": simulated_patients(6_000, id_prefix="T", seed=2),
        "simulated_photos": simulated_photos(2_400, seed=3),
        "simulated_eyes": simulated_eyes(900, seed=4),
        "simulated_comments": simulated_comments(2_000, seed=3),
    }
    for name, table in tables.items():
        table.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
