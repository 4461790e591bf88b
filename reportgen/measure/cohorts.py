"""Each cohort's own results, with every model deciding as it does in the validation cohorts."""

from dataclasses import replace

from reportgen.cases import Cases, Cohort, Dataset
from reportgen.measure.missing.coverage import with_coverage
from reportgen.measure.model import model_result
from reportgen.measure.subject import Subject, on_other_cases
from reportgen.results.design import CohortDetail, CohortResult
from reportgen.results.models import ModelResult


def cohort_results(subjects: list[Subject], dataset: Dataset) -> list[CohortResult]:
    return [
        CohortResult(
            name=name,
            role=cohort.role,
            models=[_result(subject, cohort) for subject in subjects],
            detail=CohortDetail(flows=cohort.dataset.provenance.flows, sets_threshold=cohort.sets_threshold),
        )
        for name, cohort in dataset.cohorts.items()
    ]


def _result(subject: Subject, cohort: Cohort) -> ModelResult:
    own = on_other_cases(subject, _unsliced(cohort.dataset.cases_of(subject.name)))
    return with_coverage(model_result(own), own)


def _unsliced(cases: Cases) -> Cases:
    return replace(cases, slices={}, left_out=cases.left_out and _unsliced(cases.left_out))
