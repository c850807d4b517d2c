"""Puts a report together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from archive.models import StoredCount
from archive.queries.conversation import Provenance
from archive.reports import talk
from archive.reports.ballots import ballots
from archive.reports.parts import Ballot, Count, Discussed, Figure, Links, Listed
from archive.reports.pulls import Pulls
from archive.reports.scopes import Period, Scope
from archive.store.counts import scope_id
from archive.text.display import count_of


@dataclass(frozen=True, slots=True)
class Report:
    """Its fields are the keys of the JSON. docs/reports.md says what each means."""

    scope: str
    since: str
    until: str
    before_since: str
    before_until: str
    opened: int
    merged: int
    new_contributors: list[str]
    median_hours_to_merge: float | None
    median_hours_to_first_review: float | None
    figures: dict[str, Figure]
    unit: str
    opened_over_time: list[Count]
    merged_over_time: list[Count]
    merged_by_new_contributor: list[Count]
    reviewers: list[Count]
    still_open: Count
    waiting_longest: list[Listed]
    most_discussed: list[Discussed]
    votes: list[Ballot]
    merged_list: list[Listed]
    landed_list: list[Listed]
    caveats: list[str]


def report_on(scope: Scope, period: Period, link_to: Callable[[str], str] = str) -> Report:
    links = Links(scope, link_to)
    pulls = Pulls(links, period)
    newcomers, (still_open, oldest), votes = pulls.new_contributors(), pulls.waiting(), ballots(links, period)
    return Report(
        scope=scope.name,
        since=period.since,
        until=period.until,
        before_since=period.before().since,
        before_until=period.before().until,
        opened=len(pulls.opened),
        merged=len(pulls.merged),
        new_contributors=[one.label for one in newcomers],
        median_hours_to_merge=pulls.hours_to_merge(),
        median_hours_to_first_review=pulls.hours_to_first_review(),
        figures=pulls.figures(),
        unit=period.unit,
        opened_over_time=pulls.over_time("opened"),
        merged_over_time=pulls.over_time("merged"),
        merged_by_new_contributor=newcomers,
        reviewers=pulls.reviewers(),
        still_open=still_open,
        waiting_longest=oldest,
        most_discussed=talk.most_discussed(links, period),
        votes=votes,
        merged_list=[pulls.listed(row, row.ended) for row in pulls.merged],
        landed_list=[pulls.listed(row, row.ended) for row in pulls.landed],
        caveats=list(_caveats(scope, period, pulls, bool(votes))),
    )


def _caveats(scope: Scope, period: Period, pulls: Pulls, has_votes: bool) -> Iterator[str]:
    named = StoredCount.objects.filter(scope__any=[scope_id("sources", row.id) for row in scope.repositories])
    sources = Provenance.named(named.values_list("label", flat=True))
    if sources.caveat:
        yield sources.caveat
    if "backup" not in sources.kinds:
        yield "A change that was pushed by hand counts as landed only if the archive has the mail of its commit."
    if first := scope.threads().exclude(created=None).order_by("created").values_list("created", flat=True).first():
        yield f"Its first known thread is of {first:%Y-%m-%d}. Someone who contributed only before that counts as new."
    if undated := pulls.undated_merges():
        yield f"{count_of(undated, 'merge')} without a known time cannot be put in any period."
    if "T" in period.since:
        yield "A tag stands for the time when it was pushed. What was merged in between may be on another branch."
    if has_votes:
        yield "Only plain votes sent before the result are counted. One is marked as binding only if its voter said so."
    if not scope.lists:
        yield "The archive has no mailing list of this project, and so knows of no votes."
