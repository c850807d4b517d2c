"""Fields and lookups that behave the same on SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.functions import Lower
from django.db.models.lookups import Exact, In
from django.db.models.sql import Query
from django.db.models.sql.compiler import SQLCompiler

if TYPE_CHECKING:
    _TextField = models.TextField[str, str]
    _Lookup = models.Lookup[Any]
else:
    _TextField = models.TextField
    _Lookup = models.Lookup


class Parameter(models.Expression):
    """Stands for an argument while `archive.models.compiled` makes a query's SQL."""

    def __init__(self, position: int) -> None:
        super().__init__(models.BigIntegerField())
        self.position = position

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        return "%s", [self]


class BytewiseField(_TextField):
    """Text ordered by its bytes, so that a range finds all the values with a prefix, through an index."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> dict[str, Any]:
        return super().db_parameters(connection) | {"collation": "C" if connection.vendor == "postgresql" else None}


def starting_with(field: str, prefix: str) -> models.Q:
    return models.Q(**{f"{field}__gte": prefix, f"{field}__lt": prefix + "\U0010ffff"})


def written_by(*logins: str) -> models.Q:
    """Any of them, whatever its case, in the form that the indexes on authors answer."""
    return models.Q(*(Exact(Lower("author"), login.lower()) for login in logins), _connector=models.Q.OR)


@models.Field.register_lookup
@models.ForeignObject.register_lookup
class AnyOf(_Lookup):
    """`id__any=ids` is `id__in=ids` with all the values in one parameter: no limit on them, and less cost."""

    lookup_name = "any"

    def get_prep_lookup(self) -> Any:
        return self.rhs if isinstance(self.rhs, Query | Parameter) else list(self.rhs)

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        if isinstance(self.rhs, Query):
            return compiler.compile(In(self.lhs, self.rhs))
        if not self.rhs:
            raise EmptyResultSet
        column, params = self.process_lhs(compiler, connection)
        array = self.rhs if isinstance(self.rhs, Parameter) else as_array(self.rhs)
        if connection.vendor == "postgresql":
            kind = self.lhs.output_field.cast_db_type(connection)
            return f"{column} = ANY(%s::{kind}[])", (*params, array)
        return f"{column} IN (SELECT value FROM json_each(%s))", (*params, array)


def as_array(values: Iterable[object]) -> str:
    """Numbers, hashes or names, as the parameter of an `any` lookup."""
    array = json.dumps(list(values), ensure_ascii=False)
    return f"{{{array[1:-1]}}}" if connection.vendor == "postgresql" else array


def unchecked(indexed: bool = False) -> dict[str, Any]:
    """Options for a foreign key between derived rows.

    The store writes and removes those together, in bulk, so the database need not check each one;
    and every index is declared where it is used.
    """
    return {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": indexed}


def by_repository(threads: Iterable[tuple[int, int]]) -> dict[int, set[int]]:
    """For pairs of a repository's id and a thread's number: the numbers in each repository."""
    numbers: dict[int, set[int]] = {}
    for key, number in threads:
        numbers.setdefault(key, set()).add(number)
    return numbers


def numbered(threads: Iterable[tuple[int, int]], repository: str = "repository_id") -> Iterator[models.Q]:
    """For the same pairs: one condition for each repository."""
    return (models.Q(number__any=own, **{repository: key}) for key, own in by_repository(threads).items())
