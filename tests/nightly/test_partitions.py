"""Logs in folders such as site=north, and logs that hold more than the rows that are judged."""

import gzip

import pytest

from tests.support.logs import HEADER, Site, day, rows, sizes

CASES = [(1, 0.9)] * 45 + [(1, 0.4)] * 5 + [(0, 0.7)] * 15 + [(0, 0.1)] * 135


def write(site, partition, text):
    (site.logs / partition).mkdir(exist_ok=True)
    (site.logs / partition / "p.csv").write_text(text)


def timed(cases):
    return "time,truth,score\n" + "".join(
        f"{day(0)} 12:{n % 60:02},{t},{s}\n" for n, (t, s) in enumerate(cases)
    )


@pytest.mark.parametrize("second", [200, 120], ids=["equal", "the start of the other"])
@pytest.mark.parametrize("run_between", [False, True])
def test_like_logs_of_two_sites_both_count(tmp_path, second, run_between):
    site = Site(tmp_path)
    write(site, "site=north", timed(CASES))
    if run_between:
        site.run(0)
    write(site, "site=south", timed(CASES[:second]))
    assert sizes(site.run(0)) == sizes(site.run(0)) == [200 + second]


def test_equal_logs_of_two_dates_are_two_nights(tmp_path):
    site = Site(tmp_path)
    for night in range(3):
        write(site, f"time={day(night)}", "truth,score\n" + "".join(f"{t},{s}\n" for t, s in CASES))
        assert sizes(site.run(night)) == [200] * (night + 1)


def test_a_copy_within_a_partition_counts_once(tmp_path):
    site = Site(tmp_path)
    write(site, "site=north", timed(CASES))
    (site.logs / "site=north/p.csv.1").write_text(timed(CASES))
    (site.logs / "site=north/p.csv.2.gz").write_bytes(gzip.compress(timed(CASES).encode()))
    assert sizes(site.run(0)) == [200]


def test_where_keeps_one_partition_of_equal_logs(tmp_path):
    site = Site(tmp_path, where={"site": "south"})
    for name in ("north", "south"):
        write(site, f"site={name}", timed(CASES))
    assert sizes(site.run(0)) == [200]


def test_a_log_that_where_empties_does_not_stop_the_run(tmp_path):
    site = Site(tmp_path, where={"site": "A"})
    site.write("0", rows(0), rows(0, site="B"), header=HEADER)
    assert sizes(site.run(0)) == [200]
    site.write("1b", rows(1, site="B"))
    site.run(1)
    site.write("1a", rows(1))
    assert sizes(site.run(1)) == [200, 200]
