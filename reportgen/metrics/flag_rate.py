"""The metric of how often a model says yes, whether or not it is right."""

import math

from reportgen.metrics.kinds import Better, Form, Proportion

FLAG_RATE = Proportion(
    name="flag_rate",
    word="flag rate",
    aliases={"selection_rate": "selection rate", "approval_rate": "approval rate"},
    better=Better.NEITHER,
    ideal=math.nan,
    follows_prevalence=True,
    multiclass=Form.NONE,
    on_request=True,
    question="Of all {cases}, how many are flagged, rightly or not?",
    leads_when="never: it is for limits on workload, and for comparing how groups are treated",
    blind_spot="It does not ask whether the flags are right, and moves with how common the {positives} are.",
    read_with="precision",
    formula="(TP + FP) / (TP + FP + FN + TN)",
    fraction=lambda c, _: (c.flagged, c.n),
    margins=("n",),
    among="{cases}",
    credit=lambda _, predicted: predicted == 1,
)
