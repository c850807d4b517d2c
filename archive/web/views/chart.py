"""The geometry of bar charts: a repository's months, and the steps of a report."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from archive.queries.reports.parts import Count

STEP, HEIGHT = 10, 100
_FEWEST_MONTHS = 24


class Bar(NamedTuple):
    month: str
    label: str
    # SVG paths: the whole column, which takes the click, and the bar in it.
    slot: str
    outline: str
    url: str = ""


@dataclass(slots=True)
class Chart:
    bars: list[Bar]
    width: int
    first: date
    last: date
    peak: int


def chart_of(counts: dict[str, int], url: str = "") -> Chart | None:
    """`counts` are by `YYYY-MM`. A bar leads to `url` plus its month."""
    by_index = {int(month[:4]) * 12 + int(month[5:]) - 1: count for month, count in counts.items()}
    if not by_index:
        return None
    last, peak = max(by_index), max(by_index.values())
    first = min(*by_index, last - _FEWEST_MONTHS + 1)
    bars = []
    for index, count in sorted(by_index.items()):
        month = _month(index)
        paths = _paths(index - first, count / peak)
        bars.append(Bar(f"{month:%Y-%m}", f"{month:%B %Y}: {count:,}", *paths, f"{url}{month:%Y-%m}"))
    return Chart(bars, (last - first + 1) * STEP, _month(first), _month(last), peak)


def chart_of_counts(counts: list[Count]) -> Chart | None:
    """The label of each is its first day."""
    if not (peak := max(one.count for one in counts)):
        return None
    bars = [
        Bar(one.label[:7], f"From {one.label}: {one.count:,}", *_paths(place, one.count / peak), one.url)
        for place, one in enumerate(counts)
        if one.count
    ]
    first, last = (date.fromisoformat(one.label) for one in (counts[0], counts[-1]))
    return Chart(bars, len(counts) * STEP, first, last, peak)


def _paths(place: int, share: float) -> tuple[str, str]:
    x, height = place * STEP, max(round(HEIGHT * share), 2)
    return f"M{x} 0h{STEP}v{HEIGHT}H{x}z", f"M{x + 1} {HEIGHT}h{STEP - 2}v-{height}H{x + 1}z"


def _month(index: int) -> date:
    return date(index // 12, index % 12 + 1, 1)
