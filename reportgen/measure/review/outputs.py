"""The part of the review that needs no further columns."""

from collections.abc import Callable
from itertools import combinations
from typing import TypeVar

from reportgen.config import Config
from reportgen.measure.review.agreement import agreement
from reportgen.measure.review.class_codes import common_classes, has_misplaced_columns, relabelling
from reportgen.measure.review.label_cliff import label_cliff
from reportgen.measure.review.operating_points import matched_threshold
from reportgen.measure.review.other_threshold import other_threshold, unequal_pass
from reportgen.measure.review.self_fit import self_fit
from reportgen.measure.subject import Subject
from reportgen.results.passes import OutputReview

Found = TypeVar("Found")


def review_outputs(subjects: list[Subject], config: Config) -> OutputReview:
    baseline = next(subject for subject in subjects if subject.name == config.baseline_name)
    others = [subject for subject in subjects if subject is not baseline]
    agreements = [same for pair in combinations([baseline, *others], 2) if (same := agreement(*pair))]
    if baseline.view.task.has_label_sets:
        return OutputReview(agreements=agreements)
    rivals = [(subject, baseline) for subject in others]
    is_yardstick = config.report == "release" and bool(others)
    if not is_yardstick:  # the baseline is then only the first of the models, and may be the one ahead
        rivals += [(baseline, subject) for subject in others]
    return OutputReview(
        other_thresholds=_by_model(
            others if is_yardstick else subjects, lambda own: other_threshold(own, baseline, config)
        ),
        common_classes=_by_model(others, lambda own: common_classes(own, baseline)),
        relabellings=_by_model(subjects, lambda own: relabelling(own.view)),
        misplaced_columns=[own.name for own in subjects if has_misplaced_columns(own.view)],
        unequal_passes=_by_model(others, lambda own: unequal_pass(own, baseline, config)),
        self_fits=_by_model(subjects, lambda own: self_fit(own.view)),
        label_cliffs=_by_model(subjects, label_cliff),
        matched_thresholds=[found for pair in rivals if (found := matched_threshold(*pair))],
        agreements=agreements,
    )


def _by_model(subjects: list[Subject], measure: Callable[[Subject], Found | None]) -> dict[str, Found]:
    return {subject.name: found for subject in subjects if (found := measure(subject))}
