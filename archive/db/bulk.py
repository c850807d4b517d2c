"""Bulk writes through `executemany` and `COPY`, three to four times as fast as `bulk_create`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from django.db import connection, models
from django.db.models import Q
from django.db.models.base import ModelState

T = TypeVar("T")
M = TypeVar("M", bound=models.Model)


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    things = iter(things)
    while batch := list(islice(things, size)):
        yield batch


def instance(model: type[M], **values: Any) -> M:
    """As `model(**values)` with a value for every column, but quicker. It is how `pickle` makes one."""
    row = model.__new__(model)
    row.__dict__, row._state = values, ModelState()
    return row


def insert(rows: Sequence[models.Model]) -> None:
    """Rows of one model. An automatic id is left to the database and not read back."""
    if rows:
        model = type(rows[0])
        names = tuple(f.attname for f in model._meta.concrete_fields if f is not model._meta.auto_field)
        insert_values(model, names, map(attrgetter(*names), rows))


def insert_values(model: type[models.Model], names: tuple[str, ...], rows: Iterable[Sequence[Any]]) -> None:
    """For rows so many that making a model instance of each would show."""
    columns = list(zip(*rows, strict=True))
    if not columns:
        return
    table, adapters = _plan(model, names, connection.vendor)
    values = zip(
        *(map(adapt, column) if adapt else column for adapt, column in zip(adapters, columns, strict=True)),
        strict=True,
    )
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(names))})", list(values))


def delete(model: type[models.Model], column: str, values: Iterable[int]) -> None:
    if values := set(values):
        model._default_manager.filter(Q((f"{column}__any", values))).delete()


def replace(model: type[models.Model], stale_ids: Iterable[int], rows: Sequence[models.Model]) -> None:
    delete(model, "id", stale_ids)
    insert(rows)


@cache
def _plan(
    model: type[models.Model], names: tuple[str, ...], vendor: str
) -> tuple[str, list[Callable[[Any], Any] | None]]:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    quote = connection.ops.quote_name
    adapters: dict[str, Callable[[Any], Any]] = {"JSONField": _json}
    if vendor == "sqlite":
        adapters["DateTimeField"] = _sqlite_time
    return (
        f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})",
        [adapters.get(field.get_internal_type()) for field in fields],
    )


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _sqlite_time(value: datetime | None) -> str | None:
    """As Django stores a time that is in UTC."""
    return f"{value.date()} {value.time()}" if value else None
