"""Dates as mail, git and archive pages write them, in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

# Parsers have no clock, so "the far future" is fixed. Outside these years a date is a broken
# clock or a converter's placeholder.
_YEARS = range(1980, 2050)
# Converters also write made-up mbox separators, so one overrules `Date` only from this year on.
_DOUBTED_FROM_YEAR = 2030
# git's `Sun Jul 31 15:57:20 2016 -0700`. The standard library drops a zone that follows the year.
_GIT_DATE = re.compile(r"\S+ +(?P<month>[A-Za-z]+) +(?P<day>\d+) +(?P<time>\d+:\S+) +(?P<year>\d+) +(?P<zone>\S+)")
# Nearly every date ends so, and needs no rewriting: `:20 -0700`, `:20 +0000 (UTC)` or `:20 2016`.
_PLAIN_ENDING = re.compile(r":\d\d:[0-5]\d [+-]?\d{4}(?: \(\w+\))?\Z")
_LEAP_SECOND = re.compile(r"(?<=:\d\d):6[01]")
# What follows the time: `CEST`, `GMT+2`, `GMT +0200` or `+02:00`.
_ZONE = re.compile(
    r"(?<=:\d\d) ?(?:(?:GMT|UTC?)? ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?"
    r"|(?P<name>[A-Z]{3,4}(?: DST)?))\b",
    re.ASCII | re.IGNORECASE,
)
# Names that mean one thing, beside the American ones that the standard library knows. IST and CST mean several.
_OFFSETS = {
    name: offset
    for offset, names in {
        "+0000": "WET",
        "+0100": "BST CET MET MEZ WAT WEST",
        "+0200": "CAT CEST EET MEST MESZ SAST",
        "+0300": "EAT EEST MSK",
        "+0800": "AWST HKT SGT",
        "+0900": "JST KST",
        "+0930": "ACST",
        "+1000": "AEST",
        "+1030": "ACDT",
        "+1100": "AEDT",
        "+1200": "NZST",
        "+1300": "NZDT",
        "-0300": "ART BRT",
        "-0800": "AKDT",
        "-0900": "AKST",
        "-1000": "HST",
    }.items()
    for name in names.split()
} | {"CET DST": "+0200", "MET DST": "+0200"}
_KNOWN_ZONE = re.compile(r"GMT|UTC|[AECMP][SD]T")
_CLOCK_SKEW = timedelta(days=2)


def read_date(text: str) -> datetime | None:
    """RFC 5322, asctime, git's default or ISO 8601. Without a zone it is UTC."""
    text = text[:200].strip()
    try:
        if text[:4].isdigit():
            moment = datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-")).replace(microsecond=0)
        else:
            moment = parsedate_to_datetime(_as_rfc_5322(text))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, IndexError):
        return None
    return moment if moment.year in _YEARS else None


def from_epoch(epoch: float) -> datetime | None:
    """In seconds, or in milliseconds as JavaScript counts: no date that we accept can be read both ways."""
    try:
        moment = datetime.fromtimestamp(int(epoch) // (1000 if epoch > 1e11 else 1), UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment if moment.year in _YEARS else None


def sending_time(date: str, stamps: Iterable[str], separator: datetime | None) -> datetime | None:
    """The `Date` header, unless it is unreadable or later than the mail's arrival.

    `stamps` are the times that servers wrote on it, the most trusted first.
    """
    claimed = read_date(date)
    stamped = filter(None, map(read_date, stamps))
    arrived = next(stamped, None)
    if claimed is None:
        return arrived or separator
    if arrived and _has_unknown_zone(date) and abs(arrived - claimed) < _CLOCK_SKEW:
        return arrived
    if arrived:
        early = claimed - _CLOCK_SKEW
        return arrived if arrived < early and all(other < early for other in stamped) else claimed
    if separator and claimed.year >= _DOUBTED_FROM_YEAR and claimed > separator + _CLOCK_SKEW:
        return separator
    return claimed


def _as_rfc_5322(text: str) -> str:
    """Rewrites what `parsedate_to_datetime` would refuse or misread."""
    if _PLAIN_ENDING.search(text):
        return text
    text = _LEAP_SECOND.sub(":59", _ZONE.sub(_as_offset, text))
    if git := _GIT_DATE.match(text):
        return git.expand(r"\g<day> \g<month> \g<year> \g<time> \g<zone>")
    return text


def _as_offset(zone: re.Match[str]) -> str:
    if zone["name"]:
        return f" {_OFFSETS.get(zone['name'].upper(), zone['name'])}"
    return f" {zone['sign']}{zone['hours']:0>2}{zone['minutes'] or '00'}"


def _has_unknown_zone(date: str) -> bool:
    zone = _ZONE.search(date[:200])
    return bool(
        zone and (name := (zone["name"] or "").upper()) and name not in _OFFSETS and not _KNOWN_ZONE.fullmatch(name)
    )
