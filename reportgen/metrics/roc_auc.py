"""The area under the ROC curve."""

from reportgen.metrics.intervals import Interval, Uncertainty
from reportgen.metrics.kinds import Form, ScoreMetric
from reportgen.stats.arrays import dot
from reportgen.stats.normal import wald
from reportgen.stats.ranking import auc_limits
from reportgen.stats.scored import Scored, Statistic


def roc_auc(cases: Scored) -> Statistic:
    """For counted cases, the squares of the influences sum to DeLong's variance."""
    ranking = cases.ranking
    positives, negatives = float(ranking.tp[-1]), float(ranking.fp[-1])
    above = ranking.fp - ranking.negatives / 2
    below = negatives - above
    right, wrong = dot(ranking.positives, below), dot(ranking.positives, above)
    area = right / (right + wrong)  # exactly 0 or 1 under separation, whatever the weights
    influence = ranking.by_row(
        (below / negatives - area) / cases.divisor(positives),
        ((ranking.tp - ranking.positives / 2) / positives - area) / cases.divisor(negatives),
    )
    return Statistic(area, influence)


def _interval(found: Uncertainty) -> Interval:
    negatives, positives = found.sizes
    limits, method = auc_limits(found.value, found.se, positives, negatives, found.z, found.simple)
    if method == "newcombe-score":
        return Interval(limits, method, found.se)
    if found.simple and found.preferred == "delong":
        return Interval(wald(found.value, found.se, found.z), "delong", found.se)
    return Interval(limits, found.named(method, method.replace("logit-delong", "robust")), found.se)


ROC_AUC = ScoreMetric(
    name="roc_auc",
    word="ROC AUC",
    aliases={"auc": "AUC", "auroc": "AUROC", "c_statistic": "C-statistic"},
    question="How often are {positives} ranked above {negatives}? 0.5 is chance.",
    multiclass_question="How often do a class's {cases} outrank the rest on its score? 0.5 is chance.",
    leads_when="the scores are used to put {cases} in order, whatever the threshold",
    blind_spot="It can be high while most of the top-ranked {cases} are wrong, if the class is rare.",
    read_with="average_precision",
    formula="share of positive–negative pairs in the right order; a tie counts half",
    statistic=roc_auc,
    interval=_interval,
    no_skill=0.5,
    skewed_as=Form.MACRO,
    test="delong",
    pools_by_rank_sums=True,
)
