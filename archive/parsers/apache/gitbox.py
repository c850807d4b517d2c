"""GitBox notifications, 2017 to today: `USER VERB #N:`, a `URL:` line, then indented text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archive.parsers import text
from archive.parsers.github_names import LOGIN, NUMBER, Place, place_of
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.mail.subjects import title_in_subject
from archive.parsers.observations import (
    Action,
    CommentKind,
    CommentSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Observation,
    ThreadSeen,
)

FIRST_LINE = re.compile(
    rf"(?P<user>{LOGIN}) (?P<verb>opened a new|reopened(?: a)?|closed|merged|edited a comment on"
    r"|(?:removed|deleted) a comment on|commented on(?P<review> a change in| code in| a diff in)?)"
    rf" (?:pull request|PR|issue),? #(?P<number>{NUMBER}):"
)
_HEAD = re.compile(
    rf"\s*+{FIRST_LINE.pattern}(?P<title>[^\n]*+(?:\n(?!URL:)[^\n]*+){{0,5}})\nURL:\s{{0,5}}(?P<url>\S+)[^\n]*"
)
_NOTICE = "This is an automated message from the Apache Git Service."
_FOOTER_TEXT = f"{_NOTICE} To respond to the message, please log on to GitHub and use the URL above to go to"
_FOREIGN_DIFF = ("This is a PR merged from a forked repository.", "As this is a foreign pull request")
_UNSUBSCRIBE = re.compile(r"To unsubscribe, e-mail: ([\w.-]{1,64})-unsubscribe(@[\w.-]{1,99}?\.apache\.org)")
_EVENTS = {
    "opened": EventKind.OPENED,
    "reopened": EventKind.REOPENED,
    "closed": EventKind.CLOSED,
    "merged": EventKind.MERGED,
}
_ACTIONS = {"edited": Action.EDITED, "removed": Action.REMOVED, "deleted": Action.REMOVED}
_INDENT = 3
_REVIEW_RULE = "#" * 10
_PATH_LABEL = "File path:"
_TEXT_LABELS = ("Review comment:", "Review Comment:")


class ReviewBlock(NamedTuple):
    path: str
    hunk: str
    text: list[str]


def parse(mail: ParsedMail) -> list[Observation] | None:
    head = _HEAD.match(mail.body)
    place = place_of(head["url"]) if head else None
    if not head or not place:
        return None
    if mail.snippet and head.end("url") == len(mail.body.rstrip()) and not _is_whole(place, head):
        return None
    rest = mail.body[head.end() :]
    lines, ended = _without_footer(rest, mail.snippet)
    if not mail.lists and ended and (found := _UNSUBSCRIBE.search(rest[-600:])):
        mail.lists = ((found[1] + found[2]).lower(),)
    cut = not ended and (mail.snippet or (mail.fidelity is Fidelity.RELAYED and _cut_by_relay(rest)))
    title, title_is_cut = " ".join(head["title"].split()), False
    if not title:
        title, title_is_cut = title_in_subject(mail.subject, place, head["user"])
    thread = ThreadSeen(
        repo=place.repo,
        number=place.number,
        kind=place.kind,
        title=title or None,
        title_is_cut=title_is_cut,
        **mail.provenance,
    )
    return [thread, *_contents(mail, head, place, lines, cut)]


def _contents(
    mail: ParsedMail, head: re.Match[str], place: Place, lines: list[str], cut: bool
) -> Iterator[Observation]:
    user, verb = head["user"], head["verb"].partition(" ")[0]

    def comment(kind: CommentKind, lines: list[str], cut: bool) -> CommentSeen:
        seen = CommentSeen(
            repo=place.repo,
            number=place.number,
            kind=kind,
            author=user,
            body="",
            action=_ACTIONS.get(verb, Action.WROTE),
            **mail.provenance,
        )
        seen.body, seen.fidelity = text.indented_text(lines, _INDENT, mail.fidelity)
        # GitHub has no empty comments, so the text of an empty one was lost on the way.
        seen.truncated = cut or not seen.body
        return seen

    if event := _EVENTS.get(verb):
        opener = user if event is EventKind.OPENED else None
        yield EventSeen(repo=place.repo, number=place.number, kind=event, actor=user, opener=opener, **mail.provenance)
        if event in (EventKind.OPENED, EventKind.REOPENED):
            description = comment(CommentKind.DESCRIPTION, _without_foreign_diff(lines), cut)
            if description.body not in ("", "(no comment)"):
                yield description
        return

    is_review = bool(head["review"]) or (place.anchor or "").startswith("discussion_r")
    blocks = _review_blocks(lines, reflowed=mail.fidelity is Fidelity.REFLOWED) if is_review else []
    for position, block in enumerate(blocks):
        seen = comment(CommentKind.REVIEW, block.text, cut and position == len(blocks) - 1)
        seen.path, seen.hunk, seen.position = block.path, block.hunk, position
        seen.anchor, seen.follows = (None, place.anchor) if position else (place.anchor, None)
        yield seen
    if not blocks:
        seen = comment(CommentKind.REVIEW if is_review else CommentKind.COMMENT, lines, cut)
        seen.anchor = place.anchor
        yield seen


def _is_whole(place: Place, head: re.Match[str]) -> bool:
    """Whether the URL that a snippet ends with can be trusted. A cut one names another item."""
    needs_anchor = head["verb"].partition(" ")[0] not in _EVENTS
    return (
        place.number == int(head["number"])
        and not head["url"].endswith("...")
        and (not needs_anchor or place.anchor is not None)
    )


def _without_footer(rest: str, snippet: bool) -> tuple[list[str], bool]:
    """The lines before the footer, and whether it was there. What people wrote is indented; it is not."""
    start = rest.rfind(f"\n{_NOTICE}")
    if start < 0 and snippet:
        last = rest.rfind("\nThis")
        if last >= 0 and _FOOTER_TEXT.startswith(" ".join(rest[last:].split()).removesuffix("...").rstrip()):
            start = last
        elif rest.rstrip().endswith(f"\n{'-' * 64}"):
            start = len(rest.rstrip())
    if start < 0:
        return without_footers(rest).split("\n"), False
    lines = rest[:start].split("\n")
    if lines[-1].startswith("--") and not lines[-1].strip("- "):
        lines.pop()
    return lines, True


def _without_foreign_diff(lines: list[str]) -> list[str]:
    end = next((index for index, line in enumerate(lines) if line.startswith(_FOREIGN_DIFF)), len(lines))
    return lines[:end]


def _cut_by_relay(rest: str) -> bool:
    """Jira relays stop at the first `-- `, such as the one in `<!-- ` or in a table's rule."""
    last_line = rest.rpartition("\n")[2]
    return bool(last_line) and last_line.endswith(("<!", "-", " ")) and bool(last_line.strip())


def _review_blocks(lines: list[str], reflowed: bool) -> list[ReviewBlock]:
    """The `##########` blocks of a review mail: a path, a hunk and a comment each."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[start].rstrip() == f" {_REVIEW_RULE}":
        return _first_generation_blocks(lines[start:], reflowed)
    # Hunk lines have a prefix and comment lines an indent, so only real markers are flush left.
    heads: list[tuple[int, int]] = []
    for index in range(start, len(lines)):
        if lines[index].startswith("##") and (end := _block_head_end(lines, index, first=index == start)):
            heads.append((index, end))
    if not heads or heads[0][0] != start:
        return []
    found = []
    for (index, end), following in zip(heads, [head for head, _ in heads[1:]] + [len(lines)], strict=True):
        label = "".join(lines[index + 1 : end - 1]).strip()
        rest = lines[end:following]
        split = next((n for n, line in enumerate(rest) if line.rstrip() in _TEXT_LABELS), len(rest))
        comment = rest[split + 1 :]
        if label.startswith(_PATH_LABEL):
            path = label.removeprefix(_PATH_LABEL).strip()
            # The second generation gives the first line seven spaces and the others three.
            if comment and comment[0].startswith(" " * 7):
                comment[0] = comment[0][4:]
        else:
            path = label.removesuffix(":")
        found.append(ReviewBlock(path, _hunk(rest[:split], reflowed), comment))
    return found


def _block_head_end(lines: list[str], index: int, first: bool) -> int | None:
    """Where the head that starts at `index` ends. Search pages shrink the rule and wrap the path."""
    rule = lines[index].rstrip()
    if rule != _REVIEW_RULE and not (first and rule == "##"):
        return None
    for end in (index + 2, index + 3):
        label = "".join(lines[index + 1 : end]).strip()
        closed = lines[end].rstrip() == rule if end < len(lines) else first and end == len(lines)
        if closed and "##" not in label[:2] and (label.startswith(_PATH_LABEL) or label.endswith(":")):
            return end + 1
    return None


def _first_generation_blocks(lines: list[str], reflowed: bool) -> list[ReviewBlock]:
    """One block, whose markers have one leading space, just as a hunk's context lines do."""
    end = next((n for n in (2, 3) if n < len(lines) and lines[n].strip() == _REVIEW_RULE), None)
    if end is None:
        return []
    path = "".join(lines[1:end]).strip().removeprefix(_PATH_LABEL).strip()
    rest = lines[end + 1 :]
    labels = [index for index, line in enumerate(rest) if line.rstrip() == f" {_TEXT_LABELS[0]}"]
    split = labels[-1] if labels else len(rest)
    hunk = rest[:split]
    if hunk:
        hunk[0] = hunk[0].removeprefix(" ")
    return [ReviewBlock(path, _hunk(hunk, reflowed), rest[split + 1 :])]


def _hunk(lines: list[str], reflowed: bool) -> str:
    if reflowed:
        lines = text.unwrapped(lines, starts=" +-@\\")
    if lines and not lines[-1].strip():
        lines = lines[:-1]
    return "\n".join(lines).strip("\n") if any(line.strip() for line in lines) else ""
