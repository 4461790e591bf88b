"""Which class was taken as positive, where a wrong guess would flatter the model."""

from reportgen.judge.statements import Statement
from reportgen.results.document import Results


class PositiveAssumed(Statement):
    """Nobody named the positive class, and the one assumed is the larger."""

    label: str
    other: str


def positive_assumed(results: Results) -> list[Statement]:
    guesses = results.detail.provenance.guesses
    assumed = next((guess.value for guess in guesses if guess.setting == "positive"), None)
    support, nightly = results.models[0].detail.support, results.detail.nightly
    if assumed is None:
        return []
    if nightly:  # one night's labels may be few, or the first to arrive
        shares = nightly.baseline.shares.values() if nightly.baseline else ()
        is_larger = any(not share.undefined and share.point > 0.5 for share in shares)
    else:
        is_larger = 2 * support.get(assumed, 0) > sum(support.values())
    return [PositiveAssumed(assumed, other) for other in support if is_larger and other != assumed]
