"""The table of participants. It holds only summaries."""

from typing import Literal

from reportgen.results.record import Record


class ParticipantGroup(Record):
    """One column of the table. Only older results have `mixed`, for the clusters of several classes."""

    kind: Literal["all", "class", "mixed", "cohort"]
    label: str = ""
    cases: int
    clusters: int | None = None


class Summary(Record):
    """One characteristic in one group. Counts are unweighted; shares and quartiles are weighted."""

    omit_when_empty = ("quartiles", "counts", "shares")

    missing: int
    quartiles: list[float] = []  # lower, median and upper
    counts: list[int] = []  # of each category
    shares: list[float] = []  # among those that have a value; empty if none has


class Characteristic(Record):
    column: str
    by_cluster: bool  # it is the same on all of a cluster's rows, so each cluster counts once
    categories: list[str] | None  # None for a number
    is_whole: bool = False
    summaries: list[Summary]  # one for each group


class Participants(Record):
    """The cases of one sample that some model answered."""

    models: list[str]
    cluster_noun: str | None  # what the column of clusters calls one, such as patient
    has_mixed_clusters: bool
    weighted: bool
    groups: list[ParticipantGroup]
    characteristics: list[Characteristic]
