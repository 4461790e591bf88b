"""sklearn-evaluation's report, from a CSV to HTML: with_sklearn_evaluation.py IN.csv OUT.html"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn_evaluation.report import evaluate_model

frame = pd.read_csv(sys.argv[1])
truth, score = frame["y_true"].to_numpy(), frame["y_score"].to_numpy()
# It insists on an estimator, but only takes its name.
report = evaluate_model(
    LogisticRegression(), truth, (score >= 0.5).astype(int), y_score=np.column_stack([1 - score, score])
)
report.save(sys.argv[2])
