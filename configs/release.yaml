# Release notes, on simulated patients: v2 against the model in service, v1.
title: May screening model v2 ship?
report: release
predictions:
  v1: {file: ../examples/simulated_cohort.csv, columns: {score: score_v1}}
  v2: {file: ../examples/simulated_cohort.csv, columns: {score: score_v2}}
baseline: v1
columns: {id: id, truth: truth}
positive: disease
threshold: 0.02

priority: screening
because: A missed case is found only once it causes symptoms; a false alarm costs one blood test.
wording: {case: patient, positive: affected patient, negative: healthy patient}
slices: [site]

require:
  - {metric: recall, target: 80%}
  - {metric: recall, max_drop: 0.02}
  - {metric: specificity, max_drop: 0.02}
  - {metric: roc_auc, max_drop: 0.01}
  - {metric: specificity, target: 75%, in_each: sex}

release:
  model: Rare-disease screener
  version: "2.0"
  dataset: simulated cohort, five sites
  intended_use: To pick out patients for a confirmatory blood test.
  limitations: The data is simulated. v2 misses more than v1 at site C.

output: {formats: [html, pdf]}
