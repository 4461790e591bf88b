"""What a nightly report says, in each state and each format."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from reportgen import ReportgenError, pipeline
from reportgen.cli.check import check_config
from reportgen.config import load_config
from reportgen.judge.statements.night import WeekCompared, WorseThisWeek
from reportgen.judge.statements.night_notes import PrevalenceShifted
from reportgen.render import render
from reportgen.render.document import Document
from reportgen.results.stored import load_results
from tests.render.test_documents import DEBRIS
from tests.support.logs import Site, alerts, day, flagged_only, lead, rows
from tests.support.studies import ROOT, evaluate, outcomes, text_of, visible_text

STATES = {
    "No alert is open": ([rows(4)], {}),
    "Alert: there are no rows for 2026-01-05 The latest night with data is 2026-01-04": ([], {}),
    "Not assessed: recall and ROC AUC cannot be checked on this night The night has no positive cases": (
        [rows(4, 0, 0)],
        {},
    ),
    "Not assessed: the night's labels": ([rows(4, 0, 0, 0, 0, pending=1)], {"priority": "overall"}),
    "Building the baseline: night 5 of 9": (
        [rows(4)],
        {"nightly": {"baseline_nights": 9}, "priority": "ranking"},
    ),
    "Alert: specificity has fallen": ([rows(4, 50, 0, 100, 50)], {"priority": "risk"}),
    "Requirement missed: recall is below the required 99.9%": ([rows(4)], {"require": {"recall": 0.999}}),
    "Recall looks low": ([rows(4, 35, 15)], {"priority": "confirmation"}),
    "ROC AUC is 0.990": ([rows(4)], {"probabilities": False, "priority": ["ppv", "npv"]}),
    "1 of 201 cases (0.5%) is left out": ([rows(4), f"x,{day(4)},A,1,\n"], {"missing": "drop"}),
    "2 of 202 cases (1.0%) are left out": (
        [rows(4), f"x,{day(4)},A,1,?\ny,{day(4)},A,0,?\n"],
        {"abstain": ["?"]},
    ),
}


@pytest.mark.parametrize("words", STATES, ids=lambda words: words[:30])
def test_each_state_has_its_own_clean_words(tmp_path, words):
    tonight, settings = STATES[words]
    site = Site(tmp_path, **settings)
    site.write("log", *map(rows, range(4)), *tonight)
    text = text_of(pipeline.evaluate(site.load(4))[1])
    assert words in text
    assert DEBRIS.findall(text) == []
    assert ("No threshold" in text) == ("probabilities" in settings)


@pytest.mark.parametrize(
    "lines", ["", rows(0, 0, 0, 0, 0, pending=3), rows(9)], ids=["empty", "pending", "later"]
)
def test_a_first_night_with_nothing_to_measure_gives_a_report(tmp_path, lines):
    site = Site(tmp_path, require={"recall": 0.9})
    site.write("log", lines)
    results = site.run(0, formats=["html", "md", "prometheus"])
    assert results.passes == ("case-0" in lines)
    assert DEBRIS.findall(text_of(results)) == []


@pytest.mark.parametrize("night", [5, 6, 7], ids=["assessed", "too few labels", "no rows"])
def test_the_trend_ends_at_the_week_of_the_table(tmp_path, night):
    site = Site(tmp_path).steady(4)
    site.write("after", rows(4, 40, 10), rows(5, 42, 8), flagged_only(6))
    nightly = site.run(night).detail.nightly
    last = nightly.trend[0].points[-1]
    assert (last.date, last.week, nightly.windows[7].metrics["recall"].value) == (day(night), 0.82, 0.82)
    assert last.night == (0.84 if night == 5 else None)


def test_a_low_week_shows_why_it_is_no_alert_and_the_index_tells_it_apart(tmp_path):
    site = Site(tmp_path).steady(5)
    site.write("low", rows(5, 35, 15), rows(6, 35, 15))
    site.run(4)
    site.configure(release={"version": "v2"})
    site.run(5)
    text = text_of(site.run(6))
    assert "against 90.0% in the baseline. Recall looks low." in site.rendered.summary
    trigger = site.run(6).detail.nightly.watches[0].trigger
    assert f"Recall 90.0% 70.0% {trigger:.1%} ? Looks low; no alert" in text
    index = visible_text((site.out / "index.html").read_text())
    assert f"{day(6)} ? No alert, but recall" in index
    assert f"70.0% 70.0% 90.0% From the night of {day(5)} on, the config names “model v2”" in index
    assert index.count("the config names") == 1
    assert f"{day(4)} ✓ No alert" in index


@pytest.mark.parametrize(
    ("hits", "kind", "is_doubted", "tone"),
    [
        (900, WeekCompared, False, "met"),
        (885, WeekCompared, True, "met"),
        (870, WorseThisWeek, True, "inconclusive"),
    ],
)
def test_the_headline_is_true_of_the_average_under_it(tmp_path, hits, kind, is_doubted, tone):
    """Each class falls a little, so that no check looks low."""
    site = Site(tmp_path, priority="balanced", nightly={"baseline_nights": 2})
    lines = (
        f"{day(night)},{truth},{truth}\n" * right + f"{day(night)},{truth},{wrong}\n" * (1000 - right)
        for night, right in enumerate([900, 900, hits])
        for truth, wrong in zip("abcde", "bcdea", strict=True)
    )
    site.write("log", *lines, header="time,truth,predicted\n")
    results = site.run(2)
    assert (results.passes, lead(results)) == (True, kind("f1" if kind is WeekCompared else "recall"))
    assert results.detail.nightly.has_worse_figure == is_doubted
    assert site.rendered.summary.startswith("No alert is open") == (kind is WeekCompared)
    figure = (
        f"macro F1 is {hits / 1000:.3f}" if kind is WeekCompared else f"macro recall is {hits / 1000:.1%}"
    )
    assert figure in site.rendered.summary
    assert f'class="verdict {tone}"' in (site.out / "index.html").read_text()


def test_check_counts_only_nights_with_rows(tmp_path, capsys):
    check_config(Site(tmp_path).steady(3).config, [f"nightly.date={day(40)}"])
    printed = capsys.readouterr().out
    assert (
        f"report on: 3, from {day(0)} to {day(2)}\n  the night to report on, {day(40)}, has no rows"
        in printed
    )


def test_by_default_a_feed_that_has_stopped_cannot_pass(tmp_path):
    site = Site(tmp_path).steady(2)
    earliest = datetime.now(UTC).date() - timedelta(1)
    results = pipeline.evaluate(load_config(site.config))[1]
    assert (results.alerts[-1].date - earliest).days in (0, 1)
    assert not results.passes
    assert pipeline.evaluate(site.load("latest"))[1].nights[-1].date == day(1)


def test_the_example_tells_the_shift_from_the_drop(tmp_path):
    def run(*settings, formats=()):
        config = load_config(
            ROOT / "configs/nightly.yaml", [f"nightly.history={tmp_path}/h.sqlite", *settings]
        )
        return pipeline.run(config, tmp_path / "out", formats)

    shifted, _ = run("nightly.date=2026-02-22")
    assert (shifted.alerts, shifted.passes) == ([], True)
    assert isinstance(lead(shifted), PrevalenceShifted)
    dropped, first = run(formats=["html", "md"])
    assert (len(dropped.nights), dropped.passes) == (60, False)
    assert lead(dropped).place.group.value == "C"
    assert "> ## Alert: recall and ROC AUC have fallen" in first.files["report.md"].decode()

    again = pipeline.save(
        load_results(tmp_path / "out/results.json"), tmp_path / "again", ["html", "md"], None
    )
    assert again.summary == first.summary
    assert all(first.files[name] == content for name, content in again.files.items())


def test_users_text_and_templates(tmp_path):
    nasty = '<script>x</script> "{{7*7}}" \\ $a$'
    site = Site(tmp_path, title=nasty, wording={"case": nasty}).steady(4)
    site.write("bad", rows(4, 5, 45))
    results = site.run(4, formats=["prometheus"])
    own = tmp_path / "own"
    own.mkdir()
    blocks = ("heading", "verdict", "priorities", "why", "opening", "methods")
    marks = "".join(
        f"{{% block {name} %}}{{{{ super() }}}}<p>own-{name}</p>{{% endblock %}}" for name in blocks
    )
    (own / "report.html").write_text("{% extends builtin %}" + marks)
    report = Document(results, own).page()
    assert all(f"own-{name}" in report for name in blocks)
    for page in (report, (site.out / "index.html").read_text()):
        assert "<script>" not in page
        assert nasty in visible_text(page)

    families = text_string_to_metric_families((site.out / "metrics.prom").read_text())
    samples = [sample for family in families for sample in family.samples]
    assert {(sample.labels["report"], sample.timestamp) for sample in samples} == {(nasty, None)}
    assert len({(sample.name, *sample.labels.items()) for sample in samples}) == len(samples)
    lit = {s.labels["metric"]: s.value for s in samples if s.name == "reportgen_alert"}
    assert lit == {"rows": 0, "recall": 1, "specificity": 0, "roc_auc": 0, "flag_rate": 0, "answer_rate": 0}
    assert alerts(results) == [4]


def test_other_reports_have_no_nights_and_can_be_scraped(tmp_path):
    files = render(evaluate(tmp_path, outcomes(80, 40, 20, 360)), ["prometheus"]).files
    stored = json.loads(files["results.json"])
    assert (stored["nights"], stored["alerts"]) == ([], [])
    families = text_string_to_metric_families(files["metrics.prom"].decode())
    samples = [
        sample for family in families if family.name == "reportgen_metric" for sample in family.samples
    ]
    assert [sample.value for sample in samples if sample.labels["metric"] == "recall"] == [0.8]


@pytest.mark.parametrize("name", ["cases", "junit", "model-card"])
def test_a_format_that_cannot_make_sense_is_refused_by_name(tmp_path, name):
    with pytest.raises(ReportgenError, match=f"no format '{name}'"):
        Site(tmp_path).run(0, formats=[name])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("nightly.date=03/04/2026", "is not a date"),
        ("nightly.timezone=Europe/Pariss", "did you mean 'Europe/Paris'"),
        ("nightly.margin=2", "not a share"),
        ("threshold={recall: 0.9}", "fixed threshold"),
        ("columns.cluster=site", "takes no `cluster`"),
        ("nightly.notify_env=slack://secret/token", "name of an environment variable"),
    ],
)
def test_settings_that_a_nightly_report_refuses(tmp_path, setting, message):
    with pytest.raises(ReportgenError, match=message) as refusal:
        Site(tmp_path).load(0, setting)
    assert "secret" not in str(refusal.value)
