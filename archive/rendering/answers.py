"""The API's records as text for a terminal or a coding agent. It needs no archive, so it serves `--server` too."""

import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from archive.rendering.transcript import link_to
from archive.text.display import count_of, inert_line, shown
from archive.why.asking import Asked

Record = dict[str, Any]

_WIDTH = 100
_LINES_OF_CODE, _LINES_OF_A_COMMENT, _COMMENTS_OF_A_REVIEW = 8, 6, 4


def why_lines(asked: Asked, found: Record) -> Iterator[str]:
    """Headings are the lines that are not indented."""
    lines = asked.question.lines
    yield f"{_line(asked.question.paths[0])} in {found['repo']}"
    for number, line in zip(asked.lines, lines[:_LINES_OF_CODE], strict=False):
        yield f"  {number:>4}  {inert_line(shown(line.text.expandtabs(4)))}".rstrip()
    if len(lines) > _LINES_OF_CODE:
        yield f"        and {len(lines) - _LINES_OF_CODE} more"
    for change in (change for change in found["changes"] if not change["earlier"]):
        yield from ("", "Moved here by" if change["move"] else "Commit", _commit(asked, change))
        yield from (f"    {_commit_link(found, change)}", "", "Pull request")
        for thread in change["threads"]:
            yield f"  #{thread['number']} {_line(thread['title'])} ({thread['state']}, by {_line(thread['author'])})"
            yield from (f"    {_link(thread)}", f"    Evidence: {thread['evidence']}.")
        yield from (f"  The commit names #{number}, which the archive does not have." for number in change["missing"])
        if not (change["threads"] or change["missing"]):
            yield "  Not known. The commit may have been pushed without one, or the archive may lack it."
    yield from ("", f"Reviews of {'this line' if len(lines) == 1 else 'these lines'}")
    starts = [index for index, comment in enumerate(found["reviews"]) if not comment["is_reply"]]
    for start, end in pairwise([*starts, len(found["reviews"])]):
        yield from _review(found["reviews"][start:end])
    if not starts:
        yield "  None found."
    if found.get("partial"):
        yield "  There were too many reviews to compare or show them all. Ask about fewer lines."
    if found["references"]:
        yield from ("", "Related issues, pull requests and mail")
        for reference in found["references"]:
            yield from (f"  {_line(reference['title'])}", f"    {_link(reference)}")
    if earlier := [change for change in found["changes"] if change["earlier"]]:
        yield from ("", "Earlier changes")
        for change in earlier:
            yield _commit(asked, change)
            yield f"    {_link(change['threads'][0]) if change['threads'] else _commit_link(found, change)}"


def search_lines(found: Record) -> Iterator[str]:
    yield f"{'' if found['exact'] else 'At least '}{count_of(found['total'], 'conversation')} with all the words."
    yield from map(_line, found["notices"])
    for result in found["results"]:
        name = f"{result['repo']}#{result['number']}" if result["number"] else result["kind"]
        lacks = f"close match, lacks {_line(' '.join(result['lacks']))}" if result["match"] == "close" else None
        facts = (name, "landed" if result["landed"] else result["state"], (result["created"] or "")[:10], lacks)
        yield from ("", f"{', '.join(filter(None, facts))}: {_link(result)}", f"  > {_line(result['title'])}")
        for hit in result["hits"]:
            yield from (f"  {_line(hit['author'])}, {_link(hit)}", f"  > {_line(hit['snippet'])}")


def history_lines(found: Record) -> Iterator[str]:
    for item in found["results"]:
        what = "commit" if item["type"] == "commit" else f"review of line {item['line'] or 'unknown'}"
        yield f"{(item['created'] or 'undated')[:10]} {what} by {_line(item['author'])}: {_link(item)}"
        yield f"  > {_line(item.get('subject') or item.get('body') or '(no text)')[:300]}"
    if not found["results"]:
        yield "Nothing found."


def _commit(asked: Asked, record: Record) -> str:
    change = next(change for change in asked.question.changes if change.sha == record["commit"])
    day = f", {change.authored:%Y-%m-%d}" if change.authored else ""
    return f"  {change.sha[:7]} {_line(change.subject)} ({_line(asked.authors[change.sha])}{day})"


def _commit_link(found: Record, change: Record) -> str:
    return _link({"url": change["url"] or f"/{found['repo']}/commit/{change['commit']}"})


def _review(comments: list[Record]) -> Iterator[str]:
    first = comments[0]
    note = "on a similar line" if first["match"] == "similar" else "on"
    yield from (
        f"  In #{first['number']} ({first['state']}), {note}: {_line(first['code'])[:_WIDTH]}",
        f"    {_link(first)}",
    )
    for comment in comments[:_COMMENTS_OF_A_REVIEW]:
        yield f"    {_line(comment['author'])}, {(comment['created'] or 'undated')[:10]}"
        paragraphs = shown(comment["body"]).expandtabs(4).splitlines()
        lines = [line for one in paragraphs for line in textwrap.wrap(one, _WIDTH - 6, break_on_hyphens=False)]
        yield from (f"    > {line}" for line in lines[:_LINES_OF_A_COMMENT])
        if len(lines) > _LINES_OF_A_COMMENT:
            yield "    > […]"
    if (more := len(comments) - _COMMENTS_OF_A_REVIEW) > 0:
        yield f"    and {count_of(more, 'more reply', 'more replies')}"


def _line(text: str | None) -> str:
    return " ".join(inert_line(shown(text or "unknown")).split())


def _link(record: Record) -> str:
    return inert_line(link_to(record["url"], ""))
