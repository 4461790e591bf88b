"""The results in each cohort, and in each repeat of a cross-validation."""

from pydantic import Field

from reportgen.results.estimate import Estimates
from reportgen.results.models import ModelResult
from reportgen.results.provenance import CohortRole, Flow
from reportgen.results.record import Record


class CohortDetail(Record):
    flows: list[Flow]  # one for each sample
    sets_threshold: bool = False  # a rule chose the threshold on it


class CohortResult(Record):
    name: str
    role: CohortRole = Field(description="The rest of the file is about the validation cohorts alone.")
    models: list[ModelResult] = Field(description="In this cohort, at the same thresholds as in the others.")
    detail: CohortDetail


class Repeat(Record):
    name: str
    metrics: dict[str, Estimates] = Field(description="By model.")


class RepeatedValidation(Record):
    """The repeats of a cross-validation."""

    shown: str = Field(description="The repeat that counts and curves are from.")
    leaves_out_most: bool = Field(
        False, description="It is the one that leaves out the most cases, and not the nearest to the mean."
    )
    repeats: list[Repeat] = Field(description="The estimates in the rest of the file are means over these.")
