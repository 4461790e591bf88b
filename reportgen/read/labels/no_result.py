"""Labels that mean "no result", which must not pass for negatives."""

from collections.abc import Sequence

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.read.column_names import words
from reportgen.read.labels.cells import Labels
from reportgen.read.notes import config_line, some
from reportgen.read.tables.spelling import as_number, cleaned

PHRASES = """
    invalid indeterminate indeterminant equivocal inconclusive borderline grey_zone gray_zone unknown
    not_known uncertain unsure unclear undetermined not_determined unresolved no_call not_done not_tested
    untested not_performed not_run not_assessed not_available unavailable not_applicable not_recorded
    not_reported missing pending unlabeled unlabelled no_answer no_result fail failed failure error void
    cancelled canceled contaminated qns insufficient inadequate unsatisfactory uninterpretable
    not_interpretable unreadable ungradable ungradeable unevaluable not_evaluable non_evaluable nonevaluable
    non_diagnostic nondiagnostic not_gradable not_gradeable non_gradable not_sure undecided abstain abstained
    abstention no_prediction no_decision no_response cannot_tell cannot_determine
"""
NO_RESULT = frozenset(map(words, PHRASES.split()))
UNLABELLED = "unlabeled unlabelled no_label not_labeled not_labelled unannotated ignore"
NO_LABEL = frozenset(map(words, UNLABELLED.split()))
NEVER_A_CLASS = frozenset(["-100", "-99", "-999", "-9999"])
SELDOM_A_CLASS = frozenset(["-1", "-9", "99", "255", "999", "9999", "65535"])
FILLER = words("result test sample specimen run assay qc pcr repeat retest")


class NoResult(ReportgenError):
    """Either `abstain` or `classes`, set as given here, would settle it."""

    def __init__(
        self, what: str, at: Location | None, found: Sequence[str], names: Sequence[str], config: Config
    ) -> None:
        self.found, self.abstain = list(found), [*config.abstain, *found]
        classes = config.classes | {name: name for name in names if name not in config.classes.values()}
        self.classes = list(classes) if all(a == b for a, b in classes.items()) else classes
        self.otherwise = "as negative" if config.positive else "as a class"
        subject = "it is" if len(found) == 1 else "they are"
        fix = (
            f"if {subject} no result, and to be counted apart, write `{config_line('abstain', self.abstain)}`"
        )
        fix += f"\nif {subject} to count {self.otherwise}, write `{config_line('classes', self.classes)}`"
        super().__init__(what, at, fix)


def means_no_result(label: str) -> bool:
    """The whole label must say so: "payment failed" is a class like any other."""
    own = words(label.partition("(")[0])
    return own in NO_RESULT or own - FILLER in NO_RESULT


def refuse_no_label_codes(names: Sequence[str], labels: Labels, config: Config) -> None:
    """PyTorch's -100, scikit-learn's -1 and a mask's 255 mark the cases that have no label."""
    true, answers = labels.classes_in(labels.truths), labels.classes_in(labels.answers)
    known = (true & answers) | set(map(labels.name_of, labels.scored))
    known |= {labels.name_of(cleaned(label)) for label in config.positive}
    others = [name for name in names if name not in NEVER_A_CLASS | SELDOM_A_CLASS]

    def stands_apart(code: int) -> bool:
        numbers = [number for name in others if (number := as_number(name)) is not None]
        if len(others) < 2 or not numbers:
            return len(others) > 1
        return min(numbers) >= 0 if code < 0 else max(numbers) < code / 2

    def is_code(name: str) -> bool:
        if name in NEVER_A_CLASS:
            return not any(other.startswith("-") for other in others)
        if name in SELDOM_A_CLASS:
            return name not in known and stands_apart(int(name))
        return words(name) in NO_LABEL and name not in known and len(names) > 2

    if found := [
        name for name in names if name in true | answers and not labels.is_listed(name) and is_code(name)
    ]:
        what = f"{some(found)} usually {'marks' if len(found) == 1 else 'mark'} a case that has no label"
        raise _no_result(what, found, names, labels, config)


def refuse_as_negatives(
    negatives: Sequence[str], names: Sequence[str], labels: Labels, config: Config
) -> None:
    if len(negatives) < 2:
        return
    present = labels.classes_in(labels.cells)
    if found := [x for x in negatives if x in present and means_no_result(x) and not labels.is_listed(x)]:
        verb = "reads" if len(found) == 1 else "read"
        what = f"{some(found)} {verb} as no result, but would be counted as negative"
        raise _no_result(what, found, names, labels, config)


def _no_result(what: str, found: list[str], names: Sequence[str], labels: Labels, config: Config) -> NoResult:
    # Listing every class is clearest, unless they are many.
    return NoResult(
        what, labels.where(found[0], labels.cells), found, names if len(names) <= 8 else found, config
    )
