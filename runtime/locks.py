"""PostgreSQL advisory locks by name."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection


def _call(function: str, name: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtextextended(%s, 0))", [name])


def hold_until_commit(name: str) -> None:
    _call("pg_advisory_xact_lock", name)


@contextmanager
def held_by_session(name: str) -> Iterator[None]:
    _call("pg_advisory_lock", name)
    try:
        yield
    finally:
        _call("pg_advisory_unlock", name)
