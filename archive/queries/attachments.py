"""Which of the saved images and files a reader may have."""

from collections import defaultdict
from collections.abc import Iterable

from archive.models import Attachment, Comment, Thread
from archive.models.compiled import compiled


def in_threads_of(comments: Iterable[Comment]) -> dict[int, dict[str, Attachment]]:
    """By the thread's id, and then by the attachment's key."""
    threads = {comment.thread_id: comment.thread for comment in comments}
    found: dict[int, dict[str, Attachment]] = defaultdict(dict)
    for attachment in _attachments_in(threads):
        attachment.thread = threads[attachment.thread_id]
        found[attachment.thread_id][attachment.key] = attachment
    return found


def shown_in(thread: Thread, key: str) -> Attachment | None:
    """A file goes with the last comment that links to it, as when that is deleted or edited on GitHub."""
    if not (attachment := thread.attachments.filter(key=key).first()):
        return None
    linking = thread.comments.filter(body__contains=attachment.url).without_texts()
    return attachment if any(not comment.is_withheld for comment in linking) else None


@compiled
def _attachments_in(thread_ids: Iterable[int]) -> Iterable[Attachment]:
    return Attachment.objects.filter(thread_id__any=thread_ids)
