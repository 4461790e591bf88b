"""Scores that an instrument writes as words."""

import pytest

CT = "truth;Ct;note\n1;21,5;a\n1;33,25;b\n0;Undetermined;Undetermined\n0; undetermined;c\n"


@pytest.mark.parametrize("text", [CT, CT.replace(",", ".")])
def test_a_word_is_read_as_the_number_given_for_it(reading, text):
    dataset = reading(text, "columns: {score: Ct}\nread: {numbers: {Undetermined: 40.5}}\nslices: [note]")
    (cases,), (stand_in,) = dataset.samples, dataset.provenance.stand_ins
    assert sorted(cases.models["model"].scores.repeat(cases.count)) == [21.5, 33.25, 40.5, 40.5]
    assert (stand_in.column, stand_in.word, stand_in.rows) == ("Ct", "Undetermined", 2)
    assert "Undetermined" in cases.slices["note"].labels


def test_the_error_offers_a_number_before_abstain(refusal):
    message = refusal(CT, "columns: {score: Ct}")
    assert message.index("read: {numbers: {Undetermined: NUMBER}}") < message.index("abstain")


def test_the_line_offered_for_a_missing_result_works(reading, refusal):
    text, line = "truth,score\n1,QNS\n1,2.25\n0,0.1\n", "read: {numbers: {QNS: missing}}"
    assert line in refusal(text)
    assert "missing: drop" in refusal(text, line)
    (flow,) = reading(text, f"{line}\nmissing: drop").provenance.flows
    assert (flow.used, [(own.reason, own.cases) for own in flow.excluded]) == (2, [("no score", 1)])


def test_the_line_offered_for_a_reading_past_the_range_works(reading, refusal):
    text, line = "truth,score\n1,>3.5\n1,2.25\n0,0.1\n", 'read: {numbers: {">3.5": 3.5}}'
    assert line in refusal(text)
    assert reading(text, line).samples[0].models["model"].scores.max() == 3.5
