"""What was discussed most during a period."""

from collections import Counter
from typing import Any

from django.db.models import Count as CountRows
from django.db.models import Q, QuerySet

from archive.db import bulk
from archive.models import Comment, Mail, MailThread, Thread
from archive.queries import activity
from archive.reports.parts import Count, Discussed, Links, Listed
from archive.reports.scopes import Period
from archive.text.display import shown

_MOST_DISCUSSED, _THREADS_AT_ONCE = 10, 500


def most_discussed(links: Links, period: Period) -> list[Discussed]:
    """By what people, and not bots, posted during the period."""
    posts = _busiest(links.scope.threads(), "comment_count", Comment.objects.filter(deleted=False), period)
    if links.scope.is_project:
        posts += _busiest(links.scope.mail_threads(), "mail_count", Mail.objects.all(), period)
    ids = sorted((key for key in posts if posts[key] > 1), key=lambda key: (-posts[key], key))[:_MOST_DISCUSSED]
    found, threads = [], activity.conversations(ids)
    links.names.prefetch(thread.author for thread in threads)
    for thread in threads:
        name = str(thread) if isinstance(thread, Thread) else thread.get_absolute_url()
        search = links.items(f"thread:{name} created:{period} -is:bot -is:title")
        found.append(Discussed(_listed(links, thread), Count("posts", posts[thread.id], search)))
    return found


def _busiest(threads: QuerySet[Any], size: str, posts: QuerySet[Any], period: Period) -> Counter[int]:
    """The longest threads are counted first, until the rest are too short to be among the busiest."""
    counts: Counter[int] = Counter()
    active = threads.filter(Q(created__lt=period.end) | Q(created=None), at__gte=period.start)
    for batch in bulk.batched(active.order_by(f"-{size}").values_list("id", size), _THREADS_AT_ONCE):
        best = counts.most_common(_MOST_DISCUSSED)
        # A description is a post, but is not among the comments.
        if len(best) == _MOST_DISCUSSED and best[-1][1] > batch[0][1] + 1:
            break
        theirs = posts.filter(period.holds("at"), thread_id__any=dict(batch), created__isnull=False, bot=False)
        counts.update(dict(theirs.values_list("thread_id").annotate(CountRows("at"))))
    return counts


def _listed(links: Links, thread: Any) -> Listed:
    return Listed(
        name=", ".join(thread.lists) if isinstance(thread, MailThread) else str(thread),
        title=shown(thread.heading),
        url=links.to(thread.get_absolute_url()),
        author=thread.author and shown(links.names.of(thread.author)),
        day=thread.stamp and thread.stamp[:10],
    )
