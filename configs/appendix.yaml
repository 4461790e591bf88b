# A study appendix, on simulated patients: the threshold is tuned on one cohort and tested on another.
title: "Supplementary appendix: a screening model in a simulated cohort"
report: appendix
predictions: ../examples/simulated_cohort.csv
columns: {id: id, truth: truth, score: score_v2}
positive: disease

priority: screening
because: A false negative delays diagnosis until symptoms appear, whereas a false positive leads to one blood test.
wording:
  case: patient
  cases: patients
  positive: affected patient
  positives: affected patients
  negative: healthy patient
  negatives: healthy patients

threshold: {sensitivity: 90%, guarantee: true, tune_on: ../examples/simulated_tuning.csv}
require: {sensitivity: 85%, specificity: 75%}
prevalence: 0.5%
slices: [site, sex, {age: [50, 65]}]

study:
  characteristics: {age: "Age, years", sex: Sex, site: Site}
  reference_standard: the simulated disease status
  excluded: {Declined to take part: 412, Earlier diagnosis: 96}   # made up, like the patients
  prespecified: true
  risks: [1%, 2%, 5%]

output: {formats: [html, pdf]}
