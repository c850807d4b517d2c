"""Message pages of mail-archives.apache.org, retired in 2022, as HTML or text."""

import re

from bs4 import BeautifulSoup

from archive.parsers import html, text
from archive.parsers.dates import read_date
from archive.parsers.mail import headers
from archive.parsers.mail.parsed_mail import ParsedMail
from archive.parsers.observations import Fidelity, Moment

_HEADING = re.compile(r"^ {0,9}([a-z0-9]{1,50})-([a-z0-9-]{1,50}) mailing list archives", re.MULTILINE)
_FIELDS = re.compile(r"^From[ \t](.{0,500})\n{1,2}Subject[ \t](.{0,2000})\n{1,2}Date[ \t](.{0,100})$", re.M)
_PAGE_END = re.compile(r"\nMime\s{1,9}(?:[*•] )?(?:Unnamed|View raw message)")


def from_text(page: str) -> list[ParsedMail]:
    fields = _FIELDS.search(page, 0, 5000)
    if not fields:
        return []
    body = page[fields.end() :]
    if ends := list(_PAGE_END.finditer(body)):
        body = body[: ends[-1].start()]
    return [_parsed_mail(page[: fields.start()], fields[1], fields[2], fields[3], body)]


def from_html(soup: BeautifulSoup) -> list[ParsedMail]:
    table = soup.select_one("table#msgview")
    body = table.select_one("tr.contents pre") if table else None
    if not table or not body:
        return []
    sender, subject, date = (
        html.line_of(table.select_one(f"tr.{name} td.right")) for name in ("from", "subject", "date")
    )
    return [_parsed_mail(html.line_of(soup.h1), sender, subject, date, body.get_text())]


def _parsed_mail(heading: str, sender: str, subject: str, date: str, body: str) -> ParsedMail:
    name, address = headers.split_sender(sender)
    sent, named = read_date(date), _HEADING.search(heading)
    return ParsedMail(
        body=text.joined(body.split("\n")),
        subject=" ".join(subject.split()),
        sender_name=name,
        sender_address=address,
        when=Moment(sent) if sent else None,
        lists=(f"{named[2]}@{named[1]}.apache.org",) if named else (),
        fidelity=Fidelity.REFLOWED,
    )
