"""Models that stand side by side in one file, as score_a and score_b do."""

from typing import Any

from reportgen.config import Columns, Config
from reportgen.config.fixes import OUTPUTS
from reportgen.config.schema import MAX_MODELS
from reportgen.errors import ReportgenError
from reportgen.read.column_names import owner, predicted_fit, score_fit, words
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.class_columns import sum_to_one
from reportgen.read.notes import Notes, Undecided
from reportgen.read.samples import find_samples
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database


def models_side_by_side(config: Config) -> dict[str, dict[str, Any]]:
    """Give each model's `columns` by its name, if the config's only file holds several models."""
    found: list[Binding] = []
    with open_database() as db:
        loader = Loader(config, db, Notes())
        while len(found) < MAX_MODELS:
            used = [b.table.reference(column) for b in found for column in b.outputs]
            binding = _first_model(config, loader, {"ignore": used})
            if binding is None or not _owner(binding) or (found and not _is_rival(binding, found)):
                break
            found.append(binding)
            if not any(
                predicted_fit(n) or score_fit(n) for n in (binding.table.names[c] for c in binding.free)
            ):
                break
        # prob_cat and prob_dog are one model's, even beside the labels 0 and 1.
        scores = [b.score for b in found if b.score is not None]
        if len(found) < 2 or (len(scores) == len(found) and sum_to_one(found[0].table, scores)):
            return {}
    return {_name(binding): _columns(binding) for binding in found}


def _first_model(config: Config, loader: Loader, named: dict[str, Any]) -> Binding | None:
    """Detect one model's columns, taking the first where several would do."""
    (model,) = config.predictions.values()
    entry = {name: model.model_copy(update={"columns": Columns(**named)}) for name in config.predictions}
    own = config.model_copy(update={"predictions": entry})
    vars(own).pop("models", None)  # cached
    try:
        return find_samples(own, loader, Notes())[0].bindings[-1]
    except Undecided as doubt:
        key = doubt.setting.removeprefix("columns.")
        if key in OUTPUTS and key not in named and doubt.options:
            return _first_model(config, loader, named | {key: doubt.options[0]})
    except ReportgenError:
        pass  # reading the file will say so, if it is a fault
    return None


def _names(binding: Binding) -> list[str]:
    return [binding.table.names[column] for column in binding.outputs]


def _owner(binding: Binding) -> frozenset[str]:
    """Give the words that say whose the outputs are. Only columns that are named as outputs have any."""
    names = _names(binding)
    if not all(predicted_fit(name) or score_fit(name) for name in names):
        return frozenset()
    return frozenset.intersection(*map(owner, names))


def _is_rival(binding: Binding, found: list[Binding]) -> bool:
    """A rival's names follow another model's pattern: lr_prob has one in rf_prob, but not in credit_score."""

    def patterns(own: Binding) -> set[frozenset[str]]:
        return {words(name) - _owner(own) for name in _names(own)}

    is_new = _owner(binding) not in map(_owner, found)
    has_one_truth = len({own.table.sources.get(own.truth or 0, own.truth) for own in [binding, *found]}) == 1
    return is_new and has_one_truth and any(patterns(binding) & patterns(other) for other in found)


def _name(binding: Binding) -> str:
    first, *others = _names(binding)
    own = sorted(_owner(binding), key=lambda word: (first.casefold().find(word), word))
    return "_".join(own) if others else binding.table.reference(binding.outputs[0])


def _columns(binding: Binding) -> dict[str, Any]:
    reference = binding.table.reference
    single = {"predicted": binding.predicted, "score": binding.score}
    by_class = {label: reference(column) for label, column in binding.scores.items()}
    named = {key: reference(column) for key, column in single.items() if column is not None}
    return named | ({"scores": by_class} if by_class else {})
