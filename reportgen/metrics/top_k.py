"""How often the true class is among those with the highest scores."""

from functools import partial

import numpy as np

from reportgen.metrics.kinds import Family, Form, ScoreShare
from reportgen.stats.arrays import Floats
from reportgen.stats.ranking import top_k_credit
from reportgen.stats.scored import Scored

MOST_K = 10_000


def _credit(k: int, cases: Scored) -> Floats:
    return top_k_credit(cases.scores, cases.truth, k)


def top_k_accuracy(k: int) -> ScoreShare:
    shortlist = "is given the highest score" if k == 1 else f"is among the {k} highest scores"
    return ScoreShare(
        name=f"top_{k}_accuracy",
        word=f"top-{k} accuracy",
        follows_prevalence=True,
        multiclass=Form.WHOLE,
        fewest_classes=max(k + 1, 3),
        on_request=True,
        question=f"For how many {{cases}} is the true class {shortlist.removeprefix('is ')}?",
        leads_when="someone picks the answer from a shortlist of that length",
        blind_spot="Always listing the commonest classes scores well, and a rare one can fail unseen.",
        read_with="accuracy",
        formula=f"share of cases whose class {shortlist}; classes that tie share the places left",
        credit=partial(_credit, k),
        statistic=lambda cases: cases.mean(_credit(k, cases)),
        earns=f"has the true class in its top {k} for",
        no_skill=lambda shares: float(np.sort(shares)[-k:].sum()),
    )


TOP_K = Family(
    spellings=("top_{}_accuracy", "top{}_accuracy"),
    between=(0, MOST_K),
    build=lambda k: top_k_accuracy(int(k)) if k == int(k) else None,
)
TOP_3_ACCURACY = top_k_accuracy(3)
