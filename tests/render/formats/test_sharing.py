"""What a shared file gives away, and what becomes of the user's own files beside a report."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from huggingface_hub import ModelCard
from pypdf import PdfReader

import reportgen
from reportgen.folder import MANIFEST
from reportgen.render import render
from reportgen.render.figures import curves
from reportgen.render.view import ReportView
from tests.support.logs import Site, day
from tests.support.studies import command, evaluate, outcomes, write_table

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(4)
TRUTH = np.arange(40) % 2
SCORES = (0.35 * TRUTH + RNG.uniform(0.01, 0.64, 40)).round(9)  # simulated
STUDY = {"truth": TRUTH, "score": SCORES, "site": ["alone"] + ["town"] * 39}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    results = evaluate(tmp_path_factory.mktemp("study"), STUDY, slices=["site"], priority=["recall", "brier"])
    return render(results, ["html", "pdf", "docx", "md", "tables", "junit", "model-card"]).files


@pytest.fixture(scope="module")
def attachment(files):
    return PdfReader(io.BytesIO(files["report.pdf"])).attachments["results.json"][0]


def scores_in(content):
    numbers = np.array([float(number) for number in re.findall(rb"(?<!\d)0\.\d+", content)])
    return {score for score in SCORES if (abs(numbers - score) < 1e-7).any()}


def text_in(name, content):
    if name.endswith(".pdf"):
        return " ".join(
            " ".join(p.extract_text() for p in PdfReader(io.BytesIO(content)).pages).split()
        ).encode()
    if name.endswith(".docx"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return b" ".join(archive.read(part) for part in archive.namelist() if part.endswith(".xml"))
    return content


def test_only_the_folder_s_results_hold_the_scores(files, attachment):
    assert scores_in(files["results.json"]) == set(SCORES)
    assert not scores_in(attachment)
    assert [name for name in files if scores_in(text_in(name, files[name]))] == ["results.json"]


def test_the_attachment_has_the_totals_but_not_a_lone_case_s_brier_score(files, attachment):
    whole, attached = (json.loads(each)["models"][0] for each in (files["results.json"], attachment))
    assert whole["slices"][0]["metrics"]["brier"]["value"] == pytest.approx(SCORES[0] ** 2)
    assert ["brier" in group["metrics"] for group in attached["slices"]] == [False, True]
    assert attached["counts"] == whole["counts"]
    assert b'"detail"' not in attachment


def test_only_the_pdf_speaks_of_the_attachment(files):
    assert [name for name in files if b"attached to this PDF" in text_in(name, files[name])] == ["report.pdf"]


def test_rendering_the_attachment_names_the_cause(attachment, tmp_path):
    (tmp_path / "results.json").write_bytes(attachment)
    done = command("render", tmp_path / "results.json")
    assert done.returncode == 2
    assert "attached to a PDF" in done.stderr


@pytest.mark.parametrize(("factor", "direction"), [(1, "higher"), (-50, "lower")])
def test_the_trade_off_figure_is_exact_at_thresholds_that_are_no_one_s_score(tmp_path, factor, direction):
    table = {"truth": TRUTH, "score": SCORES * factor}
    results = evaluate(tmp_path, table, direction=direction, threshold=0.4321 * factor)
    figure = curves.trade_off(ReportView(results).focus, "Threshold", ["recall", "precision", "specificity"])
    thresholds, recalls = figure.axes[0].lines[0].get_data()
    assert 0.4321 * factor in thresholds
    assert np.isin(SCORES * factor, thresholds).sum() <= 2  # the ends of an axis that is not 0 to 1
    flagged = np.sign(factor) * (SCORES[TRUTH == 1] * factor - thresholds[:, None]) >= 0
    assert recalls == pytest.approx(flagged.mean(axis=1))
    assert recalls[-1] == 1


def test_render_keeps_the_user_s_own_pdf(files, tmp_path):
    before = {"results.json": files["results.json"], "report.pdf": b"my manuscript"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    done = command("render", tmp_path / "results.json")
    assert done.returncode == 2
    assert "report.pdf" in done.stderr
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_save_keeps_the_user_s_own_page(tmp_path):
    report = reportgen.evaluate(write_table(tmp_path / "p.csv", outcomes(3, 1, 1, 3)), priority="balanced")
    report.save(tmp_path / "out", [])
    (tmp_path / "out" / MANIFEST).unlink()
    (tmp_path / "out/report.html").write_text("mine")
    with pytest.raises(reportgen.ReportgenError, match="no record"):
        report.save(tmp_path / "out", ["html"])
    assert (tmp_path / "out/report.html").read_text() == "mine"


def test_a_nightly_folder_without_its_hidden_files_stops_until_the_named_files_are_gone(tmp_path):
    site = Site(tmp_path).steady(2)
    site.run(0)
    for hidden in list(site.out.rglob(".reportgen-*")):
        hidden.unlink()
    (site.out / "report.md").write_text("mine")
    arguments = ("run", site.config, "--out", site.out, "--date", day(1), "--format", "md")
    refused = command(*arguments)
    assert refused.returncode == 2
    assert "overwrite report.md, index.html," in refused.stderr
    assert (site.out / "report.md").read_text() == "mine"

    for name in ("report.md", "index.html"):
        (site.out / name).unlink()
    assert command(*arguments).returncode == 0


@pytest.mark.parametrize(
    ("dataset", "kind"),
    [
        (None, "custom"),
        ("june/holdout", "custom"),  # the file that is read
        ("audits/june.CSV", "custom"),
        ("audits/june.jsonl.gz", "custom"),
        ("data/holdout", "custom"),
        ("../holdout", "custom"),
        ("./holdout", "custom"),
        ("June audit", "custom"),
        ("owner/name", "owner/name"),
        ("some-lab/scans_v1.2", "some-lab/scans_v1.2"),
    ],
)
def test_only_a_written_hub_id_becomes_the_card_s_dataset(tmp_path, monkeypatch, dataset, kind):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "june").mkdir()
    write_table(tmp_path / "june/holdout", outcomes(3, 1, 1, 3))
    release = {"dataset": dataset} if dataset else {}
    reportgen.evaluate("june/holdout", priority="balanced", release=release).save("out", ["model-card"])
    card = ModelCard((tmp_path / "out/model-card.md").read_text(encoding="utf-8"))
    assert card.data.eval_results[0].dataset_type == kind
