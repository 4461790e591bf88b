"""The cohorts of a study, or the repeats of a cross-validation, each as a dataset of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reportgen.cases import Cases, Cohort, Dataset
from reportgen.config import Config, ThresholdRule
from reportgen.read.review import review_data
from reportgen.read.rows.cohorts import (
    divided,
    in_cohorts,
    refuse_shared_between_cohorts,
    refuse_uneven_repeats,
    roles_of,
    with_cohorts_as_slices,
)
from reportgen.read.rows.collect import Rows, clusters_spanning_folds, collect
from reportgen.results.provenance import CohortRole


@dataclass(frozen=True)
class Divisions:
    """Each list of rows has an entry for each test sample."""

    judged: list[Rows]  # the validation cohorts, or the first repeat; or else everything
    cohorts: dict[str, list[Rows]] = field(default_factory=dict)  # in the order of the study
    roles: dict[str, CohortRole] = field(default_factory=dict)
    repeats: dict[str, list[Rows]] = field(default_factory=dict)

    @property
    def for_tuning(self) -> list[str]:
        """Name the cohorts on which a rule chooses the threshold."""
        by_role = (
            [name for name in self.roles if self.roles[name] == role] for role in ("tuning", "development")
        )
        return next(filter(None, by_role), [])


def divide(tests: list[Rows], config: Config) -> Divisions:
    if repeats := divided(tests, "repeat", config):
        for rows in tests:
            refuse_uneven_repeats(rows, config)
        return Divisions(next(iter(repeats.values())), repeats=repeats)
    if not (cohorts := divided(tests, "cohort", config)):
        return Divisions(tests)
    roles = roles_of(list(cohorts), config)
    for rows in tests:
        refuse_shared_between_cohorts(rows, roles, config)
    names = [name for name, role in roles.items() if role == "validation"]
    judged = [in_cohorts(rows, names, config) for rows in tests]
    if len(names) > 1:
        judged = [with_cohorts_as_slices(rows, config) for rows in judged]
    return Divisions(judged, {name: cohorts[name] for name in roles}, roles)


def tuned_on_cohorts(tests: Sequence[Rows], divisions: Divisions, config: Config) -> dict[str, Cases]:
    """Give the cases on which to choose the threshold, for each model whose rule names no file."""
    found: dict[str, Cases] = {}
    for rows in tests if divisions.for_tuning else ():
        rules = {name: config.models[name].threshold for name in rows.sample.models}
        if models := [
            name
            for name, rule in rules.items()
            # A capacity needs no outcomes, and is for the cases that are judged.
            if isinstance(rule, ThresholdRule) and not rule.tune_on and rule.flag is None
        ]:
            found |= dict.fromkeys(
                models, collect(in_cohorts(rows, divisions.for_tuning, config), keep_ids=False)
            )
    return found


def with_divisions(dataset: Dataset, divisions: Divisions, config: Config, keep_ids: bool) -> Dataset:
    def part(samples: list[Rows], keep_ids: bool = False) -> Dataset:
        own = {"flows": [rows.flow for rows in samples], "binnings": [], "paired_on_grid": False}
        own_provenance = dataset.provenance.model_copy(
            update=own | {"clusters_spanning_folds": max(map(clusters_spanning_folds, samples))}
        )
        cases = tuple(collect(rows, keep_ids) for rows in samples)
        return replace(dataset, samples=cases, provenance=own_provenance, reviews=())

    def reviewed(samples: list[Rows]) -> Dataset:
        own = part(samples, keep_ids)
        return replace(
            own, reviews=tuple(review_data(*each, config) for each in zip(samples, own.samples, strict=True))
        )

    tunes = any(config.models[name].tune_on is None for name in dataset.tuning)
    cohorts = {
        name: Cohort(divisions.roles[name], part(samples), tunes and name in divisions.for_tuning)
        for name, samples in divisions.cohorts.items()
    }
    repeats = {name: reviewed(samples) for name, samples in divisions.repeats.items()}
    return replace(dataset, cohorts=cohorts, repeats=repeats)
