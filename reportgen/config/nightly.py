"""The `nightly` section."""

import re
from datetime import date as Date
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field

from reportgen.config.sections import Section
from reportgen.config.values import Amount, AnyCase, File, Invalid, Text, parsed_by
from reportgen.errors import did_you_mean

DAYS_BACK = {"today": 0, "yesterday": 1}
DAYS_AGO = re.compile(r"([0-9]{1,3}) days? ago")


def _day(value: Any, fix: str = "write it as 2026-03-01") -> Date:
    text = str(value).strip()
    try:
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", text):
            return Date.fromisoformat(text)
    except ValueError:
        pass
    raise Invalid(f"{text[:60]!r} is not a date", fix)


def _night(value: Any) -> Date | str:
    word = str(value).strip().casefold()
    if word == "latest" or word in DAYS_BACK or DAYS_AGO.fullmatch(word):
        return word
    return _day(value, "write a date such as 2026-03-01, or yesterday, today, latest or 3 days ago")


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        fix = did_you_mean(name, sorted(available_timezones()), "write a name such as Europe/Paris, or UTC")
        raise Invalid(f"there is no time zone {name[:60]!r}", fix) from None


def _margin(margin: float) -> float:
    if not 0 <= margin < 1:
        raise Invalid(f"a margin of {margin:g} is not a share", "write 0.02 or 2% for two points")
    return margin


class Nightly(Section):
    history: File | None = Field(
        None, description="The history; by default history.sqlite beside the config."
    )
    first_run: bool | None = Field(
        None,
        description="`false`: the history must exist. `true`: it need not, though there are earlier reports.",
    )
    renamed_from: Text | None = Field(
        None, description="This config's earlier file name, to keep its history after a rename or a move."
    )
    date: Annotated[Date | str, parsed_by(_night, str)] = Field(
        "yesterday", description="The night to report on: a date, yesterday, today, latest or `3 days ago`."
    )
    timezone: Annotated[Text, AfterValidator(_zone)] = Field(
        "UTC", description="Where a night runs from midnight to midnight."
    )
    baseline_nights: int = Field(14, ge=1, le=366, description="How many nights make up the baseline.")
    baseline_from: Annotated[Date, parsed_by(_day, str)] | None = Field(
        None, description="Starts a new baseline on this date."
    )
    margin: Annotated[Amount, AfterValidator(_margin)] = Field(
        0.02, description="A fall this small raises no alert, unless it doubles the mistakes."
    )
    alert_on_groups: bool = Field(False, description="A group of `slices` that has fallen raises an alert.")
    repeats: Annotated[Literal["refuse", "last"], AnyCase] = Field(
        "refuse",
        description="`last` keeps the last of a case's rows: a corrected label, or a line logged twice.",
    )
    notify_env: Text | None = Field(
        None, description="The environment variable that holds Apprise addresses."
    )

    def today(self) -> Date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def night(self) -> Date | None:
        """None for `latest`, which only the logs can settle."""
        if isinstance(self.date, Date):
            return self.date
        if ago := DAYS_AGO.fullmatch(self.date):
            return self.today() - timedelta(int(ago[1]))
        return None if self.date == "latest" else self.today() - timedelta(DAYS_BACK[self.date])
