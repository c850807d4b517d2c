"""A pull request page saved from GitHub as HTML."""

import re
from collections.abc import Iterator
from html import escape

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from archive.originals import UnreadableError
from archive.parsers import html
from archive.parsers.dates import read_date
from archive.parsers.github_names import COMMIT_URL, LOGIN, SHA, Place, place_of
from archive.parsers.observations import (
    CommentKind,
    CommentSeen,
    CommitSeen,
    EventKind,
    EventSeen,
    Fidelity,
    Moment,
    Observation,
    ThreadSeen,
)

_SIGNS = re.compile(r"<meta\b[^<>]{0,200}(?:content=.https://github\.com/|name=.user-login)")
_COMMENT_ID = re.compile(r"(issue-|issuecomment-|discussion_r|pullrequestreview-)[0-9]{1,20}\Z")
_REVIEW_ID = re.compile(r"pullrequestreview-[0-9]{1,20}\Z")
_KINDS = {
    "issue-": CommentKind.DESCRIPTION,
    "discussion_r": CommentKind.REVIEW,
    "pullrequestreview-": CommentKind.SUMMARY,
}
_TITLE = re.compile(rf"(.*?)(?: by ({LOGIN}))? · (?:Pull Request|Issue) #[0-9]+ · ")
_PHRASES = (
    (re.compile(rf"merged commit ({SHA}) into"), EventKind.MERGED),
    (re.compile(r"closed this"), EventKind.CLOSED),
    (re.compile(r"reopened this"), EventKind.REOPENED),
    (re.compile(r"approved these changes"), EventKind.APPROVED),
    (re.compile(r"requested changes"), EventKind.CHANGES_REQUESTED),
    (re.compile(r"that referenced this"), EventKind.REFERENCED),
)
_STATES = {"Merged": EventKind.MERGED, "Closed": EventKind.CLOSED}
# All that the parser reads. Tokens are in other attributes, in forms and outside the conversation.
_KEPT_ATTRIBUTES = {"alt", "checked", "class", "data-line-number", "datetime", "href", "id", "lang", "src"}
_DROPPED = "script, style, svg, template, form, textarea, input:not([type=checkbox]), #issue-comment-box"
_PUBLIC = "octolytics-dimension-repository_public"
_MARKERS = {"blob-code-addition": "+", "blob-code-deletion": "-", "blob-code-hunk": ""}


def is_from_github(markup: str) -> bool:
    return bool(_SIGNS.search(markup))


def conversation_only(soup: BeautifulSoup) -> str:
    """A page that parses the same, and holds nothing about the person who saved it."""
    url = html.attribute(soup.select_one('meta[property="og:url"]'), "content")
    state = html.attribute(soup.select_one("[data-status]"), "data-status")
    public = _is_public(soup)
    visibility = "" if public is None else f'<meta name="{_PUBLIC}" content="{str(public).lower()}">'
    root = soup.select_one(".js-discussion")
    kept = [root] if root else [tag for tag in soup.select(".TimelineItem") if not _item_around(tag)]
    for part in kept:
        for tag in part.select(_DROPPED):
            tag.extract()
        for tag in [part, *part.find_all(True)]:
            tag.attrs = {name: value for name, value in tag.attrs.items() if name in _KEPT_ATTRIBUTES}
            for name in ("href", "src"):
                address = html.attribute(tag, name)
                if "jwt=" in address or "token=" in address:
                    tag[name] = address.partition("?")[0]
    return (
        f'<html><head><meta property="og:url" content="{escape(url or "https://github.com/")}">'
        f"{visibility}<title>{escape(html.line_of(soup.title))}</title></head>"
        f'<body><span data-status="{escape(state)}"></span>{"".join(map(str, kept))}</body></html>'
    )


def parse(soup: BeautifulSoup) -> list[Observation]:
    place = place_of(html.attribute(soup.select_one('meta[property="og:url"]'), "content"))
    if not place:
        raise UnreadableError("a GitHub page, but not that of a pull request or issue")
    title = _TITLE.match(html.line_of(soup.title)[:1000])
    comments, events = list(_comments(soup, place)), list(_events(soup, place))
    with_verdict = {event.review for event in events if event.review}
    for comment in comments:
        comment.has_verdict = comment.anchor in with_verdict
    description = next((seen for seen in comments if seen.kind is CommentKind.DESCRIPTION), None)
    opener = description.author if description else title[2] if title else None
    opened = description.when if description else None
    events.append(EventSeen(number=place.number, kind=EventKind.OPENED, actor=opener, opener=opener, when=opened))
    state = html.attribute(soup.select_one("[data-status]"), "data-status")
    events += [EventSeen(number=place.number, kind=kind, actor=None) for word, kind in _STATES.items() if word in state]
    # The title is the one in force when the page was saved, which was after all that it shows.
    latest = max((seen.when for seen in (*comments, *events) if seen.when), default=None)
    thread = ThreadSeen(number=place.number, kind=place.kind, title=title[1] if title else None, when=latest)
    thread.public = _is_public(soup)
    found: list[Observation] = [thread, *(seen for seen in comments if seen.body), *events]
    found += _commits(soup, place, events)
    for seen in found:
        seen.repo, seen.fidelity = place.repo, Fidelity.RENDERED
    return found


def _is_public(soup: BeautifulSoup) -> bool | None:
    """None if the page does not tell. GitHub draws a preview for social media only of what is public."""
    stated = html.attribute(soup.select_one(f'meta[name="{_PUBLIC}"]'), "content")
    label = html.line_of(soup.select_one("#repository-container-header .Label")).partition(" ")[0]
    if stated == "false" or label in ("Private", "Internal"):
        return False
    preview = html.attribute(soup.select_one('meta[property="og:image"]'), "content")
    return stated == "true" or label == "Public" or preview.startswith("https://opengraph.githubassets.com/") or None


def _comments(soup: BeautifulSoup, place: Place) -> Iterator[CommentSeen]:
    for body in soup.select(".comment-body"):
        box = body.find_parent(id=_COMMENT_ID)
        author = _author(box) if box else None
        if not box or not author or "js-preview-body" in body.get_attribute_list("class"):
            continue
        anchor = html.attribute(box, "id")
        kind = _KINDS.get(anchor.rstrip("0123456789"), CommentKind.COMMENT)
        # A review's summary has its date on the outer of two elements with one id.
        outer = box.find_parent(id=anchor) or box
        markdown = _markdown(body)
        seen = CommentSeen(
            number=place.number,
            kind=kind,
            author=author,
            body="" if markdown.strip("*_ ") == "No description provided." else markdown,
            anchor=None if kind is CommentKind.DESCRIPTION else anchor,
            when=_time(outer),
            was_edited=box.select_one(".js-comment-edit-history") is not None,
        )
        if kind is CommentKind.REVIEW and (review := box.find_parent(class_="js-comment-container")):
            seen.path = html.line_of(review.select_one("summary a, a.text-mono")) or None
            seen.hunk, seen.review = _hunk(review), _review_around(box)
        yield seen


def _hunk(review: Tag) -> str:
    """The lines shown above a review. The page has line numbers in place of a `@@` line."""
    table = review.select_one("table.diff-table")
    cells = table.select("td.blob-code") if table else []
    lines = []
    for cell in cells:
        marker = next((mark for name, mark in _MARKERS.items() if name in cell.get_attribute_list("class")), " ")
        lines.append(marker + (cell.select_one(".blob-code-inner") or cell).get_text().strip("\n"))
    if table and lines and not lines[0].lstrip().startswith("@@") and (row := table.tr):
        numbers = [html.attribute(cell, "data-line-number") or "0" for cell in row.select("td.blob-num")]
        if len(numbers) == 2:
            lines.insert(0, f"@@ -{numbers[0]} +{numbers[1]} @@")
    return "\n".join(lines)


def _events(soup: BeautifulSoup, place: Place) -> Iterator[EventSeen]:
    for item in soup.select(".TimelineItem"):
        if item.select_one(".comment-body, .TimelineItem"):
            continue
        line = html.line_of(item)
        for phrase, kind in _PHRASES:
            if found := phrase.search(line[:300]):
                detail = found[1] if kind is EventKind.MERGED else ""
                if kind is EventKind.REFERENCED and (commit := _commit_link(item)):
                    detail = f"{commit[1]}@{commit[2]}"
                review = _review_around(item) if kind in (EventKind.APPROVED, EventKind.CHANGES_REQUESTED) else None
                yield EventSeen(
                    number=place.number, kind=kind, actor=_author(item), when=_time(item), detail=detail, review=review
                )
                break


def _commits(soup: BeautifulSoup, place: Place, events: list[EventSeen]) -> Iterator[CommitSeen]:
    for event in events:
        if event.kind is EventKind.MERGED and event.detail:
            full = _commit_link(soup, event.detail)
            yield CommitSeen(sha=full[2] if full else event.detail, partial=True, merged=place.number, when=event.when)
    for link in soup.select(f'.TimelineItem a.markdown-title[href*="/pull/{place.number}/commits/"]'):
        if found := COMMIT_URL.match(_absolute(link)):
            yield CommitSeen(sha=found[2], message=html.line_of(link), partial=True, proposed_in=place.number)


def _commit_link(scope: Tag, prefix: str = "") -> re.Match[str] | None:
    links = (COMMIT_URL.match(_absolute(link)) for link in scope.select(f'a[href*="/commit/{prefix}"]'))
    return next(filter(None, links), None)


def _absolute(link: Tag) -> str:
    address = html.attribute(link, "href")
    return f"https://github.com{address}" if address.startswith("/") else address


def _item_around(tag: Tag) -> Tag | None:
    return tag.find_parent(class_="TimelineItem")


def _review_around(tag: Tag) -> str | None:
    return html.attribute(tag.find_parent(id=_REVIEW_ID), "id") or None


def _author(scope: Tag) -> str | None:
    link = scope.select_one("a.author")
    name = html.line_of(link)
    if not link or not re.fullmatch(LOGIN, name):
        return None
    # Mail calls an app `name[bot]`; the page links it under /apps/.
    return f"{name}[bot]" if _absolute(link).endswith(f"/apps/{name}") else name


def _time(scope: Tag) -> Moment | None:
    moment = read_date(html.attribute(scope.select_one("relative-time[datetime]"), "datetime"))
    return Moment(moment) if moment else None


def _markdown(body: Tag) -> str:
    for link in body.select("a.user-mention, a.team-mention, a.issue-link, a.commit-link"):
        link.replace_with(link.get_text())
    for box in body.select("input"):
        box.replace_with("[x]" if box.has_attr("checked") else "[ ]")
    converter = MarkdownConverter(heading_style="ATX", bullets="-", escape_underscores=False)
    return str(converter.convert_soup(body)).strip()
