"""Rotating the logs neither loses a counted case nor counts one twice."""

import gzip

import pytest

from tests.nightly.test_label_times import as_released, at, label, labels, score
from tests.support.logs import Site, day, rows, sizes


def lines(first, last, has_ids=True, truth=True):
    def line(n):
        case = f"c{n}," * has_ids
        return f"{case}{day(0)} {n // 60:02}:{n % 60:02},{n % 2 if truth else ''},{0.2 + n % 7 / 10:.1f}\n"

    return "id," * has_ids + "time,truth,score\n" + "".join(map(line, range(first, last)))


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("added", [300, 400])
def test_other_cases_do_not_replace_those_rotated_away(tmp_path, has_ids, added):
    site = Site(tmp_path)
    log = site.logs / "log.csv"
    log.write_text(lines(0, 300, has_ids))
    before = site.run(0).models[0].counts
    log.write_text(lines(300, 300 + added, has_ids))
    assert site.run(0).models[0].counts == before
    assert f"the logs have lost part of {day(0)}" in site.rendered.summary
    (site.logs / "log.csv.1.gz").write_bytes(gzip.compress(lines(0, 300, has_ids).encode()))
    assert sizes(site.run(0)) == [300 + added]
    assert "warning" not in site.rendered.summary


@pytest.mark.parametrize("is_older", [False, True])
def test_the_command_keeps_a_night_that_lost_one_small_file(tmp_path, is_older):
    site = Site(tmp_path)
    site.write("a", rows(0, 1, 0, 0, 0, tag="a"))
    site.write("b", rows(0, 900, 100, 100, 900))
    site.run(0)
    if is_older:
        as_released(site)
    (site.logs / "a.csv").unlink()
    site.write("c", rows(0, tag="c"))
    printed, errors = site.start(0, formats="md").communicate(timeout=120)
    assert "the logs have lost part of" in printed, errors
    assert "Some that were counted are not among them" in " ".join(
        (site.out / "report.md").read_text().split()
    )
    assert sizes(site.run(0)) == [2001]


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("is_older", [False, True])
def test_each_step_of_copying_truncating_and_packing_counts_every_case_once(tmp_path, has_ids, is_older):
    site = Site(tmp_path)
    log, copy = site.logs / "log.csv", site.logs / "log.csv.1"
    log.write_text(lines(0, 50, has_ids))
    site.run(0)
    if is_older:
        as_released(site)
    copy.write_text(lines(0, 60, has_ids))
    log.write_text(lines(0, 61, has_ids))
    assert sizes(site.run(0)) == [61]
    copy.write_text(lines(0, 61, has_ids))
    log.write_text(lines(61, 90, has_ids))
    assert sizes(site.run(0)) == [90]
    (site.logs / "log.csv.1.gz").write_bytes(gzip.compress(copy.read_bytes()))
    assert sizes(site.run(0)) == [90]
    copy.unlink()
    log.write_text(lines(61, 99, has_ids))
    assert sizes(site.run(0)) == [99]
    assert "warning" not in site.rendered.summary


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_log_may_be_labelled_reordered_and_added_to_at_once(tmp_path, has_ids):
    site = Site(tmp_path)
    (site.logs / "log.csv").write_text(lines(0, 200, has_ids, truth=False))
    site.run(0)
    header, *body = lines(0, 300, has_ids).replace("0.5\n", "0.50\n").splitlines(keepends=True)
    site.write("log", *reversed(body), header=header)
    assert sizes(site.run(0)) == [300]


def test_other_labels_do_not_replace_those_rotated_away(tmp_path):
    site = Site(tmp_path, truth="truth.csv")
    score(site, 0)
    given = labels(at(0)).splitlines(keepends=True)
    label(site, *given[:6])
    site.run(0)
    label(site, *given[6:])
    assert sizes(site.run(0)) == [6]
    assert "labels that were counted" in site.rendered.summary
    label(site, *given)
    assert sizes(site.run(0)) == [20]
