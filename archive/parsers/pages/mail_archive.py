"""mail-archive.com: message pages and search results, as HTML or text."""

import re
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, islice

from bs4 import BeautifulSoup, Tag

from archive.parsers import html, text
from archive.parsers.apache import discussions, gitbox, gitwip, mirror, push, svn
from archive.parsers.dates import read_date
from archive.parsers.mail import headers, ordinary
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Moment, Precision

_FIRST_LINES = (
    gitbox.FIRST_LINE,
    push.FIRST_LINE,
    mirror.FIRST_LINE,
    discussions.FIRST_LINE,
    gitwip.FIRST_LINE,
    ordinary.ACTIONS_RUN,
    svn.HEAD,
)
# A first line may itself be wrapped, at any of its spaces.
_RECORD_START = re.compile(
    "|".join(
        "^" + re.sub(r"\?P<\w+>", "?:", start.pattern).replace(" *", "[ ]*").replace(" ", r"\s")
        for start in _FIRST_LINES
    ),
    re.MULTILINE,
)
_SNIPPET_LENGTH = 300
_FOOTER_LINES = (
    "This is an automated message from the Apache Git Service.",
    "To respond to the message, please log on to GitHub and use the",
)
_PAGER = re.compile(r"^(?:[0-9]+ - [0-9]+ of )?[0-9]+ match(?:es)? *$", re.MULTILINE)
_PAGE_END = re.compile(rf"{_PAGER.pattern}|^Mail list logo *$", re.MULTILINE)
_BYLINE = re.compile(r"(.{0,200}?) ?(\w{3}, [0-9]{1,2} \w{3} [0-9]{4} [0-9:]{8} [+-][0-9]{4})")
_HIT_HEADING = re.compile(r"^(.{1,600})\n{1,2}([0-9]{4}-[0-9]{2}-[0-9]{2}) Thread (.{0,200})$", re.MULTILINE)
_NAVIGATION = re.compile(r"^[ *•]{0,6}(?:Previous message|View by thread|Reply via email to) *$", re.MULTILINE)
_LIST_IN_URL = re.compile(rf"(?:mail-archive\.com/|^/|[?&]l=)({headers.LIST_ADDRESS.pattern})", re.ASCII)


def is_search_page(page: str) -> bool:
    """Search results begin like a lone notification does, so the pager or a second record decides."""
    if _PAGE_END.search(page):
        return True
    # The text of a Discussions mail or a commit log is flush left too, and may quote a notification.
    if (
        discussions.FIRST_LINE.match(page.lstrip())
        or svn.HEAD.match(page.lstrip())
        or gitwip.FIRST_LINE.match(page.lstrip())
    ):
        first, second = (*islice(_RECORD_START.finditer(page), 2), None, None)[:2]
        return first is not None and second is not None and "\n\n" not in page[first.start() : second.start()]
    return len(list(islice(_RECORD_START.finditer(page), 2))) > 1 or bool(_HIT_HEADING.search(page))


def from_text(page: str) -> list[ParsedMail]:
    return _message_text(page) or (_search_text(page) if is_search_page(page) else [])


def _search_text(page: str) -> list[ParsedMail]:
    """Most copies keep neither subjects nor dates: a record then starts at a first line that we know."""
    _, *headed = _HIT_HEADING.split(page)
    if headed:
        hits = zip(*[iter(headed)] * 4, strict=True)
        return [_hit(subject, sender, day, _PAGE_END.split(body)[0].strip()) for subject, day, sender, body in hits]
    starts = list(_RECORD_START.finditer(page))
    bodies = []
    for start, end in zip(starts, [*(start.start() for start in starts[1:]), len(page)], strict=False):
        opening = start[0] if start[0].startswith("Author:") else " ".join(start[0].split())
        body = opening + _PAGE_END.split(page[start.end() : end])[0]
        bodies.append(body.rstrip())
    are_snippets = 2 * sum(len(body) <= _SNIPPET_LENGTH for body in bodies) >= len(bodies)
    own = map(_first_snippet, bodies) if are_snippets else bodies
    return [ParsedMail(body=body, fidelity=Fidelity.REFLOWED, snippet=True) for body in own]


def _first_snippet(record: str) -> str:
    """A person's mail has no first line that we know, so its snippet runs on from the one before.

    That one ends where it breaks off inside the footer, or where the site would have cut it.
    """
    lines = record.split("\n")
    lengths = list(accumulate(len(line.strip()) + 1 for line in lines))
    has_link = False
    for count in range(1, len(lines)):
        last = lines[count - 1].strip()
        in_footer = len(last) > 6 and any(line.startswith(last) and line != last for line in _FOOTER_LINES)
        has_link = has_link or "https://" in last
        if in_footer or (has_link and lengths[count] > _SNIPPET_LENGTH):
            return "\n".join(lines[:count])
    return record


def _message_text(page: str) -> list[ParsedMail]:
    """The subject, a line with the sender and date, the body, then the site's navigation."""
    lines = _NAVIGATION.split(page)[0].split("\n")
    filled = [index for index, line in enumerate(lines[:40]) if line.strip()]
    for before, subject, index in zip([0, *filled], filled, filled[1:], strict=False):
        byline = _BYLINE.fullmatch(lines[index].strip())
        if byline and not byline[1].startswith(("Date", "On", ">")):
            # Some browsers put the sender and the date on lines of their own.
            sender, title = (byline[1], lines[subject]) if byline[1] else (lines[subject], lines[before])
            return [_parsed_mail(title, sender, read_date(byline[2]), text.joined(lines[index + 1 :]))]
    return []


def from_html(soup: BeautifulSoup) -> list[ParsedMail]:
    head, body = soup.select_one("div.msgHead"), soup.select_one("div.msgBody")
    if head and body:
        subject, sender, date = (html.line_of(head.select_one(f".{n}")) for n in ("subject", "sender", "date"))
        found = [_parsed_mail(subject, sender, read_date(date), _body_text(body))]
        found[0].message_id = next(
            iter(headers.message_ids(html.attribute(soup.select_one("input[name=msgid]"), "value"))), None
        )
    else:
        found = [mail for heading in soup.find_all("h3") if (mail := _search_hit(heading))]
    addresses = (html.attribute(link, "href").replace("%40", "@") for link in soup.select("link[href], a[href]"))
    if named := next(filter(None, map(_LIST_IN_URL.search, addresses)), None):
        for mail in found:
            mail.lists = (named[1].lower(),)
    return found


def _search_hit(heading: Tag) -> ParsedMail | None:
    byline = []
    for sibling in heading.next_siblings:
        if not isinstance(sibling, Tag):
            byline.append(str(sibling))
        elif sibling.name == "h3":
            break
        elif sibling.name == "blockquote" and "/msg" in html.attribute(heading.a, "href"):
            line = " ".join(" ".join(byline).split())
            day = re.search(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", line)
            sender = line[day.end() :].strip().removeprefix("Thread").strip() if day else line
            return _hit(html.line_of(heading), sender, day[0] if day else "", _body_text(sibling))
        else:
            byline.append(sibling.get_text(" "))
    return None


def _hit(subject: str, sender: str, day: str, body: str) -> ParsedMail:
    date = read_date(day)
    return replace(
        _parsed_mail(subject, sender, None, body), when=Moment(date, Precision.DAY) if date else None, snippet=True
    )


def _body_text(tag: Tag) -> str:
    blocks = tag.find_all("pre")
    if blocks:
        return "\n".join(block.get_text() for block in blocks)
    return html.plain_text(tag) if tag.find(["br", "p", "div"]) else tag.get_text().strip()


def _parsed_mail(subject: str, sender: str, sent: datetime | None, body: str) -> ParsedMail:
    name, address = headers.split_sender(sender)
    return ParsedMail(
        body=body,
        subject=" ".join(subject.split()),
        sender_name=name,
        sender_address=address,
        when=Moment(sent) if sent else None,
        fidelity=Fidelity.REFLOWED,
    )
