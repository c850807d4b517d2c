"""What a search needs of whoever keeps the items' vectors."""

from collections.abc import Collection
from typing import NamedTuple, Protocol


class Near(NamedTuple):
    # The cosine between the query and the item: about 0 if they are unrelated, and 1 if they say the same.
    similarity: float
    key: int
    conversation: int


class Meaning(Protocol):
    def nearest(self, text: str, limit: int, among: Collection[int] | None = None) -> list[Near]:
        """The nearest first. `among` are the keys to choose from, if not all."""

    def similarities(self, text: str, keys: Collection[int]) -> list[Near]:
        """Of those items that have a vector."""
