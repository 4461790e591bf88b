"""A top-level setting that was given a value for each model, as in `threshold: {old: 0.4, new: 0.5}`."""

from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.config.fixes import as_yaml
from reportgen.config.schema import Model
from reportgen.config.threshold import ThresholdRule
from reportgen.errors import did_you_mean

Path = tuple[str | int, ...]
TAKE_NO_NAMES = {"direction", "threshold", "score", "predicted", *ThresholdRule.model_fields} - {"by_class"}


def settings_by_model(values: Mapping[Any, Any], refused: Sequence[Path]) -> dict[Path, tuple[str, str]]:
    """Among the refused settings, find those whose keys are models. Give each one's fault and fix."""
    given = values.get("predictions")
    is_listed = isinstance(given, dict) and "file" not in given
    is_stacked = isinstance(columns := values.get("columns"), dict) and "model" in columns and given
    found: dict[Path, tuple[str, str]] = {}
    for path in (path for path in refused if path[0] in Model.model_fields.keys() - {"file"}):
        node: Any = values
        for depth, key in enumerate(path, 1):
            if not isinstance(node := node.get(key), dict):
                break
            models = given if is_listed else {}
            # Stacked models are not known until the file is read.
            if is_stacked and not is_listed and key in TAKE_NO_NAMES and _are_names(node):
                models = dict.fromkeys(node, given)
            if node and models and node.keys() <= models.keys():
                found[path[:depth]] = _explained(path[:depth], node, {**values, "predictions": models})
                break
    return found


def _are_names(node: Mapping[Any, Any]) -> bool:
    """Tell whether the keys are several, and none is a threshold rule's, even misspelt."""
    return len(node) > 1 and not any(did_you_mean(str(key), ThresholdRule.model_fields, "") for key in node)


def _explained(path: Path, by_model: Mapping[Any, Any], values: Mapping[Any, Any]) -> tuple[str, str]:
    # A model's own threshold replaces the top-level one whole, so the rest of a rule moves with it.
    is_whole = path[0] not in ("columns", "read")
    models = dict(values["predictions"])
    for name, value in by_model.items():
        own = models[name] if isinstance(models[name], dict) else {"file": models[name]}
        models[name] = _with(own | ({path[0]: values[path[0]]} if is_whole else {}), path, value)
    dotted = ".".join(map(str, path))
    what = f"`{dotted}` is for all the models; one model's own goes in `predictions.NAME.{dotted}`"
    return what, f"remove `{path[0] if is_whole else dotted}`, and write `predictions: {as_yaml(models)}`"


def _with(node: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    keys = node if isinstance(node, dict) else {}
    return keys | {path[0]: _with(keys.get(path[0]), path[1:], value)}
