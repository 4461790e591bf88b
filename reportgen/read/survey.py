"""A first look at files, before a config says which of them holds the truth."""

from reportgen.config import Config
from reportgen.read.column_names import Fit, folded, predicted_fit, score_fit, truth_fit
from reportgen.read.notes import Notes
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.table import Table


def truth_likeness(config: Config) -> dict[str, int]:
    """Rate how much each model's file looks like one of true labels alone; 0 means not at all."""
    with open_database() as db:
        loader = Loader(config, db, Notes())
        return {
            name: _likeness(loader.table(m.data, "predictions", "predictions"))
            for name, m in config.models.items()
        }


def _likeness(table: Table) -> int:
    if any(predicted_fit(name) or score_fit(name) > Fit.LOOSE for name in table.names):
        return 0
    numbers_in_each(table, table.columns)
    continuous = {column for column in table.columns if numbers_in(table, column).is_continuous}
    fit = max((truth_fit(table.names[c]) for c in table.columns if c not in continuous), default=Fit.NONE)
    if fit is Fit.CLEAR and any(folded(name) == "label" for name in table.names):
        return 0  # beside the truth, "label" is the model's
    # Probabilities mark a model's file, though a file of true labels may hold ages and the like.
    if any(numbers_in(table, column).is_probability for column in continuous):
        return 0
    return 1 + fit if fit or not continuous else 0
