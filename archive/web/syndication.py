"""Writes items as RSS 2.0 or Atom."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from html import escape
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import feedgenerator
from django.utils.http import http_date

from archive.models import Comment, Commit, Event, Item, PullCommit, Push
from archive.models.items import UNDATED
from archive.queries import activity, outcomes, status, texts
from archive.queries.digests import Day
from archive.queries.records import public_author
from archive.rendering import filters
from archive.rendering.bodies import Bodies
from archive.rendering.diffs import LINES_IN_VIEW
from archive.text.display import LONGEST_TITLE, count_of, end_of, inert_line, shown, shown_title
from archive.web.context import base_url, fully_quoted

FEED_LENGTH = 50
_MOST_PATHS = 20
# The entries of these events say what became of their thread.
_TURNS = ("opened", "closed", "merged")
_LONGEST_TEXT, _LONGEST_CODE = 10_000, 2000


class Channel(NamedTuple):
    title: str
    path: str


class _Steady(feedgenerator.SyndicationFeed):
    def latest_post_date(self) -> datetime:
        """Django would date a feed without dates "now", which changes its ETag at every request."""
        return max((item["updateddate"] for item in self.items), default=UNDATED)


class _Rss(_Steady, feedgenerator.Rss201rev2Feed):
    pass


class _Atom(_Steady, feedgenerator.Atom1Feed):
    pass


def write(request: HttpRequest, dialect: str, channel: Channel, items: Sequence[Item]) -> HttpResponse:
    base, feed = base_url(request), _empty_feed(request, dialect, channel)
    texts.load_excerpts(items, _LONGEST_TEXT + LONGEST_TITLE, _LONGEST_TEXT)
    comments = activity.comments_of_events(items)
    bodies = Bodies([*items, *comments.values()], base, _LONGEST_TEXT)
    joined = PullCommit.objects.filter(commit_id__any=(item.id for item in items if isinstance(item, Commit)))
    pulls = dict(joined.values_list("commit_id", "thread__number"))
    turns = {item.id: item.thread for item in items if isinstance(item, Event) and item.kind in _TURNS}
    told = outcomes.told_of_each(turns.values())
    for item in items:
        became = told[turns[item.id].id] if item.id in turns else outcomes.Told()
        above = render_to_string("archive/outcomes.html", {"told": became, "base_url": base}) if became.lines else ""
        title, pull = _title(item), f"#{pulls.get(item.id)}"
        feed.add_item(
            title=inert_line(f"{title} ({pull})" if item.id in pulls and pull not in title else title),
            link=base + item.get_absolute_url(),
            description=above + _content(comments.get(item.id, item), bodies),
            author_name=inert_line(shown(public_author(item) or "")) or None,
            pubdate=item.at if item.is_placed else None,
            # Atom needs this even of an undated item. An edit leaves it alone, and so is not news.
            updateddate=item.at,
            unique_id=item.guid,
            unique_id_is_permalink=False,
        )
    return _response(feed)


def write_digest(request: HttpRequest, dialect: str, channel: Channel, days: Sequence[Day]) -> HttpResponse:
    """One entry for each day."""
    base, feed = base_url(request), _empty_feed(request, dialect, channel._replace(title=f"{channel.title}, by day"))
    for day in days:
        ended = datetime.combine(day.date + timedelta(days=1), time.min, UTC)
        counts = f"{count_of(day.item_count, 'item')} in {count_of(len(day.conversations), 'conversation')}"
        feed.add_item(
            title=f"{day.date}: {counts}",
            link=base + channel.path,
            description=render_to_string("archive/digest.html", {"day": day, "base_url": base}),
            pubdate=ended,
            updateddate=ended,
            unique_id=f"gitbox:digest{channel.path}/{day.date}",
            unique_id_is_permalink=False,
        )
    return _response(feed)


def _empty_feed(request: HttpRequest, dialect: str, channel: Channel) -> _Steady:
    base = base_url(request)
    own_url = base + fully_quoted(request.get_full_path())
    return (_Atom if dialect == "atom" else _Rss)(
        title=inert_line(shown(channel.title)),
        link=base + fully_quoted(channel.path),
        description=f"From {inert_line(settings.ARCHIVE_NAME)}",
        feed_url=own_url,
        feed_guid=own_url,
        author_name=inert_line(settings.ARCHIVE_NAME),
    )


def _response(feed: Any) -> HttpResponse:
    """The date of the newest item would not do for `Last-Modified`: an edit or a removal leaves that as it is."""
    headers = {"Last-Modified": http_date(status.last_change()), "Cache-Control": "no-cache"}
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type, headers=headers)


def _title(item: Item) -> str:
    return shown_title(_whole_title(item))


def _whole_title(item: Any) -> str:
    who = item.author or "Someone"
    if isinstance(item, Comment | Event):
        thread = item.thread
        return f"{who} {item.verb} {thread.short_name}: {thread.heading}"
    if isinstance(item, Commit):
        return f"Commit {item.short_sha}: {item.subject}".removesuffix(": ")
    return f"{who} {item}" if isinstance(item, Push) else str(item.heading)


def _content(item: Item, bodies: Bodies) -> str:
    html = str(bodies.html(item))
    if isinstance(item, Comment):
        if item.is_withheld:
            return f"<p>This comment was removed on {item.thread.tracker.name}.</p>"
        if item.path:
            code = "\n".join((item.hunk or "").split("\n")[-LINES_IN_VIEW:])
            code = shown(end_of(code, _LONGEST_CODE))
            return f"<p><code>{escape(filters.shown(item.path))}</code></p><pre>{escape(code)}</pre>{html}"
    if isinstance(item, Commit) and item.paths:
        paths = "".join(f"<li>{escape(filters.shown(path))}</li>" for path in item.paths[:_MOST_PATHS])
        return f"{html}<ul>{paths}</ul>"
    return html or f"<p>{escape(_title(item))}</p>"
