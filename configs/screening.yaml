# Screening: a miss is the worse mistake, so recall leads.
title: "Breast lump classifier, as a screening test"
predictions: ../examples/breast_cancer.csv
columns: {truth: diagnosis, score: logistic}
positive: malignant
probabilities: true

priority: screening
because: A missed cancer goes untreated; a false alarm costs one more biopsy.
wording: {case: lump, positive: cancer, negative: benign lump}

threshold: 0.2
require: {recall: 95%, specificity: 85%}
