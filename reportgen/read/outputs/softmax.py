"""Scores for each class that are not probabilities: whether to take their softmax, and taking it.

A logit means something only beside the others of its row, so raw logits rank the cases differently.
"""

from collections.abc import Sequence

from reportgen.config import Config
from reportgen.metrics import Needs, metric_named
from reportgen.read.column_names import LOGIT, words
from reportgen.read.columns.binding import Binding
from reportgen.read.notes import Undecided
from reportgen.read.tables.database import if_complete, let
from reportgen.read.tables.numbers import Numbers

ROUNDING = 0.02  # of a row's total
MOST_SORTED = 100


def softmax(vector: str, width: int) -> str:
    powers = let("m", "list_max(z)", "list_transform(z, lambda x: exp(x - m))")
    # Summed in sorted order, the same few values tie wherever they stand.
    total = "list_sum(list_sort(e))" if width <= MOST_SORTED else "list_sum(e)"
    return let("z", vector, let("e", powers, let("s", total, "list_transform(e, lambda x: x / s)")))


def are_log_probabilities(binding: Binding, vector: str, numbers: Sequence[Numbers]) -> bool:
    if max(each.high for each in numbers) > ROUNDING:
        return False
    return _add_up_to(1, binding, f"list_transform({vector}, lambda x: exp(x))")


def takes_softmax(binding: Binding, vector: str, numbers: Sequence[Numbers], width: int) -> bool:
    """`vector` is SQL for a row's scores, which come from the columns that `numbers` describe."""
    config, table = binding.config, binding.table
    if not config.probabilities or width < 2:
        return False
    is_asked = config.probabilities == "softmax"
    is_named = all(words(table.names[column]) & LOGIT for column in binding.score_columns)
    low, high = min(each.low for each in numbers), max(each.high for each in numbers)
    if low >= 0 and high <= 1 and (not is_named or _add_up_to(1, binding, vector)):
        return False
    if low >= 0 and high <= 100 and _add_up_to(100, binding, vector):
        return False
    first = table.title(binding.score_columns[0])
    scores = f"the scores in {first}" + " and the other classes' columns" * (
        binding.score is None and not table.sources
    )
    if binding.settings.direction == "lower":
        reason = f"a low score points to a class, so {scores} are not logits, and are used as they stand"
    elif are_log_probabilities(binding, vector, numbers):
        return _taken(binding, f"{scores} are log-probabilities")
    elif is_named or is_asked:
        return _taken(binding, f"{scores} are " + ("named as logits" if is_named else "not probabilities"))
    else:
        if _is_judged_on_ranking(config) and not (width == 2 and _mirror_each_other(binding, vector)):
            raise _undecided(binding, scores)
        reason = (
            f"{scores} are not probabilities, so each class's is used as it stands; "
            "if they are logits, add 'probabilities: softmax'"
        )
    binding.scale = "raw"
    binding.guess("probabilities", "false", reason)
    return False


def _taken(binding: Binding, reason: str) -> bool:
    binding.scale = "softmax"
    binding.guess("probabilities", "softmax", reason)
    return True


def _add_up_to(total: int, binding: Binding, vector: str) -> bool:
    whole = if_complete(vector, "list_sum(v)")
    return not binding.table.count(f"abs({whole} / {total} - 1) > {ROUNDING}")


def _mirror_each_other(binding: Binding, vector: str) -> bool:
    """Tell whether two scores have a constant sum, so that either ranks the cases as the softmax does."""
    total = let("w", vector, "w[1] + w[2]")
    return bool(binding.table.select(f"max({total}) - min({total}) < 1e-9")[0])


def _is_judged_on_ranking(config: Config) -> bool:
    return any(metric_named(name).needs is Needs.SCORES for name in config.deciding_metrics)


def _undecided(binding: Binding, scores: str) -> Undecided:
    what = f"{scores} are not probabilities, and ROC AUC and average precision depend on how they are read"
    more = (
        "`softmax` is for logits; `false` ranks each class's own score, and takes no model's as a probability"
    )
    question = f"Are {scores} logits, whose softmax gives the probabilities?"
    return Undecided(what, binding.table.at(), "probabilities", question, ["softmax", "false"], more)
