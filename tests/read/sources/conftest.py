import hashlib
from dataclasses import dataclass

import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database


@dataclass
class Loaded:
    names: tuple
    rows: list  # each with its file and row number first
    files: list
    guesses: set
    cut_short: list


@pytest.fixture
def loading(tmp_path):
    """Gives every cell of a file or folder, or the message that refuses it. One database serves all."""
    (tmp_path / "c.yaml").write_text("predictions: data\npriority: balanced\n")
    config = load_config(tmp_path / "c.yaml")

    def load():
        notes = Notes()
        try:
            table = Loader(config, db, notes).table(config.models["model"].data, "predictions")
        except ReportgenError as error:
            return str(error)
        cells = ", ".join([table.text(column) for column in table.columns])
        rows = [
            (*table.row_of(place), *own)
            for place, *own in db.rows(f"SELECT place, {cells} FROM {table.relation}")
        ]
        assert table.rows == len(rows)
        for file in notes.files:
            assert file.sha256 == hashlib.sha256((tmp_path / file.name).read_bytes()).hexdigest()
        guesses = {(guess.setting, guess.value, guess.reason) for guess in notes.guesses}
        return Loaded(table.names, rows, notes.files, guesses, [part.cut_short for part in table.parts])

    with open_database() as db:
        yield load
