"""The dates and numbers that a filter may take: one, a comparison, or two joined by two dots."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from search.errors import QueryError

_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2})(T[0-9:]{5,8}(?:Z|[+-][0-9:]{5})?)?)?)?")
_AGO = re.compile(r"-([0-9]{1,5})([hdwmy])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "y": 365 * 24}
_COMPARISON = re.compile(r"([<>]=?)?(.*)", re.DOTALL)
_ALL_TIME, _ALL_COUNTS = range(1, 2**33), range(2**31 - 1)


def read_dates(name: str, value: str) -> range:
    """Return the seconds since 1970 that the value covers."""
    try:
        return _range(name, value, _period, _ALL_TIME)
    except (ValueError, OverflowError) as error:
        raise QueryError(
            f"{name}:{value} is not a date. Expected a year, month or day such as 2019, 2019-03 or "
            "2019-03-31, with >, >=, < or <= before it, or two of them joined by two dots. >-7d is the last seven days."
        ) from error


def read_numbers(name: str, value: str) -> range:
    try:
        return _range(name, value, _number, _ALL_COUNTS)
    except ValueError as error:
        raise QueryError(f"{name}:{value} is not a number. Expected one such as 0, >10, <=3 or 5..20.") from error


def _range(name: str, value: str, read: Callable[[str], range], everything: range) -> range:
    lowest, highest = everything.start, everything.stop
    if ".." in value:
        first, _, last = value.partition("..")
        start = lowest if first in ("", "*") and last.strip("*") else read(first).start
        stop = highest if last in ("", "*") else read(last).stop
        if start >= stop:
            raise QueryError(f"{name}:{value} ends before it starts.")
    else:
        found = _COMPARISON.fullmatch(value)
        sign, text = found.groups() if found else (None, value)
        if not sign and _AGO.fullmatch(text):
            raise ValueError(text)  # `-7d` alone would mean one second of last week.
        named = read(text)
        start, stop = {
            ">": (named.stop, highest),
            ">=": (named.start, highest),
            "<": (lowest, named.start),
            "<=": (lowest, named.stop),
        }.get(sign or "", (named.start, named.stop))
    return range(*(min(max(bound, lowest), highest) for bound in (start, stop)))


def _number(text: str) -> range:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise ValueError(text)
    return range(int(text), int(text) + 1)


def _period(text: str) -> range:
    """Return the seconds of a year, month, day or time."""
    if ago := _AGO.fullmatch(text):
        # Rounded to the minute, so that the several questions of one search agree on it.
        then = int(time.time()) // 60 * 60 - int(ago[1]) * _HOURS[ago[2]] * 3600
        return range(then, then + 1)
    found = _DATE.fullmatch(text.upper())
    if not found:
        raise ValueError(text)
    year, month, day = (int(number or 1) for number in found.groups()[:3])
    start = datetime(year, month, day, tzinfo=UTC)
    if found[4]:
        start = datetime.fromisoformat(f"{start.date()}{found[4]}")
        start = start.replace(tzinfo=start.tzinfo or UTC)
        end = start + timedelta(seconds=1)
    elif found[3]:
        end = start + timedelta(days=1)
    elif found[2]:
        end = (start + timedelta(days=31)).replace(day=1)
    else:
        end = start.replace(year=year + 1)
    return range(int(start.timestamp()), int(end.timestamp()))
