"""From the keys that the index gives to rows. It has no texts, so one that lags shows nothing that is hidden."""

from typing import Any

from archive.models import Comment, Commit, Item, Mail, Thread


def rows_of(keys: set[int]) -> dict[int, Any]:
    """A mail's thread shares its id with its first mail, so it is reached through the mail."""
    others: tuple[Any, ...] = (
        Commit.objects.select_related("repository"),
        Mail.objects.select_related("thread"),
    )
    rows = {comment.id: comment for comment in Comment.objects.filter(id__any=keys)}
    # With the conversations themselves, so that each thread is built once.
    threads = Thread.objects.filter(id__any=(keys - rows.keys()) | {row.thread_id for row in rows.values()})
    found: dict[int, Any] = {thread.id: thread for thread in threads.select_related("repository")}
    for comment in rows.values():
        if comment.thread_id in found and not comment.is_withheld:
            comment.thread = found[comment.thread_id]
            found[comment.id] = comment
    for table in others:
        if missing := keys - found.keys() - rows.keys():
            found.update((row.id, row) for row in table.filter(id__any=missing))
    return found


def conversation_of(row: Item | Thread) -> Any:
    return row.thread if isinstance(row, Comment | Mail) else row
