"""A label that means "no result" never joins the negatives unasked."""

import pytest

from reportgen.read.labels.no_result import means_no_result
from tests.support.plain import excluded, rows_of

PCR = "truth,score\nPositive,0.9\nNegative,0.2\nInvalid,0.7\n"


def test_both_ways_out_are_shown_and_work(refusal, reading):
    abstain, classes = "abstain: [Invalid]", "classes: [Invalid, Negative, Positive]"
    message = refusal(PCR, "positive: Positive")
    assert all(part in message for part in (abstain, classes, "row 4"))
    dataset = reading(PCR, f"positive: Positive\n{abstain}")
    assert rows_of(dataset) == [("Negative", 0.2), ("Positive", 0.9)]
    assert excluded(dataset) == {"an indeterminate true label": 1}
    dataset = reading(PCR, f"positive: Positive\n{classes}")
    assert rows_of(dataset) == [("Positive", 0.9), ("not Positive", 0.2), ("not Positive", 0.7)]


def test_predictions_are_checked_too_and_the_fix_keeps_what_is_set(refusal):
    text = "truth,pred\na,a\nb,Equivocal\nc,skip\n"
    assert "abstain: [skip, Equivocal]" in refusal(text, "positive: a\nabstain: skip")


def test_the_only_negative_label_may_be_any_word(reading):
    assert (
        reading("truth,pred\npassed,failed\nfailed,failed\n", "positive: passed").task.classes[0] == "failed"
    )


@pytest.mark.parametrize("label", ["NOT DONE", "not_tested", "QC fail", "Invalid (repeat)", "No result"])
def test_no_result(label):
    assert means_no_result(label)


@pytest.mark.parametrize("label", ["Not detected", "payment_failed", "no", "heart failure", "test", "+"])
def test_a_result(label):
    assert not means_no_result(label)
