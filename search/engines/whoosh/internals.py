"""All that depends on the insides of Whoosh 2.7.4: writing and reading a term's postings at once.

The public ways take a few Python calls for each document of each term. In CPU time:

    indexing 5,000 documents       3.4 s here, 6.2 s by the field writer's `add`, 12.4 s by `add_document`
    ten words in 20,000 documents  54 ms here, 108 ms by the matchers that `reader.postings` gives

Version 2.7.4 is the last release, and is pinned.

A term's postings are `W3Bl` and then blocks, as in `whoosh.codec.whoosh3`. A block is its size (negative
for the last), a pickled summary, and a pickle of three things: the gaps between the documents' numbers,
their counts and their encoded positions. Stock Whoosh reads what is written here, and the reverse.
"""

import pickle
import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import accumulate
from operator import sub
from typing import Any

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Its string escapes draw warnings from Python 3.12 on.
    from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3TermInfo
    from whoosh.system import pack_ushort
    from whoosh.util.numeric import length_to_byte

_SIZE = struct.Struct("!i")
# A value is four bytes of count, two that name the pickle protocol, the list of gaps, and one to end the pickle.
_BEFORE_GAPS = 6
# Whoosh's own choice, 2, has no type for bytes and so is slow with them. It reads any.
_PICKLE_PROTOCOL = 4
# Most terms are rare, and compressing so little takes time and saves nothing.
_SHORTEST_COMPRESSED = 200
_COMPRESSION = 3


def write_term(
    terms: Any, token: bytes, numbers: list[int], counts: list[int], values: list[bytes], lengths: list[int]
) -> None:
    """Adds a term, as one block, to the field that a Whoosh field writer has started.

    The lists have an item for each document, but `values` is empty in a field without positions.
    """
    most, shortest, longest = float(max(counts)), min(lengths), max(lengths)
    gaps = tuple(map(sub, numbers, [0, *numbers]))
    data = pickle.dumps((gaps, tuple(counts) if most > 1 else None, tuple(values) or None), _PICKLE_PROTOCOL)
    compression = _COMPRESSION if len(data) >= _SHORTEST_COMPRESSED else 0
    if compression:
        data = zlib.compress(data, compression)
    summary = len(numbers), numbers[-1], most, compression, length_to_byte(shortest), length_to_byte(longest)
    block = pickle.dumps(summary, 2) + data
    postings = WHOOSH3_HEADER_MAGIC + _SIZE.pack(-len(block)) + block
    info = W3TermInfo(sum(counts), len(numbers), shortest, longest, most, numbers[0], numbers[-1])
    info.set_extent(terms._postfile.tell(), len(postings))
    terms._postfile.write(postings)
    terms._tindex.add(pack_ushort(terms._fieldid) + token, info.to_bytes())


def read_term(file: Any, info: Any) -> tuple[list[int], list[int], list[bytes]]:
    """A term's numbers, counts and values, from a segment's postings file. Stock Whoosh writes many blocks."""
    offset, (length,) = info.extent()  # Whoosh forgets to take the length out of its tuple.
    postings = file.get(offset, length)
    if not postings.startswith(WHOOSH3_HEADER_MAGIC):
        raise pickle.UnpicklingError("a term's postings are damaged")
    numbers: list[int] = []
    counts: list[int] = []
    values: list[bytes] = []
    stream, end = BytesIO(postings), len(WHOOSH3_HEADER_MAGIC)
    while end < len(postings):
        (size,) = _SIZE.unpack_from(postings, end)
        end = stream.seek(end + _SIZE.size) + abs(size)
        compression = pickle.load(stream)[3]
        data = postings[stream.tell() : end]
        gaps, weights, encoded = pickle.loads(zlib.decompress(data) if compression else data)
        numbers += accumulate(gaps)
        counts += _counts(weights, len(gaps))
        values += encoded or ()
    return numbers, counts, values


def decode_positions(values: list[bytes], offset: int) -> Iterator[Sequence[int]]:
    """The positions in each value, less `offset`."""
    distinct, decoded = set(values), {}
    # Starting to unpickle is what takes the time, so the pickles are joined into one list.
    items = b"".join([value[_BEFORE_GAPS:-1] for value in distinct])
    for value, gaps in zip(distinct, pickle.loads(pickle.MARK + items + pickle.LIST + pickle.STOP), strict=True):
        gaps[0] -= offset
        decoded[value] = tuple(accumulate(gaps))
    return map(decoded.__getitem__, values)


def _counts(weights: tuple[Any, ...] | float | None, size: int) -> Sequence[int]:
    """Whoosh stores counts as floats, equal ones once, and none if they are all 1."""
    if not isinstance(weights, tuple):
        return [int(weights or 1)] * size
    return weights if isinstance(weights[0], int) else list(map(int, weights))
