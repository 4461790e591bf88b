# Two graders on an ordered scale. The data is simulated.
title: Grading simulated retinal photographs
predictions:
  erratic: {file: ../examples/simulated_eyes.csv, columns: {predicted: erratic}}
  steady: {file: ../examples/simulated_eyes.csv, columns: {predicted: steady}}
task: ordinal
classes: [none, mild, moderate, severe, proliferative]

priority: grading
because: One grade off moves a check-up by some months; three grades off can cost someone's sight.
wording: {case: photograph, cases: photographs}
slices: [camera]
