"""Template filters. `shown` goes on every piece of mail text."""

from datetime import datetime
from html import escape
from urllib.parse import quote
from zlib import crc32

from django import template
from django.utils.safestring import SafeString, mark_safe

from archive.models import Item, Repository, Touch
from archive.models.items import UNDATED, Dated
from archive.rendering import text
from search.highlight import Fragment

register = template.Library()

_TINTS = 8
_SHORT_PATH = 34


@register.filter
def shown(value: object) -> str:
    return text.shown(str(value)) if value is not None else ""


@register.filter
def inert(value: object) -> str:
    """For the reader's own words, which need no mask."""
    return text.inert(str(value))


@register.filter
def grouped(number: int) -> str:
    """Humanize's `intcomma` asks the locale each time, which was a third of a list page's time."""
    return f"{number:,}"


@register.filter
def moment(at: datetime | None, only_day: bool = False) -> SafeString:
    if at is None or at == UNDATED:
        return mark_safe('<span class="undated" title="No copy in the archive gives a date.">undated</span>')
    day = f"{at.day} {at:%b %Y}"
    if only_day:
        return mark_safe(f'<time datetime="{at:%Y-%m-%d}">{day}</time>')
    return mark_safe(f'<time datetime="{at:%Y-%m-%dT%H:%M:%SZ}">{day}, {at:%H:%M} UTC</time>')


@register.filter
def when(row: Dated) -> SafeString:
    return moment(row.created, row.only_day)


@register.filter
def day(at: datetime | None) -> SafeString:
    return moment(at, only_day=True)


@register.filter
def person(login: str | None) -> SafeString:
    """A GitHub login, as a link to its page."""
    if not login:
        return mark_safe('<span class="person">Someone</span>')
    return mark_safe(f'<a class="person" href="/users/{quote(login)}">{escape(shown(login))}</a>')


@register.filter
def avatar(name: str | None) -> SafeString:
    initial = next((letter for letter in name or "" if letter.isalnum()), "?").upper()
    tint = crc32((name or "").lower().encode()) % _TINTS
    return mark_safe(f'<span class="avatar t{tint}" aria-hidden="true">{escape(initial)}</span>')


@register.filter
def marked(fragments: list[Fragment]) -> SafeString:
    return mark_safe("".join(f"<mark>{escape(piece)}</mark>" if hit else escape(piece) for piece, hit in fragments))


@register.filter
def history_url(path: str, repository: Repository) -> str:
    # Browsers resolve a `..` away, but not when its slashes are escaped too.
    odd = any(part in ("", ".", "..") for part in path.split("/"))
    return f"/{repository.name}/history/{quote(path[: Touch.LONGEST_PATH], safe='' if odd else '/')}"


@register.filter
def shortened(path: str) -> str:
    """A long path as its file name alone, for a narrow column."""
    *folders, name = shown(path).split("/")
    return "/".join([*folders, name]) if len(path) <= _SHORT_PATH or not folders else f"…/{name}"


@register.filter
def original_url(item: Item) -> str:
    return f"/original/{item.id:016x}"


@register.filter
def model_name(row: Dated) -> str:
    return str(row._meta.model_name)
