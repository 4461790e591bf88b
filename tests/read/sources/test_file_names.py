"""A report names no folder outside the config's, and an error still gives the path."""

import io
import zipfile

import pytest

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.read import read


def write(path, first, header="id,truth,score"):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = (
        f"c{n},{n % 2},{(n % 2 + n % 7 / 5) / 3 + len(str(path)) / 1e4:.4f}\n"
        for n in range(first, first + 30)
    )
    path.write_text(header + "\n" + "".join(rows))


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "secret/secret-a/site=x/p.csv", 0)
    write(tmp_path / "secret/secret-bb/site=y/p.csv", 30)
    write(tmp_path / "secret/.secret-hidden/site=y/p.csv", 60)
    write(tmp_path / "secret-tuning/p.csv", 90)
    write(tmp_path / "secret-project/own/p.csv", 0)

    def load(text, *settings):
        (tmp_path / "secret-project/c.yaml").write_text(f"priority: screening\n{text}\n")
        return load_config(tmp_path / "secret-project/c.yaml", settings)

    return load


def names(config):
    provenance = read(config).provenance
    assert "secret" not in provenance.model_dump_json()
    return [file.name for file in provenance.files]


@pytest.mark.parametrize("way", ["..", "absolute", "own/../..", "--set"])
@pytest.mark.parametrize("ending", ["", "/*/*/p.csv", "/**/*.csv"])
def test_parts_keep_their_partitions_and_lose_their_folders(config, tmp_path, way, ending):
    start = str(tmp_path) if way == "absolute" else way
    settings = [f"predictions=secret{ending}"] * (way == "--set")
    loaded = config(f"predictions: {start}/secret{ending}\nslices: [site]", *settings)
    assert names(loaded) == ["(subfolder 1)/site=x/p.csv", "(subfolder 2)/site=y/p.csv"]


@pytest.mark.parametrize("start", ["..", "absolute"])
def test_files_of_one_name_are_told_apart(config, tmp_path, start):
    start = tmp_path if start == "absolute" else start
    models = f"{{a: {start}/secret/secret-a/site=x/p.csv, b: own/p.csv}}"
    text = f"predictions: {start}/secret/secret-a/site=x/p.csv\n"
    text += f"threshold: {{recall: 0.8, tune_on: {start}/secret-tuning/p.csv}}"
    assert sorted(names(config(text))) == ["(folder 1)/p.csv", "(folder 2)/p.csv"]
    assert names(config(f"predictions: {models}")) == ["(folder 1)/p.csv", "own/p.csv"]
    assert names(config(f"predictions: {start}/secret-tuning/p.csv")) == ["p.csv"]


def test_a_path_from_the_command_line_is_named_from_the_configs_folder(config):
    assert names(config("predictions: p.csv", "predictions=secret-project/own")) == ["own/p.csv"]


def test_no_format_holds_a_folders_name(config, tmp_path):
    (tmp_path / "secret-truth").mkdir()
    (tmp_path / "secret-truth/p.csv").write_text(
        "id,truth\n" + "".join(f"c{n},{n % 2}\n" for n in range(5, 120))
    )
    loaded = config(
        "predictions: ../secret\ntruth: ../secret-truth/p.csv\nmissing: drop\nrequire: {recall: 0.5}\n"
        "threshold: {recall: 0.8, tune_on: ../secret-tuning}"
    )
    formats = ["html", "md", "docx", "junit", "model-card", "cases"]
    files = pipeline.run(loaded, tmp_path / "out", formats)[1].files
    assert len(files) > len(formats)
    for name, content in files.items():
        if name.endswith(".docx"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                assert not any(b"secret" in archive.read(member) for member in archive.namelist())
        assert b"secret" not in content, name


def test_an_error_gives_the_path(config, tmp_path):
    write(tmp_path / "secret/secret-bb/site=y/p.csv", 30, header="id,truth,other")
    with pytest.raises(ReportgenError) as raised:
        read(config("predictions: ../secret"))
    (problem,) = raised.value.problems
    assert problem.at.file == "../secret/secret-bb/site=y/p.csv"
    assert "../secret/secret-a/site=x/p.csv" in problem.what
