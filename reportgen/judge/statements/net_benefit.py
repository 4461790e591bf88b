"""Where a model's net benefit is shown to beat treating everyone and treating nobody."""

from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import Statement
from reportgen.results.analyses import NetBenefit


class BenefitAtRisks(Statement):
    better: list[float]  # than both alternatives
    unsettled: list[float]
    below_all: list[float]
    below_none: list[float]
    over_all_only: list[float]  # these two are among the unsettled
    over_none_only: list[float]


def benefit_at_risks(rows: list[NetBenefit]) -> BenefitAtRisks:
    found = BenefitAtRisks([], [], [], [], [], [])
    for row in rows:
        over_none, over_all = (own.widest_limits or (0, 0) for own in (row.model, row.difference))
        if over_none[1] < 0:
            found.below_none.append(row.risk)
        elif over_all[1] < 0:
            found.below_all.append(row.risk)
        elif min(over_none[0], over_all[0]) > 0:
            found.better.append(row.risk)
        else:
            found.unsettled.append(row.risk)
            if max(over_none[0], over_all[0]) > 0:
                (found.over_all_only if over_all[0] > 0 else found.over_none_only).append(row.risk)
    return found


def benefit_verdict(model: ModelFacts) -> BenefitAtRisks | None:
    curve = model.detail.decision_curve
    return benefit_at_risks(curve.rows) if curve and curve.rows else None


def benefit_in_use(model: ModelFacts) -> BenefitAtRisks | None:
    curve = model.detail.decision_curve
    return benefit_at_risks(curve.at_prevalence) if curve and curve.at_prevalence else None
