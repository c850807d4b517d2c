"""The mirror mailer of 2014 to 2019: `GitHub user X opened a pull request:`."""

import re
from collections.abc import Iterator

from archive.parsers import text
from archive.parsers.apache import gitlog
from archive.parsers.github_names import LOGIN, Place, place_of
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.mail.subjects import title_in_mirror_subject
from archive.parsers.observations import (
    CommentKind,
    CommentSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Observation,
    ThreadSeen,
)

FIRST_LINE = re.compile(
    rf"Git[Hh]ub user (?P<user>{LOGIN}) (?P<verb>opened a pull request|reopened a pull request"
    r"|closed the pull request at|commented on (?:the issue|the pull request|a diff in the pull request)):"
)
_HEAD = re.compile(rf"\s*+{FIRST_LINE.pattern}\s{{1,20}}(?P<url>\S+)[^\n]*")
_EVENTS = {"opened": EventKind.OPENED, "reopened": EventKind.REOPENED, "closed": EventKind.CLOSED}
_INSTRUCTIONS = "You can merge this pull request into a Git repository by running:"
_FOOTER = "If your project is set up for it"
_DIFF_HEAD = re.compile(r"--- Diff: (.*) ---")
_DIFF_END = "--- End diff --"
_INDENT = 4


def parse(mail: ParsedMail) -> list[Observation] | None:
    head = _HEAD.match(mail.body)
    place = place_of(head["url"]) if head else None
    if not head or not place:
        return None
    lines, ended = _without_footer(mail.body[head.end() :])
    title, title_is_cut = title_in_mirror_subject(mail.subject)
    thread = ThreadSeen(
        repo=place.repo,
        number=place.number,
        kind=place.kind,
        title=title or None,
        title_is_cut=title_is_cut,
        **mail.provenance,
    )
    user, event = head["user"], _EVENTS.get(head["verb"].partition(" ")[0])
    cut = mail.snippet and not ended
    if event is None:
        return [thread, _comment(mail, place, user, lines, cut, on_diff="a diff" in head["verb"])]
    opener = None if event is EventKind.CLOSED else user
    happened = EventSeen(repo=place.repo, number=place.number, kind=event, actor=user, opener=opener, **mail.provenance)
    if not opener:
        return [thread, happened]
    return [thread, happened, *_opening(mail, thread, place, user, lines, cut)]


def _opening(
    mail: ParsedMail, thread: ThreadSeen, place: Place, user: str, lines: list[str], cut: bool
) -> Iterator[Observation]:
    end = next((n for n in reversed(range(len(lines))) if lines[n].rstrip() == _INSTRUCTIONS), len(lines))
    cut = cut and end == len(lines)
    description = _comment(mail, place, user, lines[:end], cut, on_diff=False)
    title, _, body = description.body.partition("\n")
    if title.strip():
        # A copy that lost its layout may have wrapped the title.
        doubtful = description.fidelity is Fidelity.REFLOWED
        if not doubtful or thread.title is None or thread.title_is_cut:
            thread.title, thread.title_is_cut = " ".join(title.split()), doubtful
    description.kind, description.body = CommentKind.DESCRIPTION, text.joined(body.split("\n"))
    if description.body:
        yield description
    for commit in gitlog.commits(lines[end:]):
        commit.repo, commit.proposed_in, commit.fidelity = place.repo, place.number, mail.fidelity
        yield commit


def _comment(mail: ParsedMail, place: Place, user: str, lines: list[str], cut: bool, on_diff: bool) -> CommentSeen:
    seen = CommentSeen(
        repo=place.repo,
        number=place.number,
        kind=CommentKind.REVIEW if on_diff else CommentKind.COMMENT,
        author=user,
        body="",
        anchor=place.anchor,
        **mail.provenance,
    )
    written, seen.fidelity = text.indented_text(lines, _INDENT, mail.fidelity)
    lines = written.split("\n")
    if on_diff and (found := _DIFF_HEAD.fullmatch(lines[0].strip())):
        end = next((index for index, line in enumerate(lines) if line.rstrip() == _DIFF_END), len(lines))
        seen.path, seen.hunk, lines = found[1], "\n".join(lines[1:end]), lines[end + 1 :]
    seen.body = text.joined(lines)
    seen.truncated = cut or not seen.body
    return seen


def _without_footer(rest: str) -> tuple[list[str], bool]:
    rest = without_footers(rest)
    start = rest.rfind(f"\n{_FOOTER}")
    lines = (rest if start < 0 else rest[:start]).split("\n")
    if lines[-1].rstrip() == "---":
        return lines[:-1], True
    return lines, start >= 0
