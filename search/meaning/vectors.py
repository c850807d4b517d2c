"""Vectors as they are stored, and a table of their signs that finds the nearest ones in little memory."""

from collections.abc import Collection, Sequence

import numpy
from numpy.typing import NDArray

Vector = NDArray[numpy.float32]


def pack(vector: Vector) -> bytes:
    """A byte for each dimension. Only the direction is kept."""
    return bytes(numpy.round(vector * (127 / numpy.abs(vector).max())).astype(numpy.int8))


def unpack(packed: Sequence[bytes]) -> Vector:
    """A row for each, with a length of 1."""
    rows = numpy.frombuffer(b"".join(packed), numpy.int8).reshape(len(packed), -1).astype(numpy.float32)
    return rows / numpy.linalg.norm(rows, axis=1, keepdims=True)  # type: ignore[no-any-return]


class Signs:
    """One bit for each dimension, so 56 bytes an item with the default model. Near vectors differ in few signs."""

    def __init__(self) -> None:
        # Keys, and for each 64 dimensions a row with a number for each key.
        self._parts: list[tuple[NDArray[numpy.int64], NDArray[numpy.uint64]]] = []

    def add(self, keys: Sequence[int], packed: Sequence[bytes]) -> None:
        parts = [*self._parts, (numpy.array(keys, numpy.int64), _signs_of(unpack(packed)))]
        # Joining parts of like size keeps them few, and copies each key only a few times.
        while len(parts) > 1 and len(parts[-2][0]) <= 2 * len(parts[-1][0]):
            older, newer = parts[-2:]
            parts[-2:] = [(numpy.concatenate([older[0], newer[0]]), numpy.hstack([older[1], newer[1]]))]
        self._parts = parts

    def nearest(self, vector: Vector, limit: int, among: Collection[int] | None = None) -> list[int]:
        """Keys that are roughly the nearest, in no order."""
        if not (parts := self._parts):
            return []
        wanted = _signs_of(vector[None, :])
        keys = numpy.concatenate([own for own, _ in parts])
        distances = numpy.concatenate([_distances(signs, wanted) for _, signs in parts])
        if among is not None:
            allowed = numpy.isin(keys, numpy.fromiter(among, numpy.int64))
            keys, distances = keys[allowed], distances[allowed]
        chosen = keys[numpy.argpartition(distances, limit)[:limit]] if len(keys) > limit else keys
        return list(chosen.tolist())


def _signs_of(vectors: Vector) -> NDArray[numpy.uint64]:
    whole_numbers = numpy.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return numpy.ascontiguousarray(numpy.packbits(whole_numbers, axis=1).view(numpy.uint64).T)


def _distances(signs: NDArray[numpy.uint64], wanted: NDArray[numpy.uint64]) -> NDArray[numpy.uint16]:
    total = numpy.zeros(signs.shape[1], numpy.uint16)
    for row, own in zip(signs, wanted, strict=True):
        total += numpy.bitwise_count(row ^ own)
    return total
