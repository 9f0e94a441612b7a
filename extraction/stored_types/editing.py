"""Stores a new version of a type, together with its SQL views. Pages and commands both come through here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection, transaction
from django.utils.translation import gettext as _
from psycopg import errors
from pydantic import ValidationError

from documents.models import Collection, Filing
from extraction import schema_check, schemas
from extraction.models import Record
from extraction.schemas.versions import TypeVersion
from extraction.sql import headline_values, sql_views
from extraction.stored_types import samples, stored_values
from prompts.catalog import Schema, SchemaError, first_fault, load_schema
from prompts.declared.definition import NAME_PATTERN, ROW_COLUMNS, Definition
from runtime import locks

LONGEST_WAIT = "10s"  # For readers of the views. Everybody else waits behind a change that waits.


class TypeRefused(Exception):
    """A change to a type that cannot be made, with the cause in the reader's language."""


def newest(name: str) -> TypeVersion | None:
    return TypeVersion.objects.filter(name=name).order_by("number").last()


def base_of(name: str) -> Schema | None:
    """Return the schema in a folder that has this name, without what the editor has added to it."""
    return load_schema(settings.SCHEMAS[name]) if name in settings.SCHEMAS else None


def definition_of(name: str) -> Definition:
    """Return what there is to edit: the stored type, the folder's type.json, or no additions to its code yet."""
    if version := newest(name):
        return version.definition
    base = base_of(name)
    return base.definition if base and base.definition else Definition(extends=True)


def save(
    name: str, definition: Definition, *, publish: bool, user: User | None, after: int | None = None
) -> TypeVersion:
    """Make this the type's newest version, and have its samples read again.

    `after` is the number of the version that the user has seen, or 0 for none. A field that is left out but holds
    values stays, as retired. Additions to a schema that is in use are never a draft.
    """
    with _changing():
        former = newest(name)
        number, before = (former.number if former else 0), definition_of(name)
        if after not in (None, number):
            raise TypeRefused(_("Someone else changed it in the meantime."))
        definition = _validated(stored_values.with_retired(name, definition, before))
        publish = publish or definition.extends
        if name in settings.SCHEMAS and not publish and (not former or former.is_published):
            raise TypeRefused(_("An installed type has this name, so this one cannot be a draft."))
        if former and (former.content, former.is_published) == (definition.as_file(), publish):
            return former
        if faults := list(_faults(name, definition, publish=publish)):
            raise TypeRefused(" ".join(faults))
        version = TypeVersion.objects.create(
            name=name, number=number + 1, content=definition.as_file(), is_published=publish, user=user
        )
    if definition != before:
        samples.read_again(name)
    return version


def delete_draft(name: str) -> None:
    """Delete a draft that no document has, with its history."""
    with _changing():
        version = newest(name)
        in_use = [Filing.objects.filter(schema=name), Record.objects.filter(schema=name, is_current=True)]
        in_use.append(Collection.objects.filter(default_schema=name))
        if not version or version.is_published or any(rows.exists() for rows in in_use):
            raise TypeRefused(_("Only a draft that no document or collection has can be deleted."))
        TypeVersion.objects.filter(name=name).delete()


@contextmanager
def _changing() -> Iterator[None]:
    """Run one change at a time, and keep it only if its schemas load and get their views."""
    try:
        with transaction.atomic():
            locks.hold_until_commit("migrate")  # Commands rebuild the views under the same lock.
            with schemas.pinned():
                indexed = headline_values.fields() if sql_views.are_current() else set()
                yield
            with schemas.pinned(), connection.cursor() as cursor:
                cursor.execute("SELECT set_config('lock_timeout', %s, true)", [LONGEST_WAIT])
                for fault in (*map(schema_check.fault_in, schemas.stored_folders()), *schema_check.naming_faults()):
                    if fault:
                        raise SchemaError(fault)
                if not sql_views.are_current():
                    sql_views.rebuild(indexed_before=indexed)
    except SchemaError as error:
        raise TypeRefused(re.sub(rf"^{re.escape(str(settings.HOME))}/cache/types/\w+/", "", str(error))) from None
    except DatabaseError as error:
        if isinstance(error.__cause__, errors.DuplicateTable):
            raise TypeRefused(
                _("The database has a table with the name that its view needs. Choose another.")
            ) from None
        if isinstance(error.__cause__, errors.LockNotAvailable | errors.DeadlockDetected):
            raise TypeRefused(_("A long query is using the SQL views. Nothing was changed. Try again.")) from None
        raise


def _validated(definition: Definition) -> Definition:
    try:
        return Definition.model_validate(definition.model_dump())
    except ValidationError as error:
        raise TypeRefused(first_fault(error)) from None


def _faults(name: str, definition: Definition, *, publish: bool) -> Iterator[str]:
    if not re.fullmatch(NAME_PATTERN, name):
        yield _("A name starts with a letter, and has up to 30 letters, digits and underscores.")
        return
    base = base_of(name) if definition.extends else None
    if definition.extends and (not base or base.definition):
        yield _("There is no type of this name to add to.")
    for field in definition.fields:
        taken = {field.name} & set(base.fields if base else ()) | ROW_COLUMNS & {
            column.name for column in field.columns
        }
        for one in sorted(taken):
            yield _("The name “%(name)s” is in use already.") % {"name": one}
    if publish and not definition.extends and not definition.without_retired().fields:
        yield _("A type needs a field before it can be published.")
    yield from stored_values.objections(name, definition, schemas.named(name))
