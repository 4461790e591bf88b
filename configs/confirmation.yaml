# Confirmation: the same predictions as screening.yaml, but a flag is acted on, so precision leads.
title: "Breast lump classifier, as a confirmatory test"
predictions: ../examples/breast_cancer.csv
columns: {truth: diagnosis, score: logistic}
positive: malignant
probabilities: true

priority: confirmation
because: A flagged patient goes on to surgery; one who is not flagged still gets the usual tests.
wording: {case: lump, positive: cancer, negative: benign lump}

threshold: 0.8
require: {precision: 95%}
