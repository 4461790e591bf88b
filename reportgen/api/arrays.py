"""Arrays as inputs. They become the columns of one table, so the reader's rules and checks apply."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.api.class_order import AS_MODELS, ClassOrder, conventional_positive, distinct, in_order, key
from reportgen.api.frames import save_frame, with_thresholds_as_read
from reportgen.api.indexes import check_positions
from reportgen.api.shapes import NESTED, by_position, flat
from reportgen.config import Config, InputPath
from reportgen.config.schema import ONLY_MODEL
from reportgen.errors import ReportgenError, did_you_mean
from reportgen.results.provenance import ARRAYS

ROLES = {"y_true": "truth", "y_pred": "predicted", "y_score": "score"}
OWN_NAMES = {
    "pos_label": "positive",
    "labels": "classes",
    "target_names": "classes",
    "y_proba": "y_score",
    "y_prob": "y_score",
}
ELSEWHERE = {
    "groups": "to report each group, pass `slices={'site': groups}`; "
    "for cases that belong together, as in GroupKFold, pass `columns={'cluster': groups}`",
    "average": "name the average with the metric, as in `priority='weighted_f1'`; `f1` is the macro one",
}
ROUNDING = 0.1  # by which rounded probabilities may miss a sum of 1
BY_NAME = "as in `evaluate(y_true=y, y_pred=model.predict(X), priority='balanced')`"


def arrays_as_table(
    y_true: Any, y_pred: Any, y_score: Any, sample_weight: Any, settings: dict[str, Any], scratch: Path
) -> dict[str, Any]:
    """Save the arrays in `scratch`, and give the settings that read them back."""
    _check_arguments(y_true, y_pred, y_score, settings)
    table = _Table(by_position(y_true, "y_true"), settings)
    given = _by_model(y_pred, y_score)
    models = {
        model: {
            role: (name, table.sized(by_position(value, name), name)) for role, (name, value) in own.items()
        }
        for model, own in given.items()
    }
    for name, value in (array for own in given.values() for array in own.values()):
        check_positions(y_true, value, name)
    table.find_classes([own["y_pred"][1] for own in models.values() if "y_pred" in own])
    if isinstance(y_score, Mapping) and [key(x) for x in in_order(y_score)] == list(
        map(key, table.order.seen)
    ):
        fix = "for a score for each class, pass `pd.DataFrame(y_score)`; if they are models, rename them"
        raise ReportgenError("a dict holds several models, but the keys of y_score are the classes", fix=fix)
    shared = table.add_truth([frame for own in models.values() for _, frame in own.values()])
    outputs = {model: table.add_outputs(own) for model, own in models.items()}
    for role, value in (settings.get("columns") or {}).items():
        name = "sample_weight" if role == "weight" else role
        shared[role] = value if isinstance(value, str) else table.add(name, value)
    if sample_weight is not None:
        weights = flat(sample_weight, "sample_weight")
        is_mask = weights.dtype.kind == "b"
        shared["weight"] = table.add("sample_weight", weights.astype(float) if is_mask else weights)
    slices = table.add_slices(settings.get("slices"))
    # Whatever a slice is called, it must not be taken for a model's output.
    shared["ignore"] = table.sliced

    file = InputPath(scratch / "arrays", ARRAYS)
    save_frame(saved := pd.DataFrame(table.columns), file)
    settings = with_thresholds_as_read(settings, [saved]) | table.grades()
    predictions = {model: {"file": file, "columns": columns} for model, columns in outputs.items()}
    return settings | {"predictions": predictions, "columns": shared, "slices": slices}


def _check_arguments(y_true: Any, y_pred: Any, y_score: Any, settings: dict[str, Any]) -> None:
    for name in (name for name in settings if name not in Config.model_fields):
        near = ELSEWHERE.get(name) or did_you_mean(name, [*ROLES, "sample_weight"], "")
        if fix := f"here it is called `{OWN_NAMES[name]}`" if name in OWN_NAMES else near:
            raise ReportgenError(f"there is no argument `{name}`", fix=fix)
    if y_true is None or (y_pred is None and y_score is None):
        what = "`evaluate` needs a table of predictions, or y_true with y_pred or y_score"
        raise ReportgenError(what, fix=f"pass the arrays by name, {BY_NAME}")
    columns = settings.get("columns") or {}
    if "truth" in settings or not isinstance(columns, Mapping) or {*ROLES.values(), "scores"} & set(columns):
        what = "with arrays, the truth and the outputs are y_true, y_pred and y_score"
        raise ReportgenError(
            what, fix="remove `truth`, and keep `columns` for others, as in `columns={'cluster': groups}`"
        )


def _by_model(y_pred: Any, y_score: Any) -> dict[str, dict[str, tuple[str, Any]]]:
    """Give each model's arrays by role, each with the name that a message would call it."""
    given = {role: value for role, value in (("y_pred", y_pred), ("y_score", y_score)) if value is not None}
    if not any(isinstance(value, Mapping) for value in given.values()):
        return {ONLY_MODEL: {role: (role, value) for role, value in given.items()}}
    models: dict[str, dict[str, tuple[str, Any]]] = {}
    for role, by_name in given.items():
        if not (isinstance(by_name, Mapping) and by_name):
            raise ReportgenError(
                f"{role} names no model", fix=f"give a dict, as in `{role}={{'old': …, 'new': …}}`"
            )
        for model, value in by_name.items():
            models.setdefault(str(model), {})[role] = f"{role}[{np.asarray(model).tolist()!r}]", value
    return models


class _Table:
    """Gathers the columns. Its `add` methods return the settings that name them."""

    def __init__(self, truth: pd.DataFrame, settings: Mapping[str, Any]) -> None:
        self.truth, self.settings = truth, settings
        self.is_multilabel = str(settings.get("task")).strip().casefold() == "multilabel"
        self.columns: dict[str, pd.Series[Any]] = {}
        self.sliced: list[str] = []

    def sized(self, frame: pd.DataFrame, name: str) -> pd.DataFrame:
        if len(frame) != len(self.truth):
            what = f"{name} has {len(frame):,} {'entries' if frame.shape[1] == 1 else 'rows'}, "
            fix = "give one for each case, in the same order"
            fix += "\nif the cases are its columns, transpose it" * (frame.shape[1] == len(self.truth))
            raise ReportgenError(f"{what}but y_true has {len(self.truth):,}", fix=fix)
        return frame

    def add(self, name: str, value: Any) -> str:
        if name in self.columns:
            raise ReportgenError(f"two arrays are called {name!r}", fix="rename one")
        self.columns[name] = self.sized(flat(value, name).to_frame(), name).iloc[:, 0]
        return name

    def find_classes(self, answers: list[pd.DataFrame]) -> None:
        frames = [self.truth, *(() if self.settings.get("unlisted") else answers)]
        columns = [self._labels_in(frame) for frame in frames if not self._is_matrix(frame)]
        no_class = set(map(key, _listed(self.settings.get("abstain"))))
        seen = in_order(
            label for column in columns for label in distinct(column) if key(label) not in no_class
        )
        classes, kind = self.settings.get("classes"), self.truth.dtypes.iloc[0]
        listed, renamed = ([], classes) if isinstance(classes, Mapping) else (_listed(classes), {})
        categories = kind.categories.tolist() if isinstance(kind, pd.CategoricalDtype) else []
        self.order = ClassOrder(seen, listed, renamed, categories)

    def grades(self) -> dict[str, Any]:
        """An ordered categorical gives the order of the grades."""
        is_ordinal = str(self.settings.get("task")).strip().casefold() == "ordinal"
        is_ordered = is_ordinal and getattr(self.truth.dtypes.iloc[0], "ordered", False)
        if not is_ordered or self.settings.get("classes") is not None:
            return {}
        no_class = set(map(key, _listed(self.settings.get("abstain"))))
        return {"classes": [str(grade) for grade in self.order.categories if key(grade) not in no_class]}

    def add_truth(self, outputs: list[pd.DataFrame]) -> dict[str, Any]:
        if self._is_matrix(self.truth):
            # Its columns set the order of the other matrices. If they have no names, another's may.
            alike = [frame for frame in (self.truth, *outputs) if frame.shape[1] == self.truth.shape[1]]
            named = (frame for frame in alike if not self.order.listed and self.order.named(frame))
            self.order = replace(self.order, listed=self.order.of(next(named, self.truth), "y_true"))
        return {"truth": self._add_labels(self.truth, "y_true")}

    def add_outputs(self, arrays: Mapping[str, tuple[str, pd.DataFrame]]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for role, (name, frame) in arrays.items():
            if role == "y_pred":
                columns["predicted"] = self._add_labels(frame, name)
            elif frame.shape[1] == 1:
                columns |= self._add_one_score(frame, name)
            else:
                columns["scores"] = self._add_scores(frame, name)
        return columns

    def add_slices(self, slices: Any) -> list[Any]:
        """An array becomes a column. A name is passed on, and a pair stays a pair."""
        added: list[Any] = []
        for item in slices if isinstance(slices, list | tuple) else [] if slices is None else [slices]:
            if isinstance(item, pd.Series) and item.name is not None:
                item = item.to_frame()
            if isinstance(item, Mapping | pd.DataFrame):
                names = [self.add(str(name), value) for name, value in item.items()]
                self.sliced += names
                added += names
            elif isinstance(item, list | tuple):
                added.append(self.add_slices(item))
            elif isinstance(item, str) and item in self.columns:
                added.append(item)
            else:
                raise ReportgenError("a slice needs a name and an array", fix="pass `slices={'site': sites}`")
        return added

    def _is_matrix(self, frame: pd.DataFrame) -> bool:
        """In a multilabel task, rows of words are lists of labels that happen to be of one length."""
        return frame.shape[1] > 1 and not (self.is_multilabel and isinstance(frame.iat[0, 0], str))

    def _labels_in(self, frame: pd.DataFrame) -> "pd.Series[Any]":
        if frame.shape[1] > 1:
            return pd.Series(frame.to_numpy().tolist())
        column = frame.iloc[:, 0]
        return (
            column.map(lambda x: list(x) if isinstance(x, set | tuple) else x)
            if self.is_multilabel
            else column
        )

    def _add_labels(self, frame: pd.DataFrame, name: str) -> str:
        if not self._is_matrix(frame):
            self.columns[name] = self._labels_in(frame)
            return name
        if not self.is_multilabel:
            places = _hot_places(frame, name)
            return self.add(name, places.map(dict(enumerate(self.order.of(frame, name)))))
        # The label comes first, since the pattern takes the first * for it and a model's name may hold one.
        for place, label in enumerate(self.order.of(frame, name)):
            self.add(f"label {label} of {name}", frame.iloc[:, place])
        return f"label * of {name}"

    def _add_one_score(self, frame: pd.DataFrame, name: str) -> dict[str, Any]:
        if self.is_multilabel or isinstance(frame.iat[0, 0], NESTED):
            fix = "pass a 2-D array; if it is a list of batches, join them with `np.concatenate`"
            raise ReportgenError(f"{name} needs a row for each case, with a score for every class", fix=fix)
        kind = frame.dtypes.iloc[0].kind
        self.add(name, frame.astype(float) if kind == "b" else frame)
        # Told whose score it is, the reader does not weigh whether it is the confidence in y_pred.
        positives = _listed(self.settings.get("positive")) or conventional_positive(self.order.seen)
        own = [x for x in self.order.seen if isinstance(x, str) and x == frame.columns[0]]
        if own and len(self.order.seen) == 2 and not self.settings.get("direction"):
            positives = own  # a column such as `probabilities["ham"]` says whose it is
        is_class = len(positives) == 1 and key(positives[0]) in map(key, self.order.seen)
        return {"scores": {positives[0]: name}} if is_class and kind in "biuf" else {"score": name}

    def _add_scores(self, frame: pd.DataFrame, name: str) -> dict[Any, str]:
        labels = self.order.of(frame, name)
        if not self.is_multilabel:
            if not self.order.named(frame) and _are_separate_probabilities(frame):
                what = f"the columns of {name} are not named after classes, and do not sum to 1"
                raise ReportgenError(what, fix=f"{AS_MODELS}\nif each is for a class, give it that name")
            self.order.check(frame, name, labels, self.columns["y_true"])
        return {
            label: self.add(f"{name}[:, {place}]", frame.iloc[:, place]) for place, label in enumerate(labels)
        }


def _are_separate_probabilities(frame: pd.DataFrame) -> bool:
    """Tell whether named columns may each be a model's, as `lr` and `rf` are."""
    if not all(isinstance(name, str) and column.dtype.kind == "f" for name, column in frame.items()):
        return False
    scores = frame.dropna().to_numpy(float)
    return bool(((scores >= 0) & (scores <= 1)).all() and (abs(scores.sum(axis=1) - 1) > ROUNDING).any())


def _hot_places(frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """Give the place of the 1 in each row of a one-hot matrix; NaN where the row has a gap."""
    is_whole, ones = frame.notna().all(axis=1), frame.isin([1])
    if not (frame.isin([0, 1]) | frame.isna()).all(axis=None):
        fix = "give one label for each case" + ", or pass scores as y_score" * (name != "y_true")
        raise ReportgenError(f"{name} has the shape {frame.shape}, and holds more than 0 and 1", fix=fix)
    counts = ones.sum(axis=1)[is_whole]
    if len(odd := counts[counts != 1]):
        what = f"{name} is not one-hot: the row at position {odd.index[0]} marks {odd.iloc[0]} classes"
        fix = "if a case can have any number of labels, pass `task='multilabel'`"
        raise ReportgenError(what, fix=fix + f"\n{AS_MODELS}" * (name == "y_pred"))
    return pd.Series(ones.to_numpy().argmax(axis=1)).where(is_whole)


def _listed(value: Any) -> list[Any]:
    return [] if value is None else list(np.array(value, dtype=object).flat)
