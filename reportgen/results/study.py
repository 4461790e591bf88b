"""What the config says of the study."""

from reportgen.results.record import Record


class StudySettings(Record):
    omit_when_empty = (
        "characteristics",
        "names",
        "reference_standard",
        "excluded",
        "unit",
        "prespecified",
        "risks",
    )

    characteristics: list[str] = []  # the columns
    names: dict[str, str] = {}  # what the tables call a column, where the config says: "Age, years"
    reference_standard: str | None = None
    excluded: dict[str, int] = {}  # before the file was made, by reason
    unit: dict[str, str] = {}  # of the score, by model, where it is stated
    prespecified: dict[str, bool] = {}  # by model, where it is stated
    risks: list[float] = []  # rising
