# Nightly: 60 simulated nights. Sepsis becomes rarer on 2026-01-29, which is no alert.
# On 2026-02-23 the model starts to miss it at site C, which is one.
title: "Sepsis warning model (simulated data)"
report: nightly
predictions: ../examples/simulated_logs/
columns: {time: time, truth: truth, score: score}

priority: screening
because: Sepsis that is missed goes untreated for hours; a false alarm costs one bedside check.
wording: {case: patient, positive: sepsis case, negative: other patient}

threshold: 0.5
slices: [site]

nightly:
  date: 2026-03-05  # the last simulated night; leave this out, and it is yesterday
  history: ../reports/nightly/history.sqlite
  # notify_env: REPORTGEN_NOTIFY
