"""The label that tells one report's series from another's."""

from prometheus_client.parser import text_string_to_metric_families

from reportgen import pipeline
from reportgen.config import load_config


def test_untitled_reports_have_series_of_their_own_and_titled_ones_keep_theirs(tmp_path):
    def name(config, out, title=""):
        path = tmp_path / config
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"predictions: ../p.csv\npriority: balanced\n{title}")
        pipeline.run(load_config(path), tmp_path / out, ["prometheus"])
        families = text_string_to_metric_families((tmp_path / out / "metrics.prom").read_text())
        (label,) = {sample.labels["report"] for family in families for sample in family.samples}
        return label

    (tmp_path / "p.csv").write_text("truth,predicted\n1,1\n0,0\n1,0\n")
    first = name("a/report.yaml", "out")
    assert first.startswith("report-")
    assert first == name("a/report.yaml", "elsewhere") != name("b/report.yaml", "out")
    assert name("a/report.yaml", "out", "title: Triage") == "Triage"
