"""Gives a vector to each thread and item that waits for one. It holds no lock while the model works."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef
from django.db.models.functions import Length

from archive.db import bulk
from archive.db.locks import writing
from archive.fold.keys import DESCRIPTION
from archive.models import Comment, Commit, Embedding, Mail, MeaningState, PendingEmbedding, Thread
from archive.text import prose
from archive.text.display import always_masked

if TYPE_CHECKING:
    from search.meaning.model import Model

Kind = PendingEmbedding.Kind

# "Thanks, merged" is near to everything and about nothing.
SHORTEST_COMMENT = 80
_AT_ONCE = 50
# The model reads less than this.
_LONGEST_TEXT = 4000


def list_what_lacks_a_vector() -> None:
    comments = Comment.objects.alias(length=Length("body")).filter(
        Comment.REPLY, length__gte=SHORTEST_COMMENT, bot=False
    )
    tables: dict[Kind, Any] = {
        Kind.THREAD: Thread.objects,
        Kind.COMMIT: Commit.objects,
        Kind.MAIL: Mail.objects,
        Kind.COMMENT: comments,
    }
    known = [~Exists(model.objects.filter(key=OuterRef("id"))) for model in (Embedding, PendingEmbedding)]
    for kind, rows in tables.items():
        for keys in bulk.batched(list(rows.filter(*known).order_by("-at").values_list("id", flat=True)), 5000):
            with writing():
                bulk.insert_values(PendingEmbedding, ("kind", "key"), ((kind.value, key) for key in keys))


def embed_some(model: "Model") -> int:
    """Returns how many it has dealt with, which is 0 when none is waiting."""
    from search.meaning.vectors import pack

    waiting = list(PendingEmbedding.objects.order_by("kind", "id").values_list("id", "kind", "key")[:_AT_ONCE])
    if not waiting:
        return 0
    vectors = [
        (key, conversation, pack(model.embed(always_masked(text)))) for key, conversation, text in _texts(waiting)
    ]
    with writing():
        if not MeaningState.objects.filter(digest=model.digest).exists():
            return 0
        # An item that has changed meanwhile, or was hidden, has had its row replaced.
        rows = PendingEmbedding.objects.filter(id__any=(row[0] for row in waiting))
        current = set(rows.values_list("key", flat=True))
        rows.delete()
        bulk.delete(Embedding, "key", current)
        bulk.insert_values(Embedding, ("key", "conversation", "vector"), (row for row in vectors if row[0] in current))
    return len(waiting)


def _texts(waiting: list[tuple[int, int, int]]) -> Iterator[tuple[int, int, str]]:
    """A key, its conversation and the author's own words, for those that are worth a vector."""
    keys = {kind: [key for _, own, key in waiting if own == kind] for kind in Kind}
    comments = Comment.objects.filter(deleted=False)
    descriptions = dict(
        comments.filter(thread_id__any=keys[Kind.THREAD], key=DESCRIPTION).values_list("thread_id", "body")
    )
    for thread in Thread.objects.filter(id__any=keys[Kind.THREAD]):
        if text := f"{thread.title or ''}\n{_own_words(descriptions.get(thread.id, ''), True)}".strip():
            yield thread.id, thread.id, text
    for key, message in (
        Commit.objects.filter(id__any=keys[Kind.COMMIT]).exclude(message="").values_list("id", "message")
    ):
        yield key, key, message[:_LONGEST_TEXT]
    for mail in Mail.objects.filter(id__any=keys[Kind.MAIL]):
        own = prose.split_mail(mail.body[:_LONGEST_TEXT])[0].strip()
        if mail.is_first or (len(own) >= SHORTEST_COMMENT and not mail.bot):
            yield mail.id, mail.thread_id, f"{mail.subject}\n{own}" if mail.is_first else own
    for comment in comments.filter(Comment.REPLY, id__any=keys[Kind.COMMENT], bot=False):
        if len(own := _own_words(comment.body, False)) >= SHORTEST_COMMENT:
            yield comment.id, comment.thread_id, own


def _own_words(markdown: str, is_description: bool) -> str:
    return prose.without_markup(prose.split_markdown(markdown, is_description)[0][:_LONGEST_TEXT]).strip()
