"""Pony Mail (lists.apache.org): the plain view of a thread, as HTML or text, and the JSON API."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import pairwise
from typing import Any

from archive.originals import UnreadableError, with_unix_newlines
from archive.parsers import html, text
from archive.parsers.charsets import storable
from archive.parsers.dates import from_epoch, read_date
from archive.parsers.mail import headers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Moment
from archive.parsers.wording import essence, short_digest

NOTICE = "You are viewing a plain text version of this content"
_FIRST = re.compile(r"Posted to (\S{1,200}) by (.{0,400}) on ([0-9/]{10} [0-9:]{8}) UTC")
_NEXT_THREAD = re.compile(rf"{NOTICE}[^\n]{{0,100}}\s{{1,9}}(?=Posted to )|\n(?=Posted to \S+ by [^\n]{{0,400}} UTC)")
_REPLY = re.compile(r"Posted by (.{0,400}@.{1,200})\.")
_HEADING = re.compile(r"<(h1|h2|title)>([^\n]{0,2000}?)</\1>")
_SNIPPET_LENGTH = 200

Post = tuple[str, str, str]  # Sender, subject, body.


def from_text(page: str) -> list[ParsedMail]:
    """People paste several threads into one file."""
    return [mail for thread in _NEXT_THREAD.split(page) for mail in _one_text(thread)]


def _one_text(page: str) -> list[ParsedMail]:
    lines = page.split("\n")
    start = next((n for n, line in enumerate(lines[:50]) if _FIRST.match(line)), None)
    first = _FIRST.match(lines[start]) if start is not None else None
    if start is None or first is None:
        return []
    filled = [index for index in range(start + 1, len(lines)) if lines[index].strip()]
    if not filled:
        return []
    # The subject follows the first "Posted" line, and precedes each later one.
    heads = [(first[2], filled[0], filled[0])]
    for subject, index in pairwise(filled[1:]):
        if reply := _REPLY.fullmatch(lines[index].rstrip()):
            heads.append((reply[1], subject, index))
    ends = [subject for _, subject, _ in heads[1:]] + [len(lines)]
    posts = [
        (sender, lines[subject], text.joined(lines[last + 1 : end]))
        for (sender, subject, last), end in zip(heads, ends, strict=True)
    ]
    return _thread(first, posts, Fidelity.PAGE if "\n\n" in page.strip() else Fidelity.REFLOWED)


def from_html(page: str) -> list[ParsedMail]:
    # The server does not escape subjects, so `List<T>` in one would be read as a tag.
    soup = html.soup_of(_HEADING.sub(lambda m: f"<{m[1]}>{escape(unescape(m[2]))}</{m[1]}>", page))
    first = _FIRST.search(" ".join(soup.get_text()[:5000].split()))
    if not first:
        return []
    posts, sender, subject = [], first[2], ""
    for tag in soup.find_all(["h1", "h2", "b", "pre"]):
        if tag.name == "pre":
            posts.append((sender, subject, tag.get_text()))
        elif tag.name != "b":
            subject = html.line_of(tag)
        elif line := html.line_of(tag).removeprefix("Posted by "):
            sender = line.removesuffix(".")
    return _thread(first, posts, Fidelity.PAGE)


def _thread(first: re.Match[str], posts: list[Post], fidelity: Fidelity) -> list[ParsedMail]:
    """Only the first mail has a date, and none has an ID: a made-up reference keeps them together."""
    if not posts:
        return []
    sent = read_date(first[3])
    lists = (first[1].lower(),) if headers.LIST_ADDRESS.fullmatch(first[1]) else ()
    together = f"{short_digest(sent, essence(posts[0][1]))}@page.invalid"
    found = []
    for sender, subject, body in posts:
        name, address = headers.split_sender(sender)
        found.append(
            ParsedMail(
                body=body,
                subject=" ".join(subject.split()),
                sender_name=name,
                sender_address=address,
                headers={"references": f"<{together}>"},
                lists=lists,
                fidelity=fidelity,
            )
        )
    found[0].when = Moment(sent) if sent else None
    return found


def from_json(page: str) -> list[ParsedMail]:
    """The reply of `email.lua`, `thread.lua` or `stats.lua`."""
    try:
        found = [_parsed_mail(mail) for mail in _mails(json.loads(page))]
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the JSON is damaged: {error}") from error
    if not found:
        raise UnreadableError("the JSON holds no mail from Pony Mail's API")
    return found


def _mails(reply: Any) -> Iterator[dict[str, Any]]:
    if isinstance(reply, dict) and isinstance(reply.get("body"), str) and "subject" in reply:
        yield reply
    elif isinstance(reply, dict | list):
        for value in reply.values() if isinstance(reply, dict) else reply:
            yield from _mails(value)


def _parsed_mail(mail: dict[str, Any]) -> ParsedMail:
    def field(name: str) -> str:
        value = mail.get(name)
        return storable(value) if isinstance(value, str) else ""

    body = field("body")
    # Listings give a fixed number of characters and three dots, which may fall inside a URL.
    snippet = body.endswith("...") and len(body) == _SNIPPET_LENGTH + 3 and "body_short" not in mail
    body = with_unix_newlines((body[:-3] if snippet else body).encode()).decode()
    if snippet and len(words := body.rsplit(None, 1)) == 2 and not body[-1].isspace():
        body = words[0]
    name, address = headers.split_sender(field("from"))
    sent = from_epoch(mail["epoch"]) if isinstance(mail.get("epoch"), int | float) else None
    mailing_list = headers.list_from_id(field("list_raw") or field("list"))
    return ParsedMail(
        body=body,
        subject=headers.text_of(field("subject")),
        sender_name=name,
        sender_address=address,
        when=Moment(sent) if sent else None,
        message_id=next(iter(headers.message_ids(field("message-id"))), None),
        headers={name: field(name) for name in ("references", "in-reply-to")},
        lists=(mailing_list,) if mailing_list else (),
        fidelity=Fidelity.PAGE,
        snippet=snippet,
    )
