"""Anything that scikit-learn takes for an array, as a DataFrame whose rows are numbered by position."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

from reportgen.errors import ReportgenError

NESTED = (list, tuple, np.ndarray)


def by_position(value: Any, name: str) -> pd.DataFrame:
    """A flat array gives one column. Columns that came without names are numbered."""
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray) and value.dtype != object:
        own_name = getattr(value, "name", None)
        value = pd.DataFrame({own_name if isinstance(own_name, str) else 0: value})
    frame = value if isinstance(value, pd.DataFrame) else _from_array(value, name)
    if frame.empty:
        raise ReportgenError(f"{name} is empty", fix="check the step that made it")
    return frame.reset_index(drop=True).infer_objects()


def flat(value: Any, name: str) -> "pd.Series[Any]":
    frame = by_position(value, name)
    if frame.shape[1] > 1:
        raise ReportgenError(f"{name} has the shape {frame.shape}", fix="give one value for each case")
    return frame.iloc[:, 0]


def _from_array(value: Any, name: str) -> pd.DataFrame:
    array = _as_array(value, name)
    if array.ndim == 3 and isinstance(value, list) and array.shape[2] == 2:
        array = array[:, :, 1].T  # a multi-output `predict_proba` lists an (n, 2) array for each label
    if array.ndim == 0 or isinstance(value, Mapping):
        fix = "give a list, an array or a Series, with one entry for each case"
        raise ReportgenError(f"{name} has the type {type(value).__name__}, which is no array", fix=fix)
    if array.ndim > 2:
        fix = "give one entry for each case, or one row for each case and one column for each class"
        raise ReportgenError(f"{name} has the shape {array.shape}", fix=fix)
    return pd.DataFrame(array, columns=getattr(value, "columns", None))  # as another library's frame has


def _as_array(value: Any, name: str) -> Any:
    try:
        if scipy.sparse.issparse(value):
            return value.toarray()
        # Without `object`, NumPy would turn a NaN among strings into the string "nan".
        array = np.asarray(value, dtype=object) if isinstance(value, list | tuple) else np.asanyarray(value)
        is_column_of_rows = (
            array.dtype == object and array.ndim == 1 and any(isinstance(x, NESTED) for x in array[:1])
        )
        return np.asarray(array.tolist(), dtype=object) if is_column_of_rows else array
    except (TypeError, ValueError, RuntimeError) as error:  # such as a tensor that is on a GPU
        raise ReportgenError(f"{name} cannot be made an array: {error}") from None
