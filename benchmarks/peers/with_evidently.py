"""Evidently's classification preset, from a CSV to HTML: with_evidently.py IN.csv OUT.html"""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

frame = pd.read_csv(sys.argv[1], usecols=["y_true", "y_score"])
task = BinaryClassification(target="y_true", prediction_probas="y_score")
dataset = Dataset.from_pandas(frame, data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset()]).run(dataset).save_html(sys.argv[2])
