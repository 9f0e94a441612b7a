"""Builds SQL once, for the queries and writes that every document passes through.

Building and compiling a simple queryset takes Django several times as long as PostgreSQL takes to answer it.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.models import Expression, Field, Lookup, Model, QuerySet
from django.db.models.expressions import DatabaseDefault

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)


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
    They are given by position, and are numbers, strings, model instances, or lists for `Among`.
    """

    @cache
    def template(argument_count: int) -> tuple[Any, Any, str, Sequence[Any]]:
        queryset = build(*map(Placeholder, range(argument_count)))  # type: ignore[call-arg, arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        statement, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda _: converters
        return queryset, compiler, statement, parameters

    def rows(*arguments: Any) -> list[Row]:
        queryset, compiler, statement, parameters = template(len(arguments))
        values = [each.value_in(arguments) if isinstance(each, Placeholder) else each for each in parameters]
        if not (found := fetch(statement, *values)):
            return []
        queryset, compiler = queryset.all(), copy.copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # This thread's.
        compiler.execute_sql = lambda *_, **__: [[row[: compiler.col_count] for row in found]]
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return wraps(build)(rows)  # type: ignore[return-value]


def compiled_first(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, Row | None]:
    """Work like `compiled`, but return only the first row, or None."""
    rows = compiled(lambda *arguments: build(*arguments)[:1])  # type: ignore[call-arg]
    return wraps(build)(lambda *arguments: next(iter(rows(*arguments)), None))  # type: ignore[return-value]


class Among(Lookup):
    """The condition that a column is one of some ids. Unlike with `__in`, its SQL is the same for any number."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, _ = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s::bigint[])", [self.rhs]


def execute(statement: str, *values: Any) -> None:
    """Run a statement that writes, where the ORM would take longer to build it than the database to run it."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)


def fetch(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def insert(row: Stored) -> Stored:
    """Store a new row as `save` would, and return it.

    No signal is sent, so this is not for models with a history. What the database fills in is taken unconverted.
    """
    given: dict[Field, Any] = {}
    left_out: list[Field] = []
    for field in row._meta.concrete_fields:
        value = field.pre_save(row, add=True)
        if isinstance(value, DatabaseDefault) or (field.primary_key and value is None):
            left_out.append(field)
        else:
            given[field] = value
    [filled_in] = fetch(_insertion(type(row), tuple(given), tuple(left_out)), *_for_database(given))
    for field, value in zip(left_out, filled_in, strict=False):
        setattr(row, field.attname, value)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: Model, *names: str) -> None:
    """Store these fields of a row as `save` would. No signal is sent."""
    fields = [field for field in row._meta.concrete_fields if field.name in names]
    changes = ", ".join(f'"{field.column}" = {_placeholder(field)}' for field in fields)
    statement = f'UPDATE {row._meta.db_table} SET {changes} WHERE "{row._meta.pk.column}" = %s RETURNING 1'
    if not fetch(statement, *_for_database({field: field.pre_save(row, add=False) for field in fields}), row.pk):
        raise DatabaseError(f"{row} has been deleted")


@cache
def _insertion(model: type[Model], given: tuple[Field, ...], left_out: tuple[Field, ...]) -> str:
    columns, returned = (", ".join(f'"{field.column}"' for field in fields) for fields in (given, left_out))
    places = ", ".join(map(_placeholder, given))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) RETURNING {returned or 1}"


def _placeholder(field: Field) -> str:
    """Return `%s`, with the cast that a field such as an array needs."""
    has_its_own = hasattr(field, "get_placeholder")
    return field.get_placeholder(None, None, connections[DEFAULT_DB_ALIAS]) if has_its_own else "%s"  # type: ignore[attr-defined]


def _for_database(values: dict[Field, Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(value, connection) for field, value in values.items()]
