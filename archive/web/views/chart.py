"""The geometry of bar charts, and the chart of a repository's months."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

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
        paths = paths_of(index - first, count / peak)
        bars.append(Bar(f"{month:%Y-%m}", f"{month:%B %Y}: {count:,}", *paths, f"{url}{month:%Y-%m}"))
    return Chart(bars, (last - first + 1) * STEP, _month(first), _month(last), peak)


def paths_of(place: int, share: float) -> tuple[str, str]:
    x, height = place * STEP, max(round(HEIGHT * share), 2)
    return f"M{x} 0h{STEP}v{HEIGHT}H{x}z", f"M{x + 1} {HEIGHT}h{STEP - 2}v-{height}H{x + 1}z"


def _month(index: int) -> date:
    return date(index // 12, index % 12 + 1, 1)
