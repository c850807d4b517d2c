"""A report as Markdown, for pasting into a board report or release notes, and as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from django.template.defaultfilters import pluralize

from archive.rendering.transcript import label
from archive.reports.parts import Ballot, Cast, Count, Listed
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


def outcome(ballot: Ballot) -> str:
    if not ballot.result:
        return "No result found"
    return "Result unclear" if ballot.result.outcome == "unclear" else ballot.result.outcome.capitalize()


def totals(ballot: Ballot) -> str:
    counts = [
        f"{total.votes} \u00d7 {value}" + f" ({total.binding} marked binding)" * bool(total.binding)
        for value, total in ballot.totals.items()
        if total.votes
    ]
    summary = f"Counted: {', '.join(counts) or 'none'}."
    return summary if ballot.has_call else f"{summary} The archive lacks the call, and may lack votes."


def not_counted(ballot: Ballot) -> list[tuple[str, Cast]]:
    """Each with the words for its link."""
    return [
        *((cast.vote, cast) for cast in (*ballot.unclear, *ballot.withdrawn)),
        *((f"late {vote(cast)}", cast) for cast in ballot.late),
    ]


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
    yield from _section("Votes", ("\n  - ".join(_ballot(one)) for one in report.votes))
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


def _ballot(ballot: Ballot) -> Iterator[str]:
    result = ballot.result
    lead = f"[{outcome(ballot)}]({result.url})" if result else outcome(ballot)
    yield f"**{lead}**: {_thread(ballot.thread)}"
    if result and result.words:
        yield f"Announced on {result.day}: “{label(result.words)}”"
    yield " ".join([totals(ballot), _casts((vote(cast), cast) for cast in ballot.votes)]).strip()
    if others := not_counted(ballot):
        yield f"Not counted: {_casts(others)}"


def _casts(casts: Iterable[tuple[str, Cast]]) -> str:
    return "; ".join(f"[{words}]({cast.url}) {label(cast.voter)}" for words, cast in casts)
