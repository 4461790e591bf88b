"""From a column of times to each row's moment, and the night that it falls in."""

import re
from dataclasses import dataclass
from datetime import date

import duckdb

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.notes import Notes, config_line, shown
from reportgen.read.tables.database import let, literal
from reportgen.read.tables.table import Column

YEAR = r"(?:19|20)\d\d"
EITHER_ORDER = rf"(\d\d?)[-/.](\d\d?)[-/.]{YEAR}"
DAY_SHAPES = (
    rf"{YEAR}(?:[-/.]\d\d?[-/.]\d\d?|\d{{4}})",
    rf"(?:\d\d?[-/.]\d\d?[-/.]|\d\d?[-/ ]?[a-z]+[-/ ,]*|[a-z]+\.? \d\d?,? ){YEAR}",
)
DAY_FORMATS = ["%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y"]  # once punctuation has become spaces
# strptime refuses 24:00, leap seconds and "0:15 am", so it is given only the day.
# Abbreviations such as CST and BST are left out: each stands for several zones.
TIME = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({'|'.join(DAY_SHAPES)})"
    r"(?:[t ,:_]*(\d\d?):?(\d\d)(?::?(\d\d(?:[.,]\d+)?))? ?([ap]m)?"
    r" ?(z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?(?: utc)?)?$"
)
TIME_PARTS = ["day", "hour", "minute", "second", "half", "utc", "sign", "hours", "minutes"]
EPOCH_UNITS = (1, 10**3, 10**6, 10**9)  # seconds to nanoseconds, each from 2001 to 2099
EPOCH_RANGE = (10**9, 41 * 10**8)
UNIX_DAY = date(1970, 1, 1).toordinal()
SECOND = 10**6
DAY = 86_400 * SECOND
NO_TIME = "('na', 'nan', 'nat', 'null', 'none')"


@dataclass(frozen=True)
class Times:
    night: str  # SQL for its ordinal; NULL for an empty cell
    moment: str  # SQL for the microseconds since 1970, by the clock of the config's zone
    day_first: bool | None  # for dates such as 03/04/2026, once the order is known


def times_of(
    place: Column, time_format: str | None, config: Config, notes: Notes, day_first: bool | None
) -> Times:
    """A time that names no zone is taken to be in the config's."""
    table, column = place
    text, zone = table.trimmed(column), config.nightly.timezone
    unread = f"lower({text}) NOT IN {NO_TIME}"
    if time_format:
        readings = [_by_format(place, time_format, config)]
        if stray := table.first(column, f"{unread} AND {readings[0]} IS NULL"):
            what = f"{shown(stray[0])} does not fit the format {shown(time_format)}"
            raise ReportgenError(what, stray[1], "correct it, or `read.time_format`")
    else:
        if table.first(column, f"regexp_matches({text}, '^{EITHER_ORDER}')"):
            day_first = _is_day_first(place, notes, day_first)
        readings, by_calendar = [], _by_calendar(text, day_first, zone)
        # Finding a cell's row means reading the file again, so that is left to the error.
        while (cell := table.select(f"arg_min({table.text(column)}, place)", unread)[0]) is not None:
            is_dated = re.match(TIME, cell.strip().lower()) and by_calendar not in readings
            reading = by_calendar if is_dated else _epoch(place, zone)
            if reading in readings and (stray := table.first(column, unread)):
                fix = f"correct it, or give its form, as in `{_format_line('%d.%m.%y %H:%M')}`"
                raise ReportgenError(f"{shown(stray[0])} cannot be read as a date or a time", stray[1], fix)
            readings.append(reading)
            unread += f" AND {reading} IS NULL"
    local = f"coalesce({', '.join([*readings, 'NULL::TIMESTAMP'])})"
    return Times(f"({local}::DATE - DATE '1970-01-01' + {UNIX_DAY})", f"epoch_us({local})", day_first)


def _format_line(time_format: str) -> str:
    return config_line("read.time_format", time_format)


def _local_time(moment: str, zone: str) -> str:
    """`moment` is a timestamp in UTC."""
    if zone == "UTC":
        return f"({moment})"
    return f"timezone({literal(zone)}, timezone('UTC', {moment}))"


def _by_calendar(text: str, day_first: bool | None, zone: str) -> str:
    def number(part: str) -> str:
        return f"coalesce(TRY_CAST(t.{part} AS INTEGER), 0)"

    spaced = r"regexp_replace(t.day, '([a-z]{3})[a-z]*|\W', ' \1 ', 'g')"
    formats = [*DAY_FORMATS, "%d %m %Y" if day_first else "%m %d %Y"]
    day = f"coalesce(try_strptime(t.day, '%Y-%m-%d'), try_strptime({spaced}, {formats}))"  # the usual first
    hour = f"if(t.half = '', {number('hour')}, {number('hour')} % 12 + if(t.half = 'pm', 12, 0))"
    seconds = "coalesce(TRY_CAST(replace(t.second, ',', '.') AS DECIMAL(18, 9)), 0)"
    clock = f"({hour} * 60 + {number('minute')})::BIGINT * {60 * SECOND}"
    clock += f" + floor({seconds} * {SECOND}::DECIMAL(19, 0))::BIGINT"
    offset = f"if(t.sign = '-', -1, 1) * ({number('hours')} * 60 + {number('minutes')})"
    in_utc = f"{day} + to_microseconds({clock}) - to_minutes({offset})"
    as_written = f"{day} + to_microseconds(least({clock}, {DAY - 1}))"  # 24:00 stays in its day
    local = f"if(t.utc = '' AND t.sign = '', {as_written}, {_local_time(in_utc, zone)})"
    is_sound = f"{number('hour')} <= 24 AND {number('minute')} < 60"
    parts = f"regexp_extract(lower({text}), '{TIME}', {TIME_PARTS})"
    return let("t", parts, f"CASE WHEN {is_sound} THEN {local} END")


def _epoch(place: Column, zone: str) -> str:
    table, column = place
    text = table.trimmed(column)
    if not table.count(f"NOT regexp_full_match({text}, '20[0-3]\\d[01]\\d[0-3]\\d[0-2]\\d')"):
        what = "these times could be seconds since 1970, or a date and an hour"
        raise ReportgenError(
            what, table.at(None, column), f"for the latter, add `{_format_line('%Y%m%d%H')}`"
        )
    number, (first, last) = f"TRY_CAST({text} AS DOUBLE)", EPOCH_RANGE
    # A double cannot hold nanoseconds since 1970.
    exact = f"coalesce(TRY_CAST({text} AS DECIMAL(28, 6)), 0) * {SECOND}"
    units = (
        f"WHEN {number} / {u} BETWEEN {first} AND {last} THEN TRY_CAST({exact} AS HUGEINT) // {u}"
        for u in EPOCH_UNITS
    )
    return _local_time(f"make_timestamp((CASE {' '.join(units)} END)::BIGINT)", zone)


def _is_day_first(place: Column, notes: Notes, known: bool | None) -> bool:
    table, column = place
    first, second = (
        f"TRY_CAST(regexp_extract({table.trimmed(column)}, '^{EITHER_ORDER}', {group}) AS INTEGER)"
        for group in (1, 2)
    )
    if known is None:
        days_lead, days_follow = table.select(f"max({first}) > 12, max({second}) > 12")
        if days_lead == days_follow:
            doubtful = table.first(column, f"{first} <> {second}") or table.first(column, f"{first} > 0")
            cell, at = doubtful or ("", None)
            forms = [_format_line(_format_like(cell, *order)) for order in (("%d", "%m"), ("%m", "%d"))]
            fix = f"if the day comes first, add `{forms[0]}`\nif the month does, add `{forms[1]}`"
            raise ReportgenError(
                f"nothing says which is the day and which the month in {shown(cell)}", at, fix
            )
        known = bool(days_lead)
    value = f"the {'day before the month' if known else 'month before the day'}"
    notes.guess("read.time_format", value, "some dates can be read in no other way", table.name)
    return known


def _format_like(cell: str, first: str, second: str) -> str:
    mark = next((letter for letter in cell if not letter.isdigit()), "/")
    twelve_hours = cell.strip().lower().endswith(("am", "pm"))
    clock = ":".join(["%I" if twelve_hours else "%H", "%M", "%S"][: cell.count(":") + 1]) * (":" in cell)
    return " ".join(filter(None, [mark.join([first, second, "%Y"]), clock, "%p" * twelve_hours]))


def _by_format(place: Column, time_format: str, config: Config) -> str:
    table, column = place
    at = config.at("read", "time_format")
    fix = "write it in strptime codes, with the year, month and day, as in '%d/%m/%Y %H:%M'"
    try:
        written = table.db.value(f"SELECT strftime(TIMESTAMP '2026-11-23 00:00:00', {literal(time_format)})")
        kept = table.db.value(f"SELECT try_strptime({literal(written)}, {literal(time_format)})::VARCHAR")
    except duckdb.Error:
        kept = None
    if "%Z" in time_format:
        raise ReportgenError("%Z is not read, as one abbreviation stands for several zones", at, "use %z")
    if not (kept or "").startswith("2026-11-2"):
        raise ReportgenError(f"{shown(time_format)} is not a format for dates", at, fix)
    parsed = f"try_strptime({table.trimmed(column)}, {literal(time_format)})"
    if "%z" in time_format:
        parsed = _local_time(f"timezone('UTC', {parsed})", config.nightly.timezone)
    return f"CASE WHEN year({parsed}) BETWEEN 1900 AND 2099 THEN {parsed}::TIMESTAMP END"
