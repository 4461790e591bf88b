"""A text file's scores stored as numbers, which saves memory and parsing them again for every check."""

from collections.abc import Callable
from dataclasses import replace

import duckdb

from reportgen.read.column_names import folded, id_fit, predicted_fit, score_fit, truth_fit
from reportgen.read.sources.formats.header import Layout
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part


def with_scores_parsed(stored: Callable[[frozenset[int]], Part], layout: Layout, source: Source) -> Part:
    """`stored` reads the file with some columns as doubles.

    A wrong guess costs only time. If any cell is not a plain, finite number, or if a later step asks how one
    is written, the file is read again as text.
    """
    db, columns = source.db, _likely_scores(layout, source)
    if not columns:
        return stored(frozenset())
    try:
        part = stored(columns)
    except duckdb.ConversionException:
        return stored(frozenset())
    odd = ", ".join(f"bool_or(NOT isfinite(c{column}))" for column in columns)
    if any(db.row(f"SELECT {odd} FROM {part.relation}")):
        return stored(frozenset())
    relation = db.view(f"FROM {part.relation}")

    def restore_text() -> None:
        db.rows(f"CREATE OR REPLACE VIEW {relation} AS FROM {stored(frozenset()).relation}")

    return replace(part, relation=relation, restore_text=restore_text)


def _likely_scores(layout: Layout, source: Source) -> frozenset[int]:
    config = source.config
    if source.as_text or source.read.decimal == "," or config.abstain:
        return frozenset()
    columns = [model.columns for model in config.models.values()]
    named = {folded(name) for own in columns for name in (own.score, *(own.scores or {}).values()) if name}

    def is_likely(name: str) -> bool:
        if not any(letter.isalpha() for letter in name.lower().replace("e", "")):
            return False  # a repeat of the header would pass for a row
        is_other = predicted_fit(name) or truth_fit(name) or id_fit(name)
        return folded(name) in named or bool(score_fit(name) and not is_other)

    return frozenset(c for c, name in enumerate(layout.header or ()) if is_likely(name))
