"""Without a terminal, `reportgen init` leaves a config that one uncommented answer completes."""

import re

import pytest

from reportgen.cli.init import write_starter
from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.read import read

CODED = "label,pred\n" + 3 * "ill,1\nwell,0\n" + "well,1\n"


@pytest.fixture
def init(tmp_path):
    def run(files, priority=None, positive=None):
        files = files if isinstance(files, dict) else {"p.csv": files}
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        write_starter([tmp_path / name for name in files], run.out, priority, positive)
        return load_config(run.out)

    run.out = tmp_path / "configs" / "c.yaml"
    return run


@pytest.mark.parametrize(
    ("files", "answers"),
    [
        (CODED, 2),
        ("label,target,score\n1,0,0.9\n0,0,0.7\n0,1,0.1\n", 2),
        ('truth,pred\na,a\nb,b\n"a, b",a\n', 1),
        ("truth,result\n1,1\n0,1\n0,0\n", 1),  # which may say whether the model was right
        ({"a.csv": "id,truth,pred\nx,1,1\ny,0,0\n", "b.csv": "id,truth,pred\nx,1,-1\ny,0,1\n"}, 2),
        ({"a.csv": "id,target\nx,1\ny,0\n", "b.csv": "id,target\nx,1\ny,1\n"}, 2),
    ],
)
def test_the_config_stops_until_any_one_answer_is_chosen(init, files, answers):
    with pytest.raises(ReportgenError, match="was written"):
        init(files)
    with pytest.raises(ReportgenError):
        read(load_config(init.out))
    text = init.out.read_text()
    found = re.findall(r"^# [a-z]+: .*\n(?:.*together with the line above\n)*", text, re.MULTILINE)
    assert len(found) == answers
    for lines in found:
        before = text
        if "takes the place of the config's `predictions`" in text:
            before = re.sub(r"^predictions:\n(  .*\n)+", "", text, flags=re.MULTILINE)
        init.out.write_text(before.replace(lines, re.sub("^# ", "", lines, flags=re.MULTILINE)))
        assert read(load_config(init.out)).samples


@pytest.mark.parametrize("options", [{"priority": "screning"}, {"positive": "il"}, {}])
def test_what_an_option_answers_leaves_no_config_in_the_way(init, options):
    with pytest.raises(ReportgenError):
        init("truth,pred\nill,well\nwell,well\n", **options)
    assert not init.out.exists()


def test_the_positive_class_names_the_code_1_only_if_the_answers_agree(init):
    assert init(CODED, positive="ill").classes == {"0": "well", "1": "ill"}
    init.out.unlink()
    with pytest.raises(ReportgenError, match="was written"):
        init(CODED, positive="well")


def test_a_result_is_the_answer_and_no_answer_is_no_class(init):
    config = init("true,result\nlow,low\nmid,high\nhigh,high\nmid,uncertain\nlow,not gradable\n")
    assert set(config.abstain) == {"uncertain", "not gradable"}
    init.out.unlink()
    assert not init("true,pred\nlow,low\nunknown,high\nhigh,unknown\n").abstain


def test_an_assumed_positive_class_is_not_written_down_if_it_is_the_larger(init):
    assert not init("truth,pred\n1,1\n1,0\n0,0\n").positive


def test_a_chosen_score_brings_its_own_models_labels(tmp_path):
    (tmp_path / "p.csv").write_text(
        "truth,cnn_pred,mix_score,mix_pred\n1,0.9,0.9,1\n0,0.4,0.6,0\n0,0.2,0.1,0\n"
    )
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: balanced\ncolumns: {score: mix_score}\n")
    guesses = read(load_config(tmp_path / "c.yaml")).provenance.guesses
    assert ("columns.predicted", "mix_pred") in [(guess.setting, guess.value) for guess in guesses]
