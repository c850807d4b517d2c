"""The copied text of a GitHub pull request page. It has days but no times, ids or repository name."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from archive.originals import UnreadableError
from archive.parsers import text
from archive.parsers.github import LOGIN, NUMBER, REPO, SHA
from archive.parsers.observations import (
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Moment,
    Observation,
    Precision,
    ThreadKind,
    ThreadSeen,
)

# Browsers break these phrases over lines at any space, so every space stands for a short gap.
_GAP = r"\s{1,4}"
_DAY = r"(?:on )?(?P<day>[A-Z][a-z]{2} [0-9]{1,2}, [0-9]{4})"
_WHO = rf"^(?:@{LOGIN} )?(?P<user>{LOGIN})(?: (?P<app>bot|Bot|AI))?"


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", _GAP), re.MULTILINE)


_TITLE = re.compile(rf"^(?P<title>.{{1,500}}?) ?#(?P<number>{NUMBER}) *$", re.MULTILINE)
_SUMMARY = _phrase(rf"(?P<user>{LOGIN}) (?P<verb>wants to merge|merged) [0-9,]+ commits? into")
_STATE = re.compile(r"^(Open|Draft|Closed|Merged) *$", re.MULTILINE)
_COMMENT = _phrase(
    rf"{_WHO} (?:commented(?: {_DAY})?|left a comment)(?: •)?(?P<edited> edited(?: by {LOGIN})?)?[\x20]*$"
)
_EVENTS = {
    EventKind.MERGED: _phrase(rf"{_WHO} merged commit (?P<detail>{SHA}) into\s?(?P<base>\S+) {_DAY}"),
    EventKind.CLOSED: _phrase(rf"{_WHO} closed this(?: in (?P<detail>{SHA}))? {_DAY}"),
    EventKind.REOPENED: _phrase(rf"{_WHO} reopened this {_DAY}"),
    EventKind.APPROVED: _phrase(rf"{_WHO} approved these changes {_DAY}"),
    EventKind.CHANGES_REQUESTED: _phrase(rf"{_WHO} requested changes {_DAY}"),
    EventKind.REFERENCED: _phrase(
        rf"{_WHO} (?:pushed|added) a commit(?: to (?P<detail>{REPO}))? that referenced this pull request {_DAY}"
    ),
}
_OTHER_ENTRY = _phrase(
    rf"{_WHO} (?:mentioned this|reviewed|requested (?:a review|review)|added|removed|changed the|force-pushed"
    rf"|deleted the|self-assigned|marked this|assigned)[^\n]{{0,300}}?\s{{1,4}}{_DAY}"
)
_COMMIT = re.compile(rf"^(?:@{LOGIN} ?){{1,9}}\n(?P<subject>[^\n]{{1,500}})\n(?P<sha>[0-9a-f]{{7}}) *$", re.M)
_COMMENT_START = re.compile(rf"^(?:@{LOGIN}\n)?Copy link *$", re.MULTILINE)
_PAGE_END = _phrase(r"^(?:Sign up for free to (?:join|subscribe)|Add this suggestion to a batch|[0-9]+ participants?$)")
_FURNITURE = {
    "Loading",
    "Choose a reason for hiding this comment",
    "The reason will be displayed to describe this comment to others. Learn more.",
    "There was a problem hiding this comment.",
    "Sorry, something went wrong.",
    "All reactions",
    "Uh oh!",
    "There was an error while loading. Please reload this page.",
    "No description provided.",
}


def is_pull_request(page: str) -> bool:
    return bool(_SUMMARY.search(page, 0, 20_000) and _TITLE.search(page, 0, 20_000))


def parse(page: str, repo: str) -> list[Observation]:
    summary = _SUMMARY.search(page)
    titles = list(_TITLE.finditer(page, 0, summary.start())) if summary else []
    if not summary or not titles:
        raise UnreadableError("a GitHub page, but the pull request's title and number are missing")
    if not repo:
        raise UnreadableError(
            "the text of a GitHub page does not name its repository; import it again with --repo OWNER/NAME"
        )
    number = int(titles[-1]["number"])
    if end := _PAGE_END.search(page, summary.end()):
        page = page[: end.start()]
    comments = list(_comments(page, number))
    opener = summary["user"] if summary["verb"].startswith("wants") else None
    opened = None
    # The first box is the description, unless the copy left it out.
    if comments and comments[0].when and opener in (None, comments[0].author):
        comments[0].kind, opener, opened = CommentKind.DESCRIPTION, comments[0].author, comments[0].when
    found: list[Observation] = [
        ThreadSeen(number=number, kind=ThreadKind.PULL, title=titles[-1]["title"].strip()),
        EventSeen(number=number, kind=EventKind.OPENED, actor=opener, opener=opener, when=opened),
        *(comment for comment in comments if comment.body),
        *_timeline(page, number),
    ]
    state = _STATE.search(page, titles[-1].end(), summary.end())
    if summary["verb"] == "merged":
        found.append(EventSeen(number=number, kind=EventKind.MERGED, actor=summary["user"]))
    elif state and state[1] == "Closed":
        found.append(EventSeen(number=number, kind=EventKind.CLOSED, actor=None))
    for seen in found:
        seen.repo, seen.fidelity = repo, Fidelity.RENDERED
    return found


def _comments(page: str, number: int) -> Iterator[CommentSeen]:
    """A comment's text runs from its header to whatever entry comes next."""
    entries = (_COMMENT, _COMMENT_START, _COMMIT, _OTHER_ENTRY, *_EVENTS.values())
    starts = iter(sorted({found.start() for entry in entries for found in entry.finditer(page)}))
    end = 0
    for head in _COMMENT.finditer(page):
        while end < head.end():
            end = next(starts, len(page))
        lines = [line for line in page[head.end() : end].split("\n") if line.strip() not in _FURNITURE]
        yield CommentSeen(
            number=number,
            kind=CommentKind.COMMENT,
            author=_user(head),
            body=text.joined([re.sub(r"^( *)• ", r"\1- ", line) for line in lines]),
            when=_day(head),
            was_edited=bool(head["edited"]),
        )


def _timeline(page: str, number: int) -> Iterator[Observation]:
    for kind, phrase in _EVENTS.items():
        for found in phrase.finditer(page):
            detail = found.groupdict().get("detail") or ""
            yield EventSeen(number=number, kind=kind, actor=_user(found), when=_day(found), detail=detail)
            if detail and kind is not EventKind.REFERENCED:
                branch = found.groupdict().get("base", "").rpartition(":")[2][:500] or None
                yield CommitSeen(sha=detail, partial=True, merged=number, branch=branch, when=_day(found))
    for found in _COMMIT.finditer(page):
        yield CommitSeen(sha=found["sha"], message=found["subject"].strip(), partial=True, proposed_in=number)


def _user(found: re.Match[str]) -> str:
    return f"{found['user']}[bot]" if found["app"] in ("bot", "Bot") else found["user"]


def _day(found: re.Match[str]) -> Moment | None:
    try:
        day = datetime.strptime(" ".join((found["day"] or "").split()), "%b %d, %Y").replace(tzinfo=UTC)
    except ValueError:
        return None
    return Moment(day, Precision.DAY) if day.year > 2000 else None
