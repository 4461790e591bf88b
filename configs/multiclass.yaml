# Ten classes and two models, side by side.
title: "Handwritten digits: two models compared"
predictions:
  logistic: ../examples/digits_logistic.csv
  forest: ../examples/digits_forest.csv

priority: balanced
because: Every digit in a postcode must be read correctly, so no digit may be neglected.
wording: {case: image, cases: images}
