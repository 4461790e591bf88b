"""The metric of whether a model answers at all."""

from reportgen.metrics.kinds import Form, Metric

COVERAGE = Metric(
    name="coverage",
    word="coverage",
    percent=True,
    follows_prevalence=True,
    multiclass=Form.WHOLE,
    on_request=True,
    counts_unanswered=True,
    question="Of all {cases}, how many get an answer?",
    leads_when="each unanswered {case} costs someone's time",
    blind_spot="It does not ask whether the answers are right, and can hide a class that is seldom answered.",
    read_with="accuracy",
    formula="answered / all",
)
