# Confirmation: the same predictions as screening.yaml, but a flag is acted on, so precision leads.
title: "Breast cancer model: fit to confirm a diagnosis?"
predictions: ../examples/breast_cancer.csv
columns: {truth: diagnosis, score: logistic}
positive: malignant

priority: confirmation
because: A flagged patient goes on to surgery; one who is not flagged still gets the usual tests.
wording: {case: patient, cases: patients, positive: cancer, positives: cancers, negative: benign lump, negatives: benign lumps}

threshold: 0.7
require: {precision: 95%}
