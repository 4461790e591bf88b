# A comment may have any number of tags. The data is simulated.
title: Tagging simulated forum comments
predictions: ../examples/simulated_comments.csv
task: multilabel

priority: balanced
because: Moderators act on every tag, and the rare ones do the most harm.
wording: {case: comment, cases: comments}
threshold:
  by_class: {spam: 0.5, insult: 0.5, obscene: 0.5, scam: 0.4, hate: 0.4, threat: 0.3}
require: {micro_f1: 0.8}
