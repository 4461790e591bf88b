# The requirement is met, but the review finds a weak group in columns that this config never names.
title: Melanoma screening from photos (simulated data)
predictions: ../examples/simulated_photos.csv
positive: malignant
priority: screening
threshold: 0.5
require: {recall: 90%}
wording: {case: photo, positive: melanoma, negative: benign mole}
