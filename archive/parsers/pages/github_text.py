"""The copied text of a GitHub pull request page. It has days but no times, ids or repository name."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from archive.originals import NO_REPOSITORY, UnreadableError
from archive.parsers import text
from archive.parsers.dates import read_date
from archive.parsers.github_names import LOGIN, NUMBER, REPO, SHA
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
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
# Recent dates lack the year or are relative. They mark an entry, but give no date.
_DAY = (
    rf"(?:on )?(?P<day>(?:{_MONTH} [0-9]{{1,2}}|[0-9]{{1,2}} {_MONTH})(?:,? [0-9]{{4}})?"
    r"|(?:[0-9]{1,2}|an?) [a-z]{3,7} ago|yesterday|now|last (?:week|month|year))(?: [0-9]{2}:[0-9]{2})?"
)
_WHO = rf"^(?P<avatar>@{LOGIN} )?(?!previously\b)(?P<user>{LOGIN})(?: (?P<app>bot|Bot|AI))?"
_EDITED = rf"(?: •)?(?P<edited> edited(?: by {LOGIN})?)?[\x20]*$"
_PATH = r"(?P<path>[\w.@+-]{0,200}[./][\w./@+-]{1,300})"


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", _GAP), re.MULTILINE)


_TITLE = re.compile(rf"^(?P<title>.{{1,500}}?) ?# ?(?P<number>{NUMBER}) *$", re.MULTILINE)
_SUMMARY = _phrase(rf"(?P<user>{LOGIN}) (?P<verb>wants to merge|merged) [0-9,]+ commits? into")
_FORK = _phrase(rf"from\s{{0,4}}(?P<user>{LOGIN}):")
# Beside the repository's name, above the title.
_PRIVATE = re.compile(r"(?:^|/ ?[\w.-]{1,100} )(?:Private|Internal)(?: archive)? *$", re.MULTILINE)
_STATE = re.compile(r"^(Open|Draft|Closed|Merged)\b", re.MULTILINE)
_COMMENT = _phrase(rf"{_WHO} (?:commented(?: {_DAY})?|left a comment){_EDITED}")
_BY_AUTHOR = _phrase(rf"\bAuthor$ {_WHO.removeprefix('^')} commented")
_REVIEW_COMMENT = _phrase(rf"{_WHO} {_DAY}{_EDITED}")
_REVIEWED_FILE = _phrase(
    rf"^(?:Comment thread {_PATH}|{_PATH.replace('path', 'file')}"
    r"(?= (?:Outdated|Show resolved|Comment on lines|@@|Copy link)))"
)
_EVENTS = {
    EventKind.MERGED: _phrase(rf"{_WHO} merged commit (?P<detail>{SHA}) into\s?(?P<base>\S+) {_DAY}"),
    EventKind.CLOSED: _phrase(rf"{_WHO} closed this(?: in (?P<detail>{SHA}))? {_DAY}"),
    EventKind.REOPENED: _phrase(rf"{_WHO} reopened this {_DAY}"),
    EventKind.APPROVED: _phrase(rf"{_WHO}(?: previously)? approved these changes {_DAY}"),
    EventKind.CHANGES_REQUESTED: _phrase(rf"{_WHO}(?: previously)? requested changes {_DAY}"),
    EventKind.REFERENCED: _phrase(
        rf"{_WHO} (?:pushed|added) a commit(?: to (?P<detail>{REPO}))? that referenced this pull request {_DAY}"
    ),
}
_OTHER_ENTRY = _phrase(
    rf"{_WHO} (?:mentioned this|reviewed|review requested|requested (?:a review|review)|added|removed|changed the"
    rf"|force-pushed|deleted the|self-assigned|marked this|assigned|dismissed)(?:[\s\S]{{0,400}}?) {_DAY}[\x20]*$"
)
_COMMIT = re.compile(rf"^(?:@{LOGIN} ?){{1,9}}\n(?P<subject>[^\n]{{1,500}})\n(?P<sha>[0-9a-f]{{7}}) *$", re.M)
_AVATAR = re.compile(rf"^@{LOGIN}\n(?=Copy link)", re.MULTILINE)
_PAGE_END = _phrase(r"^(?:Sign up for free to (?:join|subscribe)|Add this suggestion to a batch|[0-9]+ participants?$)")
_FURNITURE = re.compile(
    r"Loading|Copy link|Copy Markdown|All reactions|Uh oh!|Choose a reason for hiding this comment"
    r"|The reason will be displayed to describe this comment to others\..*|There was a problem hiding this comment\."
    r"|Sorry, something went wrong\.|There was an error while loading\. Please reload this page ?\."
    r"|No description provided\.|View reviewed changes"
)
# These stand before or after a header, and so at either end of a text.
_BADGE = re.compile(r"(?:(?:Member|Owner|Collaborator|Contributor|Author|First-time contributor) ?)*")


def is_pull_request(page: str) -> bool:
    return bool(_SUMMARY.search(page, 0, 20_000) and _TITLE.search(page, 0, 20_000))


def parse(page: str, repo: str) -> list[Observation]:
    summary = _SUMMARY.search(page)
    titles = list(_TITLE.finditer(page, 0, summary.start())) if summary else []
    if not summary or not titles:
        raise UnreadableError("a GitHub page, but the pull request's title and number are missing")
    if not repo:
        raise UnreadableError(NO_REPOSITORY)
    number = int(titles[-1]["number"])
    if end := _PAGE_END.search(page, summary.end()):
        page = page[: end.start()]
    comments = list(_comments(page, number))
    opener = summary["user"] if summary["verb"].startswith("wants") else None
    opened = None
    # The first box is the description, unless the copy left it out. A merged page does not say whose it is,
    # but marks their later comments.
    opener = opener or next((found["user"] for found in _BY_AUTHOR.finditer(page)), None) or _fork_owner(page, summary)
    if comments and comments[0].kind is CommentKind.COMMENT and opener in (None, comments[0].author):
        comments[0].kind, opener, opened = CommentKind.DESCRIPTION, comments[0].author, comments[0].when
    public = False if _PRIVATE.search(page, 0, titles[0].start()) else None
    found: list[Observation] = [
        ThreadSeen(number=number, kind=ThreadKind.PULL, title=titles[-1]["title"].strip(), public=public),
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


def _fork_owner(page: str, summary: re.Match[str]) -> str | None:
    """Unless that is an organisation, which has no avatar beside a commit or comment."""
    fork = _FORK.search(page, summary.end(), summary.end() + 600)
    return fork["user"] if fork and re.search(rf"^@{re.escape(fork['user'])}(?![\w-])", page, re.MULTILINE) else None


def _comments(page: str, number: int) -> Iterator[CommentSeen]:
    """A comment's text runs from its header to whatever entry comes next."""
    headers = list(_COMMENT.finditer(page))
    events = [found for phrase in _EVENTS.values() for found in phrase.finditer(page)]
    people = {found["user"] for found in (*headers, *events)}

    def is_entry(found: re.Match[str]) -> bool:
        """Prose can read "We removed it on Jan 5, 2020" too."""
        alone = page[found.end("user") : found.end("user") + 1] == "\n"
        return bool(found["avatar"]) or found["user"] in people or (alone and found.re is _OTHER_ENTRY)

    others = list(filter(is_entry, _OTHER_ENTRY.finditer(page)))
    people |= {found["user"] for found in others}
    taken = {found.end() for found in (*headers, *events, *others)}
    reviews = [found for found in _REVIEW_COMMENT.finditer(page) if is_entry(found) and found.end() not in taken]
    files = list(_REVIEWED_FILE.finditer(page))
    entries = (*headers, *events, *others, *reviews, *files, *_COMMIT.finditer(page), *_AVATAR.finditer(page))
    starts, file_starts = sorted({found.start() for found in entries} | {len(page)}), [found.start() for found in files]
    for head in sorted([*headers, *reviews], key=re.Match.start):
        end = starts[bisect_left(starts, head.end())]
        is_review = head.re is _REVIEW_COMMENT
        above = files[position - 1] if is_review and (position := bisect_left(file_starts, head.start())) else None
        yield CommentSeen(
            number=number,
            kind=CommentKind.REVIEW if is_review else CommentKind.COMMENT,
            author=_user(head),
            body=_prose(page[head.end() : end]),
            path=above["path"] or above["file"] if above else None,
            when=_day(head),
            was_edited=bool(head["edited"]),
        )


def _prose(box: str) -> str:
    lines = [re.sub(r"^( *)• ", r"\1- ", line) for line in box.split("\n") if not _FURNITURE.fullmatch(line.strip())]
    filled = [index for index, line in enumerate(lines) if not _BADGE.fullmatch(line.strip())]
    return text.joined(lines[filled[0] : filled[-1] + 1]) if filled else ""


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
    written = found["day"] or ""
    month, day, year = (re.search(part, written) for part in ("[A-Z][a-z]{2}", r"\b[0-9]{1,2}\b", "[0-9]{4}"))
    date = read_date(f"{day[0]} {month[0]} {year[0]} 00:00:00 +0000") if month and day and year else None
    return Moment(date, Precision.DAY) if date else None
