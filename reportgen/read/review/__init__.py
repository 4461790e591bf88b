"""The columns that have no role, read for the review. Nothing here refuses the data or adds a note."""

from dataclasses import replace

from reportgen import progress
from reportgen.cases import Cases, Covariate, ReviewData
from reportgen.config import Config
from reportgen.read.review.choice import other_columns
from reportgen.read.review.covariates import covariates_of
from reportgen.read.review.echoes import Echoes
from reportgen.read.review.episodes import episodes
from reportgen.read.review.prefixes import id_prefixes, may_hold_subjects, unread_ids
from reportgen.read.review.sampling import picked_rows
from reportgen.read.rows.aggregate import case_key
from reportgen.read.rows.collect import Rows, unmerged
from reportgen.read.tables.table import Column


def _describes_cases(rows: Rows, place: Column) -> bool:
    """Under `aggregate`, a column that varies within a cluster says nothing of the case as a whole."""
    table, column = place
    cells = f"SELECT place AS {rows.staging.place(table)}, c{column} AS cell FROM {table.relation}"
    source = f"{rows.readings} JOIN ({cells}) USING ({rows.staging.place(table)})"
    return not rows.db.rows(
        f"SELECT 1 FROM {source} GROUP BY {case_key(rows.staging)} HAVING min(cell) < max(cell) LIMIT 1"
    )


def review_data(rows: Rows, cases: Cases, config: Config) -> ReviewData:
    """`cases` are the same rows as they are measured."""
    chosen, unread = other_columns(rows.sample, config)
    if rows.readings:
        chosen = {name: place for name, place in chosen.items() if _describes_cases(rows, place)}
    plain = ReviewData(
        cases, unread=unread + unread_ids(rows, config), has_counts="count" in rows.staging.shared
    )
    if config.review.columns == () or not (chosen or may_hold_subjects(rows)):
        return plain
    progress.doing("Reading the other columns")
    picked = picked_rows(rows, cases, list(chosen.values()))
    own, is_listed = unmerged(rows, picked.relation), config.review.columns is not None
    found, unique = covariates_of(picked, chosen, config)
    for_losses: tuple[Covariate, ...] = ()
    if is_listed:
        covariates = tuple(replace(each, is_listed=True) for each in found)
    else:
        echoes = Echoes(own, rows.task)
        covariates = tuple(each for each in found if not echoes.include(each))
        skipped = [each for each in found if all(each is not kept for kept in covariates)]
        plain = replace(plain, outputs=tuple(each.name for each in skipped))
        for_losses = tuple(filter(echoes.may_be_feature, skipped)) if config.report == "release" else ()
    runs = () if rows.cluster or config.report == "nightly" else episodes(picked, list(chosen), own, config)
    unique = {name: cell for name, cell in unique.items() if all(each.name != name for each in runs)}
    prefixes = () if rows.cluster else id_prefixes(picked, rows, unique, with_id=not is_listed)
    if not (covariates or for_losses or prefixes or runs):
        return plain
    return replace(
        plain,
        cases=own,
        covariates=covariates,
        for_losses=for_losses,
        prefixes=prefixes,
        episodes=runs,
        is_sample=picked.shares is not None,
        shares=picked.shares or (),
    )
