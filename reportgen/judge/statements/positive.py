"""Which class was taken as positive, where a wrong guess would flatter the model."""

from dataclasses import dataclass

from reportgen.judge.statements import Statement
from reportgen.results.document import Results


@dataclass(frozen=True)
class PositiveAssumed(Statement):
    """Nobody named the positive class, and the one assumed is the larger."""

    label: str
    other: str


def positive_assumed(results: Results) -> list[Statement]:
    guesses = results.detail.provenance.guesses
    assumed = next((guess.value for guess in guesses if guess.setting == "positive"), None)
    support = results.models[0].detail.support
    if assumed is None or 2 * support.get(assumed, 0) <= sum(support.values()):
        return []
    return [PositiveAssumed(assumed, other) for other in support if other != assumed]
