"""How many answers were no class."""

from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement


class UnlistedAnswers(Statement):
    counts: dict[str, int]  # by model, with the one in focus first


def unlisted_answers(standing: Standing) -> list[Statement]:
    models = sorted(standing.results.models, key=lambda model: model.name != standing.focus_name)
    counts = {model.name: sum(model.unlisted.values()) for model in models if model.unlisted}
    return [UnlistedAnswers(counts)] if counts else []
