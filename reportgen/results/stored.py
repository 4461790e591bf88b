"""Opening a results.json that this or an earlier release wrote."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen.errors import Location, ReportgenError
from reportgen.metrics import Needs, metric_named
from reportgen.results.document import Results

NEWEST = Results.model_fields["schema_version"].default
SMALLEST_SCORED_GROUP = 5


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
    if _is_public_part(stored):
        what = "these results hold only the public keys, as the copy attached to a PDF does"
        fix = (
            "a report also needs the `detail` keys: give the results.json from the report's folder, "
            "or use `reportgen run` on the predictions"
        )
        raise ReportgenError(what, at, fix)
    try:
        return Results.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        what = f"these are not reportgen results, or they were edited: {fault['msg'].lower()}"
        fix = "give an unedited results.json; if a later reportgen wrote it, upgrade"
        raise ReportgenError(
            what, Location(str(path), within=".".join(map(str, fault["loc"]))), fix
        ) from None


def are_results(content: bytes) -> bool:
    """Say whether this is a whole results.json, with no key that reportgen does not write."""
    try:
        return "schema_version" in Results.model_validate_json(content).model_fields_set
    except ValidationError:
        return False


def _is_public_part(stored: Any) -> bool:
    required = {key for key, field in Results.model_fields.items() if field.is_required()}
    return isinstance(stored, dict) and required - stored.keys() == {"detail"}


def public_part(results: Results) -> Any:
    """results.json as plain values, without anything private."""
    return _without_detail(json.loads(results.to_json()), is_record=True)


def attached_copy(results: Results) -> bytes:
    """The public keys, less what gives a score away: one case's Brier score is its squared error."""
    public = public_part(results)
    for group in (group for model in public["models"] for group in model["slices"]):
        if group["n"] < SMALLEST_SCORED_GROUP:
            group["metrics"] = {
                name: estimate
                for name, estimate in group["metrics"].items()
                if metric_named(name).needs is not Needs.PROBABILITIES
            }
    return json.dumps(public, indent=1, ensure_ascii=False).encode() + b"\n"


def _without_detail(value: Any, is_record: bool) -> Any:
    if isinstance(value, list):
        return [_without_detail(item, is_record=True) for item in value]
    if not isinstance(value, dict):
        return value
    # The keys of these are users' labels, and a class may be called "detail".
    return {
        key: part
        if is_record and key in ("matrix", "provenance")
        else _without_detail(part, not is_record or key != "classes")
        for key, part in value.items()
        if not is_record or key != "detail"
    }
