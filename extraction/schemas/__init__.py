"""The one way to ask which schemas there are: those in folders, and over them the types in the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from extraction.schemas import cache
from extraction.schemas.versions import TypeVersion
from prompts.catalog import Schema, load_schema
from prompts.declared.definition import Definition
from runtime.compiled_queries import compiled


class _StoredType(NamedTuple):
    folder: Path
    folder_to_read_with: Path  # Without the retired fields.
    is_published: bool


class _Snapshot:
    """The stored types, as they are when they are first asked for."""

    def __init__(self, *, is_migrated: bool = False) -> None:
        self._is_migrated = is_migrated

    @cached_property
    def types(self) -> dict[str, _StoredType]:
        found = {}
        can_ask = _database_is_open.is_set() and (self._is_migrated or _has_table())
        for version in _versions_in_force() if can_ask else []:
            extends, content_to_read_with = _parsed(version.content)
            base = settings.SCHEMAS.get(version.name) if extends else None
            if base or not extends:  # Additions to a schema whose folder is gone wait for it to come back.
                whole, lean = (cache.folder_of(version.name, c, base) for c in (version.content, content_to_read_with))
                found[version.name] = _StoredType(whole, lean, version.is_published)
        return found


_database_is_open = Event()
_pinned: ContextVar[_Snapshot | None] = ContextVar("pinned_schemas", default=None)


def named(name: str | None) -> Schema | None:
    """Return the schema. It is None also for one that records name but that has since been removed."""
    folder = folders().get(name) if name else None
    return load_schema(folder) if folder else None


def every() -> list[Schema]:
    return [load_schema(folder) for folder in folders().values()]


def names() -> list[str]:
    return list(folders())


def folders() -> dict[str, Path]:
    """Return the folder of every schema by its name, drafts included."""
    return {**settings.SCHEMAS, **{name: stored.folder for name, stored in _stored().items()}}


def stored_folders() -> list[Path]:
    return [folder for stored in _stored().values() for folder in {stored.folder, stored.folder_to_read_with}]


def for_extractors(given: str | None = None) -> dict[str, Path]:
    """Return the folders for a dossier. A draft is among them only if it is the `given` schema of the document."""
    stored = _stored()
    drafts = {name for name, each in stored.items() if not each.is_published} - {given}
    offered = {**settings.SCHEMAS, **{name: each.folder_to_read_with for name, each in stored.items()}}
    return {name: folder for name, folder in offered.items() if name not in drafts}


@contextmanager
def pinned() -> Iterator[None]:
    """Give one answer throughout a job or a request, even if a type is changed meanwhile. It is a decorator too."""
    token = _pinned.set(_Snapshot(is_migrated=True))
    try:
        yield
    finally:
        _pinned.reset(token)


@contextmanager
def including_stored_types() -> Iterator[None]:
    """Let this process ask the database. Outside this block, there are only the schemas in folders."""
    _database_is_open.set()
    try:
        yield
    finally:
        _database_is_open.clear()


def _stored() -> dict[str, _StoredType]:
    return (_pinned.get() or _Snapshot()).types


@compiled
def _versions_in_force() -> QuerySet[TypeVersion]:
    return TypeVersion.objects.in_force()


def _has_table() -> bool:
    """Say whether the migration that makes the table has run. The views are checked before and between migrations."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('type_versions')")
        return cursor.fetchone()[0] is not None


@lru_cache(maxsize=1000)
def _parsed(content: str) -> tuple[bool, str]:
    definition = Definition.model_validate_json(content)
    return definition.extends, definition.without_retired().as_file()
