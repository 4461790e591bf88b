"""The HTML report in a real Chromium."""

import os
import shutil
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.render.document import Document
from reportgen.render.icon_array import IconArray
from reportgen.render.model_view import ModelView
from tests.support.logs import Site, rows
from tests.support.studies import ROOT, evaluate

pytestmark = pytest.mark.slow

NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
METRICS = ["f2", "mcc", "kappa", "npv", "lr_positive", "cost", "net_benefit", "balanced_accuracy", "youden"]
UNBROKEN = "gradientboost" * 4 + "ensemble"
EVERY_STOP = """() => {
  const slider = document.querySelector("[name=threshold]");
  const text = (key) => document.querySelector(`#explorer [data-${key}]`).textContent.split(" ")[0];
  return Array.from({ length: +slider.max + 1 }, (_, stop) => {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    return ["text=threshold", "count=fn", "count=fp"].map(text);
  });
}"""


@pytest.fixture(scope="module")
def browser():
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    assert program, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_NETWORK)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a page, and fails the test if it logs an error or asks for anything."""
    trouble, pages = [], []

    def opened(html, **options):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on(
            "request",
            lambda request: request.url.startswith(("data:", file.as_uri())) or trouble.append(request.url),
        )
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == []


def scored(sign=1):
    rng = np.random.default_rng(3)
    risk = 1 / (1 + np.exp(-rng.normal(-1, 2, 900)))
    return {"truth": (rng.random(900) < risk).astype(int), "score": sign * risk}


def shown(page):
    explorer = page.locator("#explorer")
    counts = {
        cell: int(explorer.locator(f"[data-count={cell}]").inner_text().split()[0])
        for cell in ("tp", "fp", "fn", "tn")
    }
    metrics = {node.get_attribute("data-metric"): node.inner_text() for node in explorer.locator("dd").all()}
    return explorer.locator("[data-text=threshold]").inner_text().replace("−", "-"), counts, metrics


def agrees(text, estimate):
    if text in ("undefined", "infinite"):
        return estimate.value is None and estimate.infinite == (text == "infinite")
    number = text.rstrip("%").replace("−", "-")
    scale, decimals = 100 if text.endswith("%") else 1, len(number.partition(".")[2])
    return abs(float(number) - scale * estimate.value) <= 0.5001 * 10**-decimals


@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_each_stop_equals_a_run_at_that_threshold(open_report, tmp_path, sign, direction):
    settings = {
        "priority": METRICS,
        "direction": direction,
        "costs": {"false_negative": 5, "false_positive": 1},
    }
    page = open_report(Document(evaluate(tmp_path, scored(sign), threshold=sign * 0.3, **settings)).page())
    slider, prevalence = (page.locator(f"input[name={name}]") for name in ("threshold", "prevalence"))
    last, thresholds = int(slider.get_attribute("max")), []
    for stop, stated in ((0, None), (17, None), (last // 2, 0.02), (last - 9, 0.02), (last, 0.02)):
        slider.fill(str(stop))
        if stated:
            prevalence.fill("4")
            assert prevalence.get_attribute("aria-valuetext") == "2%"
        threshold, counts, metrics = shown(page)
        results = evaluate(tmp_path, scored(sign), threshold=threshold, prevalence=stated, **settings)
        (run,) = results.models
        assert counts == dict(run.counts)
        assert len(metrics) == len(METRICS) + 3
        assert [name for name, text in metrics.items() if not agrees(text, run.in_use[name])] == []
        thresholds.append(float(threshold))
        icons = [text.replace("<1", "0") for text in page.locator("#explorer [data-icons]").all_inner_texts()]
        expected = IconArray.of(ModelView(run, 0, results).rates, 1000)
        assert icons == [str(n) for n in astuple(expected)[1:]]
    assert thresholds == sorted(thresholds)


def test_the_keyboard_moves_the_slider_and_resets_it(open_report, tmp_path):
    results = evaluate(tmp_path, scored(), threshold=0.3)
    page = open_report(Document(results).page())
    reported = page.locator("[data-when=reported]")
    assert shown(page)[:2] == ("0.3", dict(results.models[0].counts))
    assert reported.is_visible()
    assert page.locator("#explorer circle.missed").count() == round(results.models[0].counts.fn / 0.9)

    page.locator("input[name=threshold]").focus()
    page.keyboard.press("ArrowRight")
    assert float(shown(page)[0]) > 0.3
    assert not reported.is_visible()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert shown(page)[0] == "0.3"


def test_without_script_and_in_print_there_is_no_dead_control(open_report, tmp_path):
    html = Document(evaluate(tmp_path, scored())).page()
    scriptless, printed = open_report(html, java_script_enabled=False), open_report(html)
    printed.emulate_media(media="print")
    for page in (scriptless, printed):
        assert not page.locator("#explorer").is_visible()
        assert page.locator("#table-thresholds-0").is_visible()


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    """Two models and a group whose names are 60 letters without a space."""
    table = scored()
    table = {
        "truth": table["truth"],
        "old": table["score"] ** 2,
        UNBROKEN: table["score"],
        "site": np.resize([UNBROKEN.upper(), "Amsterdam"], 900),
    }
    results = evaluate(
        tmp_path_factory.mktemp("rivals"),
        table,
        {"old": "score", UNBROKEN: "score"},
        threshold=0.3,
        prevalence=0.02,
        slices=["site"],
        require={"recall": 0.6},
        title=UNBROKEN,
        wording={"positive": UNBROKEN},
    )
    return results, Document(results).page()


def test_after_back_the_numbers_are_those_of_the_named_model(open_report, rivals):
    results, html = rivals
    page = open_report(html)
    picker = page.locator("select[name=model]")
    picker.select_option(index=1)
    page.locator("input[name=threshold]").fill("3")
    page.goto("about:blank")
    page.go_back()

    (named,) = (model for model in results.models if model.name == picker.input_value())
    assert shown(page)[:2] == ("0.3", dict(named.counts))
    page.locator("input[name=threshold]").dispatch_event("input")
    assert shown(page)[0] == "0.3"


def test_the_metrics_say_which_prevalence_they_use(open_report, rivals):
    page = open_report(rivals[1])
    above_the_metrics = page.locator("#explorer p:has(+ dl)")
    assert "prevalence of 2%" in above_the_metrics.inner_text()
    page.locator("input[name=prevalence]").fill("6")
    assert "prevalence of 10%" in above_the_metrics.inner_text()


def test_the_slider_reaches_each_row_of_the_table_of_thresholds(open_report, rivals):
    results, html = rivals
    page = open_report(html)
    for index, model in enumerate(results.models):
        page.locator("select[name=model]").select_option(label=model.name)
        stops = page.evaluate(EVERY_STOP)
        listed = [
            row.split("\t")[:3]
            for row in page.locator(f"#table-thresholds-{index} tbody tr").all_inner_texts()
        ]
        assert len(listed) > 5
        reached = [(float(threshold), *counts) for threshold, *counts in stops]
        assert [row for row in listed if (float(row[0]), *row[1:]) not in reached] == []
        assert [float(stop[0]) for stop in stops] == sorted({float(stop[0]) for stop in stops})


def on_a_phone(open_report, html):
    page = open_report(html, viewport={"width": 375, "height": 700})
    assert page.evaluate(Path(__file__).with_name("phone_faults.js").read_text(encoding="utf-8")) == {}
    return page


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_an_example_reads_on_a_phone_and_is_accessible(open_report, path):
    config = load_config(path)
    page = on_a_phone(open_report, Document(pipeline.evaluate(config)[1], config.own_templates).page())
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    violations = Axe().run(page).response["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"][:99]) for v in violations if v["impact"] in ("serious", "critical")
    ] == []


def test_long_names_fit_a_phone_and_the_keyboard_scrolls_a_grid(open_report, rivals):
    page = on_a_phone(open_report, rivals[1])
    page.locator("#table-thresholds-0").press("ArrowRight")
    page.wait_for_function("() => document.getElementById('table-thresholds-0').scrollLeft > 0")


def test_a_night_of_several_models_and_the_index_read_on_a_phone(open_report, tmp_path):
    site = Site(tmp_path, columns={"time": "time", "model": "site"})
    site.write(
        "log", *map(rows, range(4)), rows(4, 10, 40), *(rows(night, site=UNBROKEN) for night in range(5))
    )
    site.run(4, formats=["html"])
    page = on_a_phone(open_report, (site.out / "report.html").read_text(encoding="utf-8"))
    trend = page.locator("#figure-trend img").bounding_box()
    assert trend["x"] < 0 < trend["x"] + trend["width"] <= page.viewport_size["width"]  # the newest nights
    index = on_a_phone(open_report, (site.out / "index.html").read_text(encoding="utf-8"))
    assert index.locator(".scrolls").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_a_notebook_shows_the_report_without_being_restyled(open_report):
    import pandas as pd

    import reportgen

    report = reportgen.evaluate(pd.DataFrame(scored()), priority="screening")
    page = open_report(f"<h1>Notebook</h1>{report._repr_html_()}")
    assert "Report Sans" not in page.evaluate("getComputedStyle(document.querySelector('h1')).fontFamily")
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    assert frame.locator("#explorer").is_visible()
