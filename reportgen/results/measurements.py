"""What measuring produces and judging consumes."""

from dataclasses import dataclass, field

from reportgen.results.comparisons import Pair
from reportgen.results.design import CohortResult, RepeatedValidation
from reportgen.results.exclusions import LeftOut
from reportgen.results.groups import Grouped
from reportgen.results.models import ModelResult
from reportgen.results.passes import OutputReview
from reportgen.results.provenance import Provenance
from reportgen.results.repeats import Repeats
from reportgen.results.search import Search
from reportgen.results.subgroups import Heterogeneity
from reportgen.tasks import Task


@dataclass(frozen=True)
class Measurements:
    task: Task
    models: list[ModelResult]  # in the config's order
    pairs: list[Pair]  # every two models once; the config's baseline is always the baseline of its pairs
    provenance: Provenance
    left_out: dict[str, LeftOut] = field(default_factory=dict)  # by model, where it lost any case
    grouped: dict[tuple[str, int], Grouped] = field(default_factory=dict)  # by model and requirement
    heterogeneity: list[Heterogeneity] = field(default_factory=list)
    search: Search = field(default_factory=Search)
    plain_search: Search | None = None  # without the clusters that the review only suspects
    repeats: list[Repeats] = field(default_factory=list)  # of each sample that has any
    cohorts: list[CohortResult] = field(default_factory=list)
    repeated: RepeatedValidation | None = None
    outputs: OutputReview = field(default_factory=OutputReview)  # empty in a nightly report
    # The models and pairs again, on each reading that allows for selectively missing labels.
    reweighted: list["Measurements"] = field(default_factory=list)
