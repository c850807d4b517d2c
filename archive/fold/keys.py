"""Identities. A key is text built from what the mail says; an id is a hash of the key.

Ids are the primary keys of the derived tables and the keys of the search index. They follow from
the item alone, so a text can link to an item that has not arrived, and a rebuild changes none.
"""

from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote

DESCRIPTION = "description"
SHORT_SHA = 7

_OWN_BITS = 47
# The items of this many threads in a row fill about one page of an index.
_NEIGHBOURING_THREADS = 16


def id_of(*parts: object) -> int:
    """63 bits. Two items share one in about one archive of 50 million in 5,000; `store.ids` then parts them."""
    digest = blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def id_near(neighbour: int, *parts: object) -> int:
    """An id with the high bits of `neighbour`, and so on the same page of an index.

    With wholly random ids, each row of a batch would rewrite a page of its own in every index.
    """
    return neighbour >> _OWN_BITS << _OWN_BITS | id_of(*parts) >> (63 - _OWN_BITS)


def hash_in(row_id: int) -> int:
    """The same for all the rows whose keys have one hash: `store.ids` changes only the last bits to part them."""
    return row_id & ~0xFF


@lru_cache(maxsize=1000)
def repository_id(repo: str) -> int:
    return id_of("repository", repo.lower())


@lru_cache(maxsize=1000)
def thread_id(repo: str, number: int) -> int:
    return id_near(id_of("threads", repo.lower(), number // _NEIGHBOURING_THREADS), "thread", repo.lower(), number)


def comment_id(repo: str, number: int, key: str) -> int:
    return id_near(thread_id(repo, number), "comment", repo.lower(), number, key)


def attachment_key(url: str) -> str:
    """Markdown escapes some characters of an address that its writer did not."""
    return f"{id_of('attachment', unquote(url)):016x}"


def history_id(repo: str, number: int) -> int:
    """All the events of a thread are folded together."""
    return id_near(thread_id(repo, number), "events", repo.lower(), number)


def commit_family_id(repo: str | None, sha: str) -> int:
    """Hashes that begin alike are folded together, since a short one may stand for a long one."""
    return id_of("commits", repo.lower(), sha[:SHORT_SHA]) if repo else id_of("revisions", sha)


def change_id(repository_id: int | None, subject: str, authored: datetime | None) -> int | None:
    """A rebase or a cherry-pick gives a commit another hash, but keeps its subject and its author's date."""
    return id_of("change", repository_id, subject, authored.timestamp()) if subject and authored else None


def mail_id(key: str) -> int:
    return id_of("mail", key)
