"""Template filters. `shown` goes on every title, name and path from mail."""

import calendar
import mimetypes
import re
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from html import escape
from typing import Any
from urllib.parse import quote
from zlib import crc32

from django.utils.safestring import SafeString

from archive.models import FileActivity, Item, Repository
from archive.models.items import UNDATED, Dated
from archive.reversing import url_prefix
from archive.text import display
from search.highlight import Fragment

_MONTHS = tuple(calendar.month_abbr)
_TINTS = 8
_SHORT_PATH = 34
_BETWEEN_BACKTICKS = re.compile(r"(?<!`)(`{1,3})([^`]+)\1(?!`)")


def shown(value: object) -> str:
    return display.shown_title(str(value)) if value is not None else ""


def shown_in_full(text: str) -> str:
    return display.shown(text)


def inert(value: object) -> str:
    """For the reader's own words, which need no mask."""
    return display.inert(str(value))


def grouped(number: int) -> str:
    return f"{number:,}"


def moment(at: datetime | None, only_day: bool = False) -> SafeString:
    if at is None or at == UNDATED:
        return SafeString('<span class="undated" title="No copy in the archive gives a date.">undated</span>')
    stamp, day = at.isoformat(), f"{at.day} {_MONTHS[at.month]} {at.year}"
    if only_day:
        return SafeString(f'<time datetime="{stamp[:10]}">{day}</time>')
    return SafeString(f'<time datetime="{stamp[:19]}Z">{day}, {stamp[11:16]} UTC</time>')


def when(row: Dated) -> SafeString:
    return moment(row.created, row.only_day)


def day(at: datetime | None) -> SafeString:
    return moment(at, only_day=True)


def person(login: str | None) -> SafeString:
    """A login or a name, as a link to its page. In Jira a name may be an address, which has none."""
    if not login or "@" in login or "/" in login:
        return SafeString(f'<span class="person">{escape(shown(login or "Someone"))}</span>')
    url = url_prefix("person") + quote(login)
    return SafeString(f'<a class="person" href="{url}">{escape(shown(login))}</a>')


def avatar(name: str | None) -> SafeString:
    initial = next((letter for letter in name or "" if letter.isalnum()), "?").upper()
    tint = crc32((name or "").lower().encode()) % _TINTS
    return SafeString(f'<span class="avatar t{tint}" aria-hidden="true">{escape(initial)}</span>')


def marked(fragments: list[Fragment]) -> SafeString:
    return SafeString("".join(f"<mark>{escape(piece)}</mark>" if hit else escape(piece) for piece, hit in fragments))


def history_url(path: str, repository: Repository) -> str:
    # Browsers resolve a `..` away, but not when its slashes are escaped too.
    odd = any(part in ("", ".", "..") for part in path.split("/"))
    return url_prefix("history", repository.name) + quote(path[: FileActivity.LONGEST_PATH], safe="" if odd else "/")


def shortened(path: str) -> str:
    """A long path as its file name alone, for a narrow column."""
    *folders, name = shown(path).split("/")
    return "/".join([*folders, name]) if len(path) <= _SHORT_PATH or not folders else f"…/{name}"


def file_anchor(path: str) -> str:
    """As on GitHub's tab of changed files."""
    return f"diff-{sha256(path.encode()).hexdigest()}"


def original_url(item: Item) -> str:
    # Every comment has this link, so the route is reversed once and not for each.
    return f"{url_prefix('original')}{item.id:016x}"


def model_name(row: Dated) -> str:
    return str(row._meta.model_name)


def with_code(title: str) -> SafeString:
    """A title, in which GitHub shows what is between backticks as code."""
    html = title if isinstance(title, SafeString) else escape(shown(title))
    return SafeString(_BETWEEN_BACKTICKS.sub(r"<code>\2</code>", html))


def empty_anchors(keys: Iterable[str], but: str = "") -> SafeString:
    """On GitHub's tab of changed files, `discussion_r5` is called `r5`."""
    names = (name for key in keys for name in dict.fromkeys((key, key.removeprefix("discussion_"))) if name != but)
    return SafeString("".join(f'<span class="anchor" id="{escape(name)}"></span>' for name in names))


def file_name(attachment: dict[str, Any]) -> str:
    """Without an ending, no program would open it."""
    name, kind = shown(attachment["name"]), attachment["content_type"]
    is_unnamed = name.startswith("attachment-") and "." not in name
    return name + (mimetypes.guess_extension(kind) or "") if is_unnamed else name
