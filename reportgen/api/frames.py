"""DataFrames as inputs. They go through the same reader as files, so the same rules and checks apply."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from reportgen.api.indexes import check_indexes
from reportgen.config import InputPath
from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import Fit, id_fit

INDEX_AS_ID = "id"


def with_frames_saved(settings: dict[str, Any], scratch: Path) -> dict[str, Any]:
    """The settings, with each DataFrame replaced by a file in `scratch`."""
    tested = {id(frame): frame for frame in _frames_in(map(settings.get, ("predictions", "truth")))}
    by_index = _pairs_by_index(list(tested.values()), settings)
    saved: dict[int, InputPath] = {}

    def replaced(value: Any, name: str) -> Any:
        if isinstance(value, pd.DataFrame):
            if id(value) not in saved:
                folder = scratch / str(len(saved))
                saved[id(value)] = InputPath(folder, "DataFrame " + re.sub(r"[^\w.-]", "_", name)[:50])
                save_frame(value, saved[id(value)], with_index=by_index and id(value) in tested)
            return saved[id(value)]
        if isinstance(value, pd.Series):
            fix = "give a DataFrame or a list; or pass Series as `y_true`, `y_pred` and `y_score`"
            raise ReportgenError(f"`{name}` cannot be a Series", fix=fix)
        if isinstance(value, Mapping):
            return {key: replaced(part, name if key == "file" else str(key)) for key, part in value.items()}
        if isinstance(value, np.ndarray | np.generic | pd.Index):
            return value.tolist()
        return [replaced(part, name) for part in value] if isinstance(value, list | tuple | range) else value

    as_read = with_thresholds_as_read(settings, list(tested.values()))
    with_files = {key: replaced(value, key) for key, value in as_read.items()}
    if by_index and "match" not in settings:
        models = [(saved[id(frame)].written, frame) for frame in _frames_in([settings.get("predictions")])]
        truths = ((saved[id(frame)].written, frame) for frame in _frames_in([settings.get("truth")]))
        check_indexes(models, next(truths, None))
    return with_files


def with_thresholds_as_read(settings: dict[str, Any], frames: list[pd.DataFrame]) -> dict[str, Any]:
    """A float32 is read as its shortest decimal, so a threshold that equals such a score must be too."""
    columns = [column for frame in frames for _, column in frame.items() if column.dtype.type is np.float32]

    def as_read(value: Any, keys: tuple[Any, ...]) -> Any:
        if isinstance(value, Mapping):
            return {key: as_read(part, (*keys, key)) for key, part in value.items()}
        if not isinstance(value, float | np.floating):
            return value
        is_threshold = keys[-1] == "threshold" or keys[-2:-1] in (("cutoffs",), ("by_class",))
        is_score = is_threshold and any((column == np.float32(value)).any() for column in columns)
        return float(str(np.float32(value))) if is_score else value

    return dict(as_read(settings, ()))


def _frames_in(values: Any) -> Iterator[pd.DataFrame]:
    for value in values:
        if isinstance(value, pd.DataFrame):
            yield value
        elif isinstance(value, Mapping):
            yield from _frames_in(value.values())


def _pairs_by_index(frames: list[pd.DataFrame], settings: dict[str, Any]) -> bool:
    """Frames with no id column pair as they do everywhere in pandas: by their index."""
    columns = settings.get("columns")
    if (
        len(frames) < 2
        or settings.get("match", "id") != "id"
        or (isinstance(columns, Mapping) and "id" in columns)
    ):
        return False
    return not any(
        id_fit(str(name)) > Fit.NONE for frame in frames for name in (*frame.columns, *frame.index.names)
    )


def save_frame(frame: pd.DataFrame, file: InputPath, with_index: bool = False) -> None:
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns
    ]
    columns = {name: frame.iloc[:, place] for place, name in enumerate(names)}
    if len({name.casefold() for name in columns}) < len(names):
        folded = [name.casefold() for name in names]
        what = f"two columns are called {next(n for n in names if folded.count(n.casefold()) > 1)!r}"
        raise ReportgenError(what, Location(file.written), "rename or drop one")
    for level, name in enumerate(frame.index.names):
        if name is None and level < frame.index.nlevels - 1:  # the keys of `pd.concat` may be models
            name = f"level_{level}"
        if name is not None and str(name).casefold() not in map(str.casefold, columns):
            columns[str(name)] = frame.index.get_level_values(level).to_series()
    if with_index:
        columns[INDEX_AS_ID] = frame.index.to_flat_index().to_series()
    if frame.empty:
        raise ReportgenError("the DataFrame is empty", Location(file.written), "check the step that made it")
    plain = pd.DataFrame({name: _plain(column).reset_index(drop=True) for name, column in columns.items()})
    file.folder.mkdir()
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as database:
        database.execute("SET enable_progress_bar = false")
        database.from_df(plain).write_parquet(str(file.path))


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers stay numbers; the rest becomes text, so that no type is guessed from a sample of rows."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column.astype(str).mask(column.isna()) if column.dtype == np.float16 else column
    texts = [None if gap else _text(value) for value, gap in zip(column.array, column.isna(), strict=True)]
    return pd.Series(texts, dtype="string[python]")


def _text(value: Any) -> str:
    return str(value.tolist() if isinstance(value, np.ndarray) else value)
