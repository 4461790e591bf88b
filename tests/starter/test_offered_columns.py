"""The columns that a first config offers."""

import pytest

from reportgen.read.notes import Undecided
from reportgen.starter import starter_config
from reportgen.starter.unfinished import Unfinished


def config_for(tmp_path, header, row, positive=None):
    file = tmp_path / "cases.csv"
    file.write_text("\n".join([header, *map(row, range(60))]))
    return starter_config([file], tmp_path / "report.yaml", priority="screening", positive=positive, ask=None)


def test_columns_of_few_values_are_named_as_subgroups(tmp_path):
    text = config_for(
        tmp_path,
        "id,stage,age,region,study,risk_band,label,score",
        lambda n: f"{n},{n % 3},{20 + n},{'NSEW'[n % 4]},one,{n // 20},{n % 2},{(n + 1) / 62}",
    )
    assert "# slices: [region, stage]" in text


def test_the_only_column_with_the_positive_label_is_the_truth_unless_an_input_could_hold_it(tmp_path):
    def row(n):
        return f"{('no', 'yes')[n % 2]},{'bad' if n % 3 else 'good'},{(n + 1) / 62}"

    assert "Open question" not in config_for(tmp_path, "records,status,p_bad", row, "bad")
    with pytest.raises(Unfinished):
        config_for(tmp_path, "records,status,score", row, "yes")


def test_a_column_of_0_and_1_is_offered_first_as_the_truth(tmp_path):
    def row(n):
        return ",".join([*(f"g{n % k}" for k in range(2, 10)), f"{n % 2}.0" * (n > 3), str((n + 1) / 62)])

    with pytest.raises(Unfinished) as stop:
        config_for(tmp_path, "a,b,c,d,e,f,g,h,relapse,risk", row)
    assert isinstance(doubt := stop.value.__cause__, Undecided)
    assert doubt.options[:2] == ["relapse", "a"]
