"""The answer for some lines, as text for a terminal or a coding agent. Headings are the lines that are not indented."""

import textwrap
from collections.abc import Iterator
from itertools import pairwise

from django.conf import settings

from archive.rendering.answers import Record, link_of, one_line
from archive.text.display import count_of, inert_line, shown

_WIDTH = 100
_LINES_OF_CODE, _COMMENTS_OF_A_REVIEW = 8, 4
_LINES_OF_A_COMMENT, _LINES_OF_A_MESSAGE = 6, 12


def why_lines(found: Record) -> Iterator[str]:
    lines = found["lines"]
    yield f"{one_line(found['path'])} in {found['repo']}"
    for line in lines[:_LINES_OF_CODE]:
        yield f"  {line['number']:>4}  {inert_line(shown(line['text'].expandtabs(4)))}".rstrip()
    if len(lines) > _LINES_OF_CODE:
        yield f"        and {len(lines) - _LINES_OF_CODE} more"
    groups = _by_pull(found["changes"])
    for changes in (changes for changes in groups if not changes[0]["earlier"]):
        yield from ("", *_pull(found, changes))
    for ticket in found["tickets"]:
        state = one_line(ticket["resolution"] or ticket["state"])
        yield from ("", f"Ticket {ticket['key']}", f"  {one_line(ticket['title'])} ({state})", f"    {link_of(ticket)}")
        yield from _quoted(ticket["description"], _LINES_OF_A_COMMENT)
    yield from ("", *_reviews(found))
    if others := [reference for reference in found["references"] if reference["kind"] != "ticket"]:
        yield from ("", "Related issues, pull requests and mail")
        for reference in others:
            yield from (f"  {one_line(reference['title'])}", f"    {link_of(reference)}")
    if earlier := [changes for changes in groups if changes[0]["earlier"]]:
        yield from ("", "Earlier changes")
        for changes in earlier:
            thread = next(iter(changes[0]["threads"]), None)
            yield f"  {_name(thread)}" if thread else f"  {_commit(changes[0])}"
            yield f"    {link_of(thread) if thread else _commit_link(found, changes[0])}"
            yield from (f"    {one_line(text)}." for text in (thread["became"] if thread else ()))


def review_threads(comments: list[Record]) -> list[list[Record]]:
    starts = [index for index, comment in enumerate(comments) if not comment["is_reply"]]
    return [comments[start:end] for start, end in pairwise([*starts, len(comments)])]


def state_of(thread: Record) -> str:
    """With what became of it."""
    return one_line("; ".join([thread["state"], *(text[0].lower() + text[1:] for text in thread["became"])]))


def _by_pull(changes: list[Record]) -> list[list[Record]]:
    """A commit of no known pull request is alone."""
    groups: dict[object, list[Record]] = {}
    for change in changes:
        groups.setdefault(change["threads"][0]["number"] if change["threads"] else change["commit"], []).append(change)
    return list(groups.values())


def _pull(found: Record, changes: list[Record]) -> Iterator[str]:
    first = changes[0]
    yield "Moved here by" if first["move"] else "Written in"
    # The others matter only if the likeliest may be wrong.
    for thread in first["threads"][: 1 if first["threads"] and first["threads"][0]["certain"] else None]:
        yield from (f"  {_name(thread)}", f"    {link_of(thread)}")
        yield from (f"    {one_line(text)}." for text in thread["became"])
        if not thread["certain"]:
            yield f"    Evidence: {thread['evidence']}."
        if thread is first["threads"][0]:
            yield from _quoted(thread["description"], _LINES_OF_A_COMMENT)
    for change in changes:
        yield from (f"  {_commit(change)}{', since changed' * change['earlier']}", f"    {_commit_link(found, change)}")
        yield from _quoted("" if change["earlier"] else change["body"], _LINES_OF_A_MESSAGE)
    yield from (f"  The commit names #{number}, which the archive does not have." for number in first["missing"])
    if not (first["threads"] or first["missing"]):
        yield "  Its pull request is not known. It may have been pushed without one, or the archive may lack it."


def _name(thread: Record) -> str:
    facts = f"{thread['state']}, by {one_line(thread['author'])}"
    released = f", first released in {one_line(thread['release'])}" if thread["release"] else ""
    return f"#{thread['number']} {one_line(thread['title'])} ({facts}{released})"


def _commit(change: Record) -> str:
    day = f", {change['created'][:10]}" if change["created"] else ""
    return f"{change['commit'][:7]} {one_line(change['subject'])} ({one_line(change['author'])}{day})"


def _commit_link(found: Record, change: Record) -> str:
    return link_of({"url": change["url"] or f"{settings.ARCHIVE_GITHUB_URL}/{found['repo']}/commit/{change['commit']}"})


def _reviews(found: Record) -> Iterator[str]:
    threads, these = review_threads(found["reviews"]), "this line" if len(found["lines"]) == 1 else "these lines"
    if threads and threads[0][0]["match"] == "function":
        yield f"No review of {these}. The nearest in {one_line(found['function'])}"
    else:
        yield f"Reviews of {these}"
    for comments in threads:
        first = comments[0]
        note = "on a similar line" if first["match"] == "similar" else "on"
        yield f"  In #{first['number']} ({state_of(first)}), {note}: {one_line(first['code'] or ' ')[:_WIDTH]}"
        yield f"    {link_of(first)}"
        for comment in comments[:_COMMENTS_OF_A_REVIEW]:
            yield f"    {one_line(comment['author'])}, {(comment['created'] or 'undated')[:10]}"
            yield from _quoted(comment["body"], _LINES_OF_A_COMMENT)
        if (more := len(comments) - _COMMENTS_OF_A_REVIEW) > 0:
            yield f"    and {count_of(more, 'more reply', 'more replies')}"
    if not threads:
        yield "  None found."
    if found["partial"]:
        yield "  There were too many reviews to compare or show them all. Ask about fewer lines."


def _quoted(text: str, most_lines: int) -> Iterator[str]:
    paragraphs = shown(text).expandtabs(4).splitlines()
    lines = [line for one in paragraphs for line in textwrap.wrap(one, _WIDTH - 6, break_on_hyphens=False)]
    yield from (f"    > {line}" for line in lines[:most_lines])
    if len(lines) > most_lines:
        yield "    > […]"
