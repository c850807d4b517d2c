"""A report as Markdown, for pasting into a board report or release notes, and as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from django.template.defaultfilters import pluralize

from archive.rendering.transcript import label
from archive.reports.parts import Cast, Count, Listed
from archive.reports.report import Report
from archive.text.display import count_of


def as_json(report: Report) -> dict[str, Any]:
    return dict(msgspec.to_builtins(report))


def as_markdown(report: Report) -> str:
    return "\n\n".join(_sections(report)) + "\n"


def duration(hours: float) -> str:
    if hours < 1:
        return count_of(round(hours * 60), "minute")
    return f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:.1f} days"


def vote(cast: Cast) -> str:
    return cast.vote + {True: " (binding)", False: " (non-binding)", None: ""}[cast.binding]


def _sections(report: Report) -> Iterator[str]:
    yield f"# {label(report.scope)}, {report.since} to {report.until}"
    rows = (
        f"| {one.now.label.capitalize()} | {_link(one.now)} | {_link(one.before)} |" for one in report.figures.values()
    )
    yield "\n".join([f"| | This period | {report.before_since} to {report.before_until} |", "|---|--:|--:|", *rows])
    medians = {"a first review or comment": report.median_hours_to_first_review, "merge": report.median_hours_to_merge}
    yield from _section(
        "Time taken",
        (f"Median time to {what}: {duration(hours)}" for what, hours in medians.items() if hours is not None),
    )
    yield from _section(
        "New contributors", (f"{label(one.label)}: {_link(one)} merged" for one in report.merged_by_new_contributor)
    )
    yield from _section("Who reviewed", (f"{label(one.label)}: {_link(one)}" for one in report.reviewers))
    yield from _section(
        f"Waiting longest, of {_link(report.still_open)} still open", map(_thread, report.waiting_longest)
    )
    yield from _section(
        "Most discussed",
        (
            f"{_thread(one.thread)}: {_link(one.posts)} post{pluralize(one.posts.count)}"
            for one in report.most_discussed
        ),
    )
    yield from _section("Votes", ("\n  - ".join([_thread(one.thread), *map(_cast, one.votes)]) for one in report.votes))
    yield from _section("Merged", map(_thread, report.merged_list))
    yield from _section("Landed by a commit", map(_thread, report.landed_list))
    yield from _section("What this report cannot know", report.caveats)


def _section(heading: str, entries: Iterable[str]) -> Iterator[str]:
    if lines := [f"- {entry}" for entry in entries]:
        yield f"## {heading}\n\n" + "\n".join(lines)


def _link(count: Count) -> str:
    return f"[{count.count:,}]({count.url})"


def _thread(thread: Listed) -> str:
    facts = ", ".join(filter(None, (thread.name, thread.author, thread.day)))
    return f"[{label(thread.title)}]({thread.url}) ({label(facts)})"


def _cast(cast: Cast) -> str:
    return f"[{vote(cast)}]({cast.url}) {label(cast.voter)}"
