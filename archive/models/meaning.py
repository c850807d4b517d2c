"""Search by meaning. The vectors are in the database, so that every engine and every machine has them."""

from django.db import models

from archive.models.bookkeeping import Bookkeeping


class MeaningState(Bookkeeping):
    """There is one row while search by meaning is on. It names the model that made the vectors."""

    model = models.TextField()
    digest = models.TextField()


class Embedding(Bookkeeping):
    """The vector of a thread's title and description, or of a comment, commit or mail. Ids are in order of making."""

    key = models.BigIntegerField(unique=True)
    conversation = models.BigIntegerField()
    # See `search.meaning.vectors.pack`.
    vector = models.BinaryField()


class PendingEmbedding(Bookkeeping):
    """A thread or item that may need a vector, and has none yet."""

    class Kind(models.IntegerChoices):
        """In the order in which they are done."""

        THREAD = 1
        COMMIT = 2
        MAIL = 3
        COMMENT = 4

    kind = models.PositiveSmallIntegerField(choices=Kind)
    key = models.BigIntegerField(db_index=True)

    class Meta:
        db_table = "archive_unembedded"
        indexes = [models.Index(fields=["kind", "id"], name="unembedded_in_order")]
