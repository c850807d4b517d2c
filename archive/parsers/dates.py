"""Dates as mail, git and archive pages write them, in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_tz

# Parsers have no clock, so "the far future" is fixed. Outside these years a date is a broken
# clock or a converter's placeholder.
_YEARS = range(1980, 2050)
# Converters also write made-up mbox separators, so one overrules `Date` only from this year on.
_DOUBTED_FROM_YEAR = 2030
_MONTHS = {
    name: f"{number:02}"
    for number, name in enumerate(
        ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"), 1
    )
}
_MONTH, _TIME = f"(?P<month>{'|'.join(_MONTHS)})", "(?P<time>[0-9]{2}:[0-9]{2}:[0-5][0-9])"
_USUAL = re.compile(
    rf"\w{{3}}, +(?P<day>\d\d?) {_MONTH} (?P<year>[12]\d{{3}}) {_TIME} (?P<zone>[+-][01]\d[0-5]\d)(?: \(\w+\))?",
    re.ASCII,
)
_ASCTIME = re.compile(rf"\w{{3}} {_MONTH} +(?P<day>\d\d?) {_TIME} (?P<year>[12]\d{{3}})(?P<zone>)", re.ASCII)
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
        if usual := _USUAL.fullmatch(text) or _ASCTIME.fullmatch(text):  # Several times as fast as below.
            iso = f"{usual['year']}-{_MONTHS[usual['month']]}-{usual['day']:0>2}T{usual['time']}{usual['zone'] or 'Z'}"
            moment = datetime.fromisoformat(iso).astimezone(UTC)
        elif text[:4].isdigit():
            moment = datetime.fromisoformat(text.removesuffix(" UTC").replace("/", "-"))
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            moment = moment.replace(microsecond=0)
        elif parts := parsedate_tz(_year_before_zone(_ZONE.sub(_as_offset, text))):
            year, month, day, hour, minute, second = parts[:6]
            moment = datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC)
            moment -= timedelta(seconds=parts[9] or 0)
        else:
            return None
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


def _as_offset(zone: re.Match[str]) -> str:
    if zone["name"]:
        return f" {_OFFSETS.get(zone['name'].upper(), zone['name'])}"
    return f" {zone['sign']}{zone['hours']:0>2}{zone['minutes'] or '00'}"


def _has_unknown_zone(date: str) -> bool:
    zone = _ZONE.search(date[:200])
    return bool(
        zone and (name := (zone["name"] or "").upper()) and name not in _OFFSETS and not _KNOWN_ZONE.fullmatch(name)
    )


def _year_before_zone(text: str) -> str:
    """Rewrites `Sun Jul 31 15:57:20 2016 -0700`, whose zone `parsedate_tz` would drop."""
    words = text.split()
    if len(words) >= 6 and words[1].isalpha() and ":" in words[3] and words[4].isdigit():
        return " ".join((words[2], words[1], words[4], words[3], words[5]))
    return text
