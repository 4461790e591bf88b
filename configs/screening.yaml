# Screening: a miss is the worse mistake, so recall leads.
title: "Breast cancer model: fit for screening?"
predictions: ../examples/breast_cancer.csv
columns: {truth: diagnosis, score: logistic}
positive: malignant

priority: screening
because: A missed cancer goes untreated; a false alarm costs one more biopsy.
wording: {case: patient, cases: patients, positive: cancer, positives: cancers, negative: benign lump, negatives: benign lumps}

threshold: 0.2
require: {recall: 95%, specificity: 85%}
