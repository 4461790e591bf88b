# A house style: a logo, a colour, a line under the title and a sign-off section. The patients are simulated.
title: Screening model, on a simulated cohort
predictions: ../examples/simulated_cohort.csv
columns: {id: id, truth: truth, score: score_v2}
positive: disease
threshold: 0.01

priority: screening
wording: {case: patient, positive: affected patient, negative: healthy patient}
require: {recall: 90%}

templates: ../examples/letterhead
style: {authors: [Model validation team], logo: ../examples/letterhead/logo.svg, accent: "#155e63", paper: letter}
