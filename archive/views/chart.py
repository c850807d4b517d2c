"""The geometry of a repository's activity chart: one bar for each month."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

STEP, HEIGHT = 10, 100
_FEWEST_MONTHS = 24


class Bar(NamedTuple):
    month: date
    total: int
    x: int
    y: int
    height: int


@dataclass(slots=True)
class Chart:
    bars: list[Bar]
    width: int
    first: date
    last: date
    peak: int


def chart_of(counts: dict[str, int]) -> Chart | None:
    """`counts` are by `YYYY-MM`."""
    by_index = {int(month[:4]) * 12 + int(month[5:]) - 1: count for month, count in counts.items()}
    if not by_index:
        return None
    last, peak = max(by_index), max(by_index.values())
    first = min(*by_index, last - _FEWEST_MONTHS + 1)
    bars = []
    for index, count in sorted(by_index.items()):
        height = max(round(HEIGHT * count / peak), 2)
        bars.append(Bar(_month(index), count, (index - first) * STEP, HEIGHT - height, height))
    return Chart(bars, (last - first + 1) * STEP, _month(first), _month(last), peak)


def _month(index: int) -> date:
    return date(index // 12, index % 12 + 1, 1)
