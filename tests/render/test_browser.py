"""The HTML report in a real Chromium."""

import os
import shutil
from dataclasses import astuple

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.render.document import Document
from reportgen.render.icon_array import IconArray
from reportgen.render.model_view import ModelView
from tests.support.studies import ROOT, evaluate

pytestmark = pytest.mark.slow

NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
METRICS = ["f2", "mcc", "kappa", "npv", "lr_positive", "cost", "net_benefit", "balanced_accuracy", "youden"]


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


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_an_example_fits_a_phone_and_is_accessible(open_report, path):
    config = load_config(path)
    html = Document(pipeline.evaluate(config)[1], config.own_templates).page()
    page = open_report(html, viewport={"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    violations = Axe().run(page).response["violations"]
    assert [
        (v["id"], v["nodes"][0]["html"][:99]) for v in violations if v["impact"] in ("serious", "critical")
    ] == []


def test_a_notebook_shows_the_report_without_being_restyled(open_report):
    import pandas as pd

    import reportgen

    report = reportgen.evaluate(pd.DataFrame(scored()), priority="screening")
    page = open_report(f"<h1>Notebook</h1>{report._repr_html_()}")
    assert "Report Sans" not in page.evaluate("getComputedStyle(document.querySelector('h1')).fontFamily")
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    assert frame.locator("#explorer").is_visible()
