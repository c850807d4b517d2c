"""The footer of the text part, and what only the HTML part tells."""

import re
from html import escape, unescape
from typing import NamedTuple

from archive.parsers.github import THREAD_URL, Place, place_of

# In the footer of a mail whose text is escaped as if it were HTML.
ESCAPED_ID = "Message ID: &lt;"
# A mail with no text part has the dash of the HTML. What a person wrote may quote a footer, so the last one counts.
_FOOTER = re.compile(
    r"\n(?:---?|\u2014)[ \xa0]*\n+(?=Reply\sto\sthis\semail|You\sare\sreceiving\sthis|View\sit\son\sGitHub)"
)
_LINK = re.compile(r"https://github\.com/(?!notifications/)[^\s<>]+")
_TRACKING = re.compile(r"(https://github\.com/[^\s?#]{1,300})\?[^\s#>]*")
# GitHub strips `style` from what people write, so only its own hunks have that.
_PLACE = re.compile(r'<p>In <a href="([^"<>]{1,500})">([^<>]{1,4000})</a>:</p>\s*<pre style=[^<>]{1,100}>([^<]*)</pre>')


class PlaceUnderReview(NamedTuple):
    url: str
    path: str
    # As in the text part: with `> ` before its first line.
    hunk: str


def split_footer(body: str) -> tuple[str, str]:
    body = f"\n{body}"
    start = max((found.start() for found in _FOOTER.finditer(body)), default=len(body))
    return body[1:start], body[start:]


def with_bare_footer(body: str) -> str:
    """Only its link is kept. A reason such as "because you were mentioned" would tell who the reader is."""
    content, footer = split_footer(body)
    link, escaping = _LINK.search(footer), f"\n{ESCAPED_ID}" * (ESCAPED_ID in footer)
    address = _TRACKING.sub(r"\1", link[0]) if link else ""
    return f"{content}\n-- \nView it on GitHub:\n{address}{escaping}" if footer else content


def link_in(footer: str) -> Place | None:
    found = THREAD_URL.search(footer)
    return place_of(found[0]) if found else None


def places_in(html: str) -> list[PlaceUnderReview]:
    return [
        PlaceUnderReview(_TRACKING.sub(r"\1", unescape(url)), unescape(path), unescape(hunk))
        for url, path, hunk in _PLACE.findall(html)
    ]


def as_html(places: list[PlaceUnderReview]) -> str:
    return "".join(
        f'<p>In <a href="{escape(url)}">{escape(path)}</a>:</p>\n<pre style="color:#555">{escape(hunk)}</pre>\n'
        for url, path, hunk in places
    )
