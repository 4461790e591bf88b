"""Opening a results.json that this or an earlier release wrote."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen.errors import Location, ReportgenError
from reportgen.results.document import Results

NEWEST = Results.model_fields["schema_version"].default


def load_results(path: Path) -> Results:
    at = Location(str(path))
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise ReportgenError(f"cannot read the results: {error.strerror}", at, "check the path") from None
    except (ValueError, RecursionError):
        fix = "give the results.json that `reportgen run` wrote"
        raise ReportgenError("the file is not JSON, or is cut short", at, fix) from None
    version = stored.get("schema_version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > NEWEST:
        what = f"the results have format version {version}, and this reportgen reads up to {NEWEST}"
        raise ReportgenError(what, at, "upgrade reportgen")
    try:
        return Results.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        what = f"these are not reportgen results, or they were edited: {fault['msg'].lower()}"
        fix = "give an unedited results.json; if a later reportgen wrote it, upgrade"
        raise ReportgenError(
            what, Location(str(path), within=".".join(map(str, fault["loc"]))), fix
        ) from None


def public_part(results: Results) -> Any:
    """results.json as plain values, without anything private."""
    return _without_detail(json.loads(results.to_json()), is_record=True)


def _without_detail(value: Any, is_record: bool) -> Any:
    if isinstance(value, list):
        return [_without_detail(item, is_record=True) for item in value]
    if not isinstance(value, dict):
        return value
    # The keys of these are users' labels, and a class may be called "detail".
    return {
        key: part
        if is_record and key == "matrix"
        else _without_detail(part, not is_record or key != "classes")
        for key, part in value.items()
        if not is_record or key != "detail"
    }
