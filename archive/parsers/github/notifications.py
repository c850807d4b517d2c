"""GitHub's own notification mail. The Message-ID tells its kind, since the text is anybody's to write."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import NamedTuple

from archive.parsers import text
from archive.parsers.github_names import KINDS, LOGIN, NUMBER, REPO, SHA, THREAD_URL, Place, place_of
from archive.parsers.mail.footers import without_footers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import (
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    Observation,
    ThreadSeen,
)

_MESSAGE_ID = re.compile(
    rf"(?P<repo>{REPO})/(?:repo-)?(?P<kind>pull|issues?|discussions)/(?P<number>{NUMBER})"
    r"(?:/(?P<rest>[^@]+))?@github\.com"
)
_COMMENT_ID = re.compile(r"(c|comments/|r|review/|issue_event/)?([0-9]+)")
_ANCHORS = {
    "r": "discussion_r",
    "review/": "pullrequestreview-",
    "issue_event/": "event-",
    "comments/": "discussioncomment-",
}
_BYLINE = re.compile(rf"\s*@?({LOGIN}) (?:left a comment|created an issue) \({REPO}#[0-9]+\)[ \t]*(?:\n|\Z)")
_REVIEW_LINE = re.compile(rf"\s*@?({LOGIN}) (commented on|approved|requested changes on) this pull request\.")
_VERDICTS = {"approved": EventKind.APPROVED, "requested changes on": EventKind.CHANGES_REQUESTED}
_STATE_LINE = re.compile(rf"\s*(Merged|Closed|Reopened) (?:{REPO})?#[0-9]+(?:[^\n]* via (?:{REPO}@)?({SHA})\b)?")
_PUSHED_COMMIT = re.compile(rf"^({SHA}) +(.*)", re.MULTILINE)
_AFTER_DESCRIPTION = "You can view, comment on, or merge this pull request online at:"
# In the footer of a mail whose text is escaped as if it were HTML.
_ESCAPED_ID = "Message ID: &lt;"
# A mail with no text part has the dash of the HTML. What a person wrote may quote a footer, so the last one counts.
_FOOTER = re.compile(
    r"\n(?:---?|\u2014)[ \xa0]*\n+(?=Reply\sto\sthis\semail|You\sare\sreceiving\sthis|View\sit\son\sGitHub)"
)
_LINK = re.compile(r"https://github\.com/(?!notifications/)[^\s<>]+")
_TRACKING = re.compile(r"(https://github\.com/[^\s?#]{1,300})\?[^\s#>]*")
# GitHub strips `style` from what people write, so only its own hunks have that.
_PLACE = re.compile(r'<p>In <a href="([^"<>]{1,500})">([^<>]{1,4000})</a>:</p>\s*<pre style=[^<>]{1,100}>([^<]*)</pre>')
# Only a hunk's first line is quoted. A person's quotation goes on with `>`, or has one line of prose.
_HUNK = re.compile(r"(?:\A|\n\n)> ((?:@@ |[ +-])[^\n]*(?:\n[ +\\-][^\n]*)+|(?:@@ -|\+)[^\n]*)(?=\n\n)")
_FILE_LINE = re.compile(r"In .{1,500} <https://github\.com/\S{1,300}>:")


class PlaceUnderReview(NamedTuple):
    url: str
    path: str
    # As in the text part: with `> ` before its first line.
    hunk: str


class ReviewComment(NamedTuple):
    anchor: str | None
    path: str | None
    hunk: str
    body: str


def parse(mail: ParsedMail) -> list[Observation] | None:
    """None for mail about anything else, such as a build or a release."""
    if not (named := _MESSAGE_ID.fullmatch(mail.message_id or "")):
        return None
    content, footer = _split_footer(without_footers(mail.body))
    place = _place(named, _link_in(footer))
    byline = _BYLINE.match(content) or _REVIEW_LINE.match(content)
    logins = (mail.github.get("sender", ""), byline[1] if byline else "", mail.sender_name)
    actor = next((login for login in logins if re.fullmatch(LOGIN, login)), None)
    labels = mail.github.get("labels")
    heading = ThreadSeen(
        number=place.number,
        kind=place.kind,
        title=_title(mail.subject, place),
        labels=None if labels is None else tuple(sorted({label.strip() for label in labels.split(";")} - {""})),
        is_open=_status(mail) in ("open", "draft"),
    )
    rest, anchor = named["rest"], place.anchor or ""
    found: list[Observation] = [heading]
    if not rest:
        found += _opening(place, actor, _unescaped(content, footer))
    elif anchor.startswith("event-"):
        found += _state_change(place, actor, content)
    elif rest.startswith(("push/", "before/")):
        found += _commits(place, content)
    elif rest.startswith("review/") or anchor.startswith("discussion_r"):
        found += _review(place, actor, content, places_in(mail.html) if mail.html else None, rest)
    elif anchor:
        found += _written(place, CommentKind.COMMENT, actor, _without_byline(content), anchor)
    for seen in found:
        seen.when, seen.lists, seen.fidelity = mail.when, mail.lists, mail.fidelity
    found += _undated_ending(place, mail, found)
    for seen in found:
        seen.repo, seen.notification = place.repo, True
    return found


def _place(named: re.Match[str], link: Place | None) -> Place:
    """The Message-ID calls some pull requests issues, and has no anchor for some comments. The link does better."""
    own = _COMMENT_ID.fullmatch(named["rest"] or "")
    anchor = f"{_ANCHORS.get(own[1] or '', 'issuecomment-')}{own[2]}" if own else None
    place = Place(named["repo"], KINDS.get(named["kind"], KINDS["issues"]), int(named["number"]), anchor)
    is_same = link and (link.repo.lower(), link.number) == (place.repo.lower(), place.number)
    return link._replace(anchor=link.anchor or anchor) if link and is_same else place


def _title(subject: str, place: Place) -> str | None:
    """A list may have put its own tag before the repository's."""
    name = re.escape(place.repo.partition("/")[2])
    found = re.search(rf"\[(?:[\w-]+/)?{name}\] (.*) \((?:\w+ )?#{place.number}\)$", subject, re.IGNORECASE)
    return found[1] if found else None


def _unescaped(content: str, footer: str) -> str:
    """GitHub has come to escape the text of an opening as if it were HTML, footer and all."""
    return unescape(content) if _ESCAPED_ID in footer else content


def _opening(place: Place, actor: str | None, content: str) -> Iterator[Observation]:
    yield EventSeen(number=place.number, kind=EventKind.OPENED, actor=actor, opener=actor)
    description, mark, _ = content.rpartition(_AFTER_DESCRIPTION)
    yield from _written(place, CommentKind.DESCRIPTION, actor, _without_byline(description if mark else content), None)


def _state_change(place: Place, actor: str | None, content: str) -> Iterator[EventSeen]:
    if found := _STATE_LINE.match(content):
        kind = EventKind(found[1].lower())
        yield EventSeen(number=place.number, kind=kind, actor=actor, detail=found[2] or "", anchor=place.anchor)


def _status(mail: ParsedMail) -> str | None:
    return mail.github.get("pullrequeststatus") or mail.github.get("issuestate")


def _undated_ending(place: Place, mail: ParsedMail, found: list[Observation]) -> list[EventSeen]:
    """Nobody is mailed of their own merge. But a later mail says that the thread has ended."""
    state = _status(mail)
    if state not in ("merged", "closed") or any(getattr(seen, "kind", None) == state for seen in found):
        return []
    ending = EventSeen(number=place.number, kind=EventKind(state), actor=None, lists=mail.lists, state="closed")
    ending.observed = mail.when.at if mail.when else None
    return [ending]


def _commits(place: Place, content: str) -> Iterator[CommitSeen]:
    for sha, subject in _PUSHED_COMMIT.findall(content):
        yield CommitSeen(sha=sha, message=subject.strip(), partial=True, proposed_in=place.number)


def _review(
    place: Place, actor: str | None, content: str, places: list[PlaceUnderReview] | None, message_id_end: str
) -> Iterator[Observation]:
    anchor = f"pullrequestreview-{message_id_end[7:]}" if re.fullmatch("review/[0-9]+", message_id_end) else None
    first_line = _REVIEW_LINE.match(content)
    if verdict := _VERDICTS.get(first_line[2]) if first_line else None:
        yield EventSeen(number=place.number, kind=verdict, actor=actor, anchor=anchor)
    summary, comments = _split_review(content[first_line.end() if first_line else 0 :], places)
    is_one_comment = (place.anchor or "").startswith("discussion_r")
    if is_one_comment and not comments:
        summary, comments = "", [ReviewComment(None, None, "", summary)]
    for seen in _written(place, CommentKind.SUMMARY, actor, summary, anchor):
        seen.has_verdict = bool(verdict and anchor)
        yield seen
    for position, comment in enumerate(comments):
        own = comment.anchor or (place.anchor if is_one_comment and not position else None)
        for seen in _written(place, CommentKind.REVIEW, actor, comment.body, own):
            seen.path, seen.hunk, seen.review = comment.path, comment.hunk or None, anchor
            seen.follows, seen.position = (None, 0) if own else (place.anchor, position)
            yield seen


def _written(
    place: Place, kind: CommentKind, actor: str | None, body: str, anchor: str | None
) -> Iterator[CommentSeen]:
    if body := text.trimmed(body):
        yield CommentSeen(number=place.number, kind=kind, author=actor or "", body=body, anchor=anchor)


def _without_byline(content: str) -> str:
    found = _BYLINE.match(content)
    return content[found.end() :] if found else content


def _split_review(content: str, places: list[PlaceUnderReview] | None) -> tuple[str, list[ReviewComment]]:
    """Its summary and its comments.

    Without the HTML part there are no `places`, and so the comments have no path and no anchor.
    """
    found = _at_places(content, places) if places is not None else None
    if found is None:
        found = [(hunk.start(), hunk.end(), ReviewComment(None, None, hunk[1], "")) for hunk in _HUNK.finditer(content)]
    starts = [*(start for start, _, _ in found), len(content)]
    comments = [
        comment._replace(body=_own_words(content[end:following]))
        for (_, end, comment), following in zip(found, starts[1:], strict=True)
    ]
    return _own_words(content[: starts[0]]), comments


def _own_words(piece: str) -> str:
    """The text of a mail that has only HTML names each file before its hunk."""
    before, _, last = piece.rstrip().rpartition("\n")
    return text.trimmed(before if _FILE_LINE.fullmatch(last) else piece)


def _at_places(content: str, places: list[PlaceUnderReview]) -> list[tuple[int, int, ReviewComment]] | None:
    """Where each hunk of the HTML starts and ends in the text. Servers may have changed the white space in either."""
    lines = content.split("\n")
    bare = "\n" + "".join(f"{''.join(line.split())}\n" for line in lines)
    offsets = [0]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    found, position, number = [], 0, 0
    for place in places:
        hunk = place.hunk.rstrip("\n")
        wanted = "\n" + "".join(f"{''.join(line.split())}\n" for line in hunk.split("\n"))
        if (start := bare.find(wanted, position)) < 0:
            return None
        first = number + bare.count("\n", position, start)
        position, number = start + len(wanted) - 1, first + hunk.count("\n") + 1
        link = place_of(place.url)
        comment = ReviewComment(link.anchor if link else None, place.path, hunk.removeprefix("> "), "")
        found.append((offsets[first], offsets[number], comment))
    return found


def _split_footer(body: str) -> tuple[str, str]:
    body = f"\n{body}"
    start = max((found.start() for found in _FOOTER.finditer(body)), default=len(body))
    return body[1:start], body[start:]


def with_bare_footer(body: str) -> str:
    """Only its link is kept. A reason such as "because you were mentioned" would tell who the reader is."""
    content, footer = _split_footer(body)
    link, escaping = _LINK.search(footer), f"\n{_ESCAPED_ID}" * (_ESCAPED_ID in footer)
    address = _TRACKING.sub(r"\1", link[0]) if link else ""
    return f"{content}\n-- \nView it on GitHub:\n{address}{escaping}" if footer else content


def _link_in(footer: str) -> Place | None:
    found = THREAD_URL.search(footer)
    return place_of(found[0]) if found else None


def places_in(html: str) -> list[PlaceUnderReview]:
    return [
        PlaceUnderReview(_TRACKING.sub(r"\1", unescape(url)), unescape(path), unescape(hunk))
        for url, path, hunk in _PLACE.findall(html)
    ]


def places_as_html(places: list[PlaceUnderReview]) -> str:
    return "".join(
        f'<p>In <a href="{escape(url)}">{escape(path)}</a>:</p>\n<pre style="color:#555">{escape(hunk)}</pre>\n'
        for url, path, hunk in places
    )
