"""Labels that come late, in part or not at all, and nights that never came."""

from datetime import timedelta

from tests.nightly.logs import Site, day, rows
from tests.report.helpers import text_of


def unlabelled(night):
    return rows(night, 0, 0, 0, 0, pending=200)


def test_a_night_some_days_back_can_be_named(tmp_path):
    settings = Site(tmp_path).load("3 days ago").nightly
    assert settings.night() == settings.today() - timedelta(3)


def test_an_unlabelled_night_says_that_requirements_were_not_judged(tmp_path):
    site = Site(tmp_path, require={"recall": 0.999}).steady(6)
    site.write("late", unlabelled(6))
    assert "Requirements are judged only on the night reported" in text_of(site.run(6))


def test_a_stalled_feed_of_labels_takes_the_headline(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("late", *map(unlabelled, range(6, 13)))
    assert "the night's labels have not arrived" in text_of(site.run(11))
    assert f"Not assessed: no night since {day(5)} has labels" in text_of(site.run(12))


def test_an_alert_on_a_partly_labelled_week_says_so(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("flagged-first", rows(6, 45, 0, 15, 0, pending=140))
    text = text_of(site.run(6))
    assert "Alert: specificity" in text
    assert "The week is only partly labelled" in text


def test_a_night_that_was_skipped_is_named_by_the_next_report(tmp_path):
    site = Site(tmp_path).steady(6)
    site.write("after", rows(7))
    assert f"There are no rows for {day(6)}" in text_of(site.run(7))
