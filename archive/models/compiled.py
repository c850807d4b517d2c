"""Queries whose SQL is compiled once. Building a QuerySet and its SQL often takes longer than running it.

    @compiled
    def _events_in(thread_id: int) -> Iterable[Event]:
        return Event.objects.filter(thread_id=thread_id)

    events = _events_in(thread.id)

It is for the queries that every visit to a thread or a search makes. Write any other as a plain QuerySet.
"""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connections

from archive.models.fields import Parameter, as_array

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")


def compiled(build: Callable[[*Arguments], Iterable[Row]]) -> Callable[[*Arguments], list[Row]]:
    """`build` is called only once, and has to pass each argument on to a lookup as it is. `iexact` does not.

    An argument is a number or a text, or for the `any` lookup several of them. If those are none, the database is not
    asked and there are no rows. So that lookup must not be negated, or be one of several alternatives.
    """

    @cache
    def compile_for(count: int) -> tuple[Any, Any, str, list[Any]]:
        queryset: Any = build(*map(Parameter, range(count)))  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        if len({one.position for one in params if isinstance(one, Parameter)}) < count:
            raise TypeError(f"{build.__qualname__} does not pass each of its arguments to the database as it is.")
        return queryset, compiler, sql, params

    @wraps(build)
    def run(*arguments: *Arguments) -> list[Row]:
        queryset, shared_compiler, sql, params = compile_for(len(arguments))
        given = [list(one) if isinstance(one, Iterable) and not isinstance(one, str) else one for one in arguments]
        if [] in given:
            return []
        values = [as_array(one) if isinstance(one, list) else one for one in given]
        bound = tuple(values[one.position] if isinstance(one, Parameter) else one for one in params)
        # Copies, since each thread has its own connection and its own arguments.
        rows, compiler = queryset.all(), copy(shared_compiler)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, bound)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    return run
