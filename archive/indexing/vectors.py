"""Finds the stored vectors nearest to a text or to a thread. It needs the `[meaning]` extra."""

import threading
from collections.abc import Collection
from functools import lru_cache

from archive.models import Embedding
from search.meaning.base import Near
from search.meaning.model import Model
from search.meaning.vectors import Signs, Vector, unpack

_ROWS_AT_ONCE = 5000
# The signs choose this many times as many as are wanted, and the whole vectors choose among those.
_OVERSAMPLING = 4


class StoredVectors:
    """Keeps only signs in memory. Every answer is checked against the database, so none is of a hidden item."""

    def __init__(self) -> None:
        self._signs, self._last_id, self._loading = Signs(), 0, threading.Lock()

    def nearest(self, vector: Vector, limit: int, among: Collection[int] | None = None) -> list[Near]:
        self._catch_up()
        return sorted(
            self.similarities(vector, self._signs.nearest(vector, _OVERSAMPLING * limit, among)), reverse=True
        )[:limit]

    def nearest_to(self, key: int, limit: int) -> list[Near]:
        packed = [bytes(vector) for vector in Embedding.objects.filter(key=key).values_list("vector", flat=True)]
        if not packed:
            return []
        return self.nearest(unpack(packed)[0], limit)

    def similarities(self, vector: Vector, keys: Collection[int]) -> list[Near]:
        rows = list(Embedding.objects.filter(key__any=keys).values_list("key", "conversation", "vector"))
        if not rows:
            return []
        cosines = (unpack([bytes(packed) for _, _, packed in rows]) @ vector).tolist()
        return [Near(cosine, key, conversation) for cosine, (key, conversation, _) in zip(cosines, rows, strict=True)]

    def _catch_up(self) -> None:
        """While one thread loads, the others go on with what is there."""
        if not self._loading.acquire(blocking=False):
            return
        try:
            rows = Embedding.objects.order_by("id").values_list("id", "key", "vector")
            while new := list(rows.filter(id__gt=self._last_id)[:_ROWS_AT_ONCE]):
                self._signs.add([row[1] for row in new], [bytes(row[2]) for row in new])
                self._last_id = new[-1][0]
        finally:
            self._loading.release()


class TextsAndVectors:
    """The search library's `Meaning`, for one search."""

    def __init__(self, model: Model, vectors: StoredVectors) -> None:
        self._model, self._vectors = model, vectors
        self._embed = lru_cache(maxsize=1)(model.embed)

    def nearest(self, text: str, limit: int, among: Collection[int] | None = None) -> list[Near]:
        if not self._model.knows_the_words(text):
            return []
        return self._vectors.nearest(self._embed(text), limit, among)

    def similarities(self, text: str, keys: Collection[int]) -> list[Near]:
        return self._vectors.similarities(self._embed(text), keys)
