"""Tells the kinds of page apart by their content."""

import re

from bs4.dammit import EncodingDetector

from archive.originals import Hints, UnreadableError, with_unix_newlines
from archive.parsers import dispatch, html
from archive.parsers.charsets import decode
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Observation
from archive.parsers.pages import github_html, github_text, mail_archive, mod_mbox, ponymail

_HTML = re.compile(r"\s*+<(?:!doctype|!--|\?xml|html|head|body|meta|div|table|title|h[1-3])", re.IGNORECASE)
_KNOWN = "Pony Mail, mail-archive.com, mod_mbox or a GitHub pull request"


def parse(data: bytes, hints: Hints) -> list[Observation]:
    text = _text_of(with_unix_newlines(data))
    found = _html(text, hints) if _HTML.match(text) else _text(text, hints)
    if not found:
        raise UnreadableError("the page holds no mail or comment")
    return found


def without_secrets(data: bytes) -> bytes:
    """The page as it may be stored. One saved from GitHub holds the reader's login and tokens."""
    if b"github" not in data:
        return data
    text = _text_of(data)
    if not _HTML.match(text) or not github_html.is_from_github(text):
        return data
    try:
        return github_html.conversation_only(html.soup_of(text)).encode()
    except UnreadableError:
        # Nothing of a page that is over a limit can be told from its tokens.
        return github_html.conversation_only(html.soup_of("")).encode()


def _text_of(page: bytes) -> str:
    declared = EncodingDetector.find_declared_encoding(page, is_html=True) if page.lstrip().startswith(b"<") else None
    # As in a browser: a page whose label can be read as ASCII is not UTF-16, whatever it says.
    return decode(page, None if declared and declared.startswith("utf-16") else declared)


def _html(text: str, hints: Hints) -> list[Observation]:
    if github_html.is_from_github(text):
        return github_html.parse(html.soup_of(text))
    if ponymail.NOTICE in text[:20_000]:
        return _observe(ponymail.from_html(text), hints)
    soup = html.soup_of(text)
    if found := mod_mbox.from_html(soup) or mail_archive.from_html(soup):
        return _observe(found, hints)
    raise UnreadableError(f"not a page from {_KNOWN}")


def _text(text: str, hints: Hints) -> list[Observation]:
    if text.lstrip().startswith("{"):
        return _observe(ponymail.from_json(text), hints)
    # Browsers copy a page's leading spaces as no-break spaces.
    text = re.sub(r"(?m)^[ \xa0]+", lambda margin: " " * len(margin[0]), text)
    if not mail_archive.is_search_page(text):
        body = ParsedMail(body=text, fidelity=Fidelity.RELAYED, lists=_lists((), hints))
        if seen := dispatch.notification_in(body):
            return seen
    if found := ponymail.from_text(text) or mod_mbox.from_text(text) or mail_archive.from_text(text):
        return _observe(found, hints)
    if github_text.is_pull_request(text):
        return github_text.parse(text, hints.repo)
    raise UnreadableError(f"not mail, and not the text of a page from {_KNOWN}")


def _observe(found: list[ParsedMail], hints: Hints) -> list[Observation]:
    for mail in found:
        mail.lists = _lists(mail.lists, hints)
    return [seen for mail in found for seen in dispatch.observe(mail)]


def _lists(named: tuple[str, ...], hints: Hints) -> tuple[str, ...]:
    return tuple(sorted({*named, hints.mailing_list} - {""}))
