"""Builds a queryset's SQL once, for the queries that every document passes through.

Building and compiling a simple queryset takes Django several times as long as PostgreSQL takes to answer it.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class Placeholder(Expression):
    """Stands for one argument of a query, or for a key of that argument, such as its `pk` or `collection_id`."""

    def __init__(self, place: int, attribute: str = "") -> None:
        super().__init__(output_field=Field())
        self.place, self.attribute = place, attribute

    def __getattr__(self, name: str) -> "Placeholder":
        if name != "pk" and not name.endswith("_id"):
            raise AttributeError(name)
        return Placeholder(self.place, name)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def value_in(self, arguments: Sequence[Any]) -> Any:
        value = getattr(arguments[self.place], self.attribute) if self.attribute else arguments[self.place]
        return value.pk if isinstance(value, Model) else value


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows.

    The function is called only once, with placeholders, so it may do nothing with its arguments but filter by them.
    They are given by position, and are numbers, strings or model instances.
    """

    @cache
    def template(argument_count: int) -> tuple[Any, Any, str, Sequence[Any]]:
        queryset = build(*map(Placeholder, range(argument_count)))  # type: ignore[call-arg, arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        statement, parameters = compiler.as_sql()
        return queryset, compiler, statement, parameters

    def rows(*arguments: Any) -> list[Row]:
        queryset, compiler, statement, parameters = template(len(arguments))
        values = [each.value_in(arguments) if isinstance(each, Placeholder) else each for each in parameters]
        queryset, compiler = queryset.all(), copy.copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # This thread's.
        compiler.as_sql = lambda: (statement, values)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return wraps(build)(rows)  # type: ignore[return-value]


def compiled_first(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, Row | None]:
    """Work like `compiled`, but return only the first row, or None."""
    rows = compiled(lambda *arguments: build(*arguments)[:1])  # type: ignore[call-arg]
    return wraps(build)(lambda *arguments: next(iter(rows(*arguments)), None))  # type: ignore[return-value]


def execute(statement: str, *values: Any) -> None:
    """Run a statement that writes, where the ORM would take longer to build it than the database to run it."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)
