"""Builds the SQL views: `current_values`, `<schema>_rows`, and `<schema>_<list>` for each list of rows."""

import hashlib
import logging
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from typing import Any

from django.db import DatabaseError, connection, transaction
from psycopg import sql

from extraction import extension_points, schemas
from extraction.sql import headline_values, retyped_fields
from extraction.sql.tables import IDENTITY, PROVENANCE, tables_of
from prompts.catalog import SchemaError

MARK = "docpipe "  # A view's comment: this, then a digest of every definition.

DORMANT = f"{MARK}dormant"  # The comment on the view of a schema that is gone, perhaps only for a moment.
_IN_VIEWS = "f.status = 'accepted' AND NOT f.is_restricted"
_CELL = "field, row_index, column_name, value, number, date, quote, page, box"
_CURRENT_VALUES = f"""
    SELECT v.id, v.record_id, {_CELL}, v.confidence, accepted, derived, doubt, alternatives, false AS corrected,
           doubt_reason
    FROM record_values v JOIN records r ON r.id = v.record_id AND r.is_current
    WHERE NOT EXISTS (SELECT FROM corrections c
                      WHERE c.filing_id = r.filing_id AND c.schema = r.schema AND c.field = v.field AND c.in_force)
    UNION ALL
    SELECT -c.id, r.id, {_CELL}, 1, true, false, '', '[]', true, ''
    FROM corrections c JOIN records r ON r.filing_id = c.filing_id AND r.schema = c.schema AND r.is_current
    WHERE c.in_force"""
_REFUSE = """CREATE OR REPLACE FUNCTION docpipe_view_is_closed() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'This view of docpipe is being migrated, its schema is gone, or it is a former one with other columns.';
    END $$"""
_HOLLOW_COLUMNS = """SELECT string_agg(format('NULL::%%s AS %%I', format_type(atttypid, atttypmod), attname), ', '
                     ORDER BY attnum) FROM pg_attribute WHERE attrelid = %s AND attnum > 0"""
_GRANTS = """
    SELECT format('GRANT SELECT %%s ON %%I TO %%s%%s', place, %(name)s::text,
                  coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
                  CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM (SELECT '' AS place, relacl AS acl FROM pg_class WHERE oid = %(former)s UNION ALL
          SELECT format('(%%I)', attname), attacl FROM pg_attribute WHERE attrelid = %(former)s) places, aclexplode(acl)
    WHERE privilege_type = 'SELECT'"""
_SCHEMA_GRANTS = """
    SELECT format('GRANT %s ON SCHEMA %I TO %s', privilege_type, nspname,
                  coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
    FROM pg_namespace, aclexplode(nspacl) WHERE nspname = current_schema()"""
_DEPENDANTS = """
    SELECT DISTINCT c.oid::regclass::text, format('CREATE OR REPLACE VIEW %%s %%s AS %%s', c.oid::regclass,
        'WITH (' || array_to_string(c.reloptions, ', ') || ')', pg_get_viewdef(c.oid))
    FROM pg_depend d JOIN pg_rewrite w ON w.oid = d.objid JOIN pg_class c ON c.oid = w.ev_class
    WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = %s AND c.oid <> d.refobjid"""

log = logging.getLogger(__name__)


def are_current() -> bool:
    definitions = _definitions()
    stamps = {name: stamp for name, (_, stamp) in _existing().items() if stamp != DORMANT}
    return stamps == dict.fromkeys(definitions, _stamp(definitions))


@transaction.atomic
def close() -> None:
    """Frees the tables for a migration, which cannot alter a column that a view reads.

    Each view keeps its name, columns and grants, so nothing is lost should the migration die. It reads no table, and
    whoever asks it gets an error, not an empty answer.
    """
    if existing := _existing():
        _run(_REFUSE)
    for name, (oid, _) in existing.items():
        [(columns,)] = _run(_HOLLOW_COLUMNS, [oid])
        _run(f"CREATE OR REPLACE VIEW {_quoted(name)} AS SELECT {columns} WHERE docpipe_view_is_closed()")
        _comment(name, f"{MARK}closed")


@transaction.atomic
def rebuild(*, indexed_before: Set[str] = frozenset()) -> None:
    """Create the views anew, keeping their grants and the views that people have built on them.

    `indexed_before` are the `headline_values.fields` that are known to be complete.
    """
    definitions = _definitions()
    close()
    existing = _existing()
    for name in existing.keys() - definitions.keys():
        _comment(name, DORMANT)
    reshaped = set()
    for name, query in definitions.items():
        if name not in existing:
            _run(f"CREATE VIEW {_quoted(name)} AS {query}")
        elif not _succeeds(f"CREATE OR REPLACE VIEW {_quoted(name)} AS {query}"):
            _replace(name, existing[name][0], query)
            reshaped.add(name)
        _comment(name, _stamp(definitions))
    headline_values.complete(apart_from=indexed_before)
    _announce_retyped_fields(reshaped)


def _announce_retyped_fields(reshaped_views: set[str]) -> None:
    for schema in schemas.every():
        if any(table.name in reshaped_views for table in tables_of(schema)):
            for complaint in retyped_fields.complaints(schema):
                log.warning("%s. %s", complaint, retyped_fields.remedy(schema))


@contextmanager
def keeping_grants() -> Iterator[None]:
    """Restore the grants on the views after a block that makes the database schema anew."""
    grants = _run(_SCHEMA_GRANTS)
    for name, (oid, _) in _existing().items():
        grants += _run(_GRANTS, {"name": name, "former": oid})
    yield
    for (grant,) in grants:
        _succeeds(grant)


def _replace(name: str, oid: int, query: str) -> None:
    """Replace a view whose columns change. What cannot be moved to the new one keeps the former, closed."""
    dependants, former = _run(_DEPENDANTS, [oid]), f"{name[:45]}_former_{oid}"
    _run(f"ALTER VIEW {_quoted(name)} RENAME TO {_quoted(former)}")
    _comment(former, None)
    _run(f"CREATE VIEW {_quoted(name)} AS {query}")
    for (grant,) in _run(_GRANTS, {"name": name, "former": oid}):
        _succeeds(grant)  # Unless it is on a column that has gone.
    stranded = [dependant for dependant, definition in dependants if not _succeeds(definition)]
    if not _succeeds(f"DROP VIEW {_quoted(former)}"):
        log.warning("%s has changed. Create %s again, then drop %s.", name, ", ".join(stranded) or "its users", former)


def _existing() -> dict[str, tuple[int, str]]:
    views = _run(
        """SELECT relname, oid, obj_description(oid, 'pg_class') FROM pg_class WHERE relkind = 'v'
           AND relnamespace = current_schema()::regnamespace AND starts_with(obj_description(oid, 'pg_class'), %s)""",
        [MARK],
    )
    return {name: (oid, stamp) for name, oid, stamp in views}


def _stamp(definitions: dict[str, str]) -> str:
    return MARK + hashlib.sha256(repr(definitions).encode()).hexdigest()[:12]


def _definitions() -> dict[str, str]:
    views = {"current_values": _CURRENT_VALUES, **dict(extension_points.further_views)}
    for schema in schemas.every():
        for table in tables_of(schema):
            if table.name in views:
                raise SchemaError(f"{schema.folder}: rename it or its list; another view is named {table.name} too")
            after = {} if table.rows_of else PROVENANCE
            query = table.query(_IN_VIEWS, before=IDENTITY, after=after)
            if not table.rows_of:
                query = headline_values.reading_indexed_columns(schema, query, [*IDENTITY, *table.columns, *after])
            views[table.name] = query
    return views


def _comment(name: str, text: str | None) -> None:
    _run(f"COMMENT ON VIEW {_quoted(name)} IS {sql.Literal(text).as_string()}")


def _succeeds(statement: str) -> bool:
    with suppress(DatabaseError), transaction.atomic():
        _run(statement)
        return True
    return False


def _run(statement: str, parameters: Any = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else []


def _quoted(name: str) -> str:
    return sql.Identifier(name).as_string()
