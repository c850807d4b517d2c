"""Scratch space on the PostgreSQL and OpenSearch servers that a run is given."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import psycopg


@contextmanager
def new_database(server: str) -> Iterator[str]:
    """The URL of an empty database, which is dropped afterwards."""
    name = f"scratch_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def database_size(url: str) -> int:
    with psycopg.connect(url) as connection:
        ((size,),) = connection.execute("SELECT pg_database_size(current_database())")
    return int(size)


@contextmanager
def without_leftover_indexes(cluster: str) -> Iterator[None]:
    before = _index_sizes(cluster)
    try:
        yield
    finally:
        for name in _index_sizes(cluster).keys() - before.keys():
            httpx.delete(f"{cluster}/{name}", trust_env=False, timeout=60).raise_for_status()


def newest_index_size(cluster: str) -> int:
    return list(_index_sizes(cluster).values())[-1]


def _index_sizes(cluster: str) -> dict[str, int]:
    url = f"{cluster}/_cat/indices/gitbox-*?format=json&bytes=b&s=creation.date"
    return {row["index"]: int(row["pri.store.size"]) for row in httpx.get(url, trust_env=False, timeout=60).json()}
