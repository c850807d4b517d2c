"""The steps of a report as a bar chart."""

from datetime import date

from archive.reports.parts import Count
from archive.web.views.chart import STEP, Bar, Chart, paths_of


def chart_of_counts(counts: list[Count]) -> Chart | None:
    """The label of each is its first day."""
    if not (peak := max(one.count for one in counts)):
        return None
    bars = [
        Bar(one.label[:7], f"From {one.label}: {one.count:,}", *paths_of(place, one.count / peak), one.url)
        for place, one in enumerate(counts)
        if one.count
    ]
    first, last = (date.fromisoformat(one.label) for one in (counts[0], counts[-1]))
    return Chart(bars, len(counts) * STEP, first, last, peak)
