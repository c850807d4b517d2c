"""Tells whether a page may have changed, without rendering it.

A page is made of the rows that its queries return, and running those takes a small part of its time. So each query is
kept with a digest of its rows. While all give the same rows again, the page is the same.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Any

from django.db import connection

from archive.models import CacheVersion

# The digest of the rows, by the SQL and its pickled parameters.
Queries = dict[tuple[str, bytes], bytes]

_MOST_REMEMBERED = 10_000


class QueryRecorder:
    def __init__(self) -> None:
        # Many pages make the same query.
        self._digests: Queries = {}

    @contextmanager
    def recording(self) -> Iterator[Queries]:
        queries: Queries = {}

        def record(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
            # Versions change with every import, and only a header shows them.
            if sql.lstrip("( ").upper().startswith(("SELECT", "WITH")) and CacheVersion._meta.db_table not in sql:
                key = sys.intern(sql), pickle.dumps(params)
                # Taken first, so that rows which change meanwhile are seen as changed by the next export.
                if key not in self._digests:
                    execute(sql, params, many, context)
                    self._remember(key, context["cursor"].fetchall())
                queries[key] = self._digests[key]
            return execute(sql, params, many, context)

        with connection.execute_wrapper(record):
            yield queries

    def give_the_same(self, queries: Queries) -> bool:
        with connection.cursor() as cursor:
            for key, digest in queries.items():
                if key not in self._digests:
                    cursor.execute(key[0], pickle.loads(key[1]))
                    self._remember(key, cursor.fetchall())
                if self._digests[key] != digest:
                    return False
        return True

    def _remember(self, key: tuple[str, bytes], rows: list[Any]) -> None:
        if len(self._digests) >= _MOST_REMEMBERED:
            self._digests.clear()
        self._digests[key] = blake2b(pickle.dumps(rows), digest_size=8).digest()
