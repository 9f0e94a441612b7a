"""The SQL views: `current_values`, `<schema>_rows`, and `<schema>_<list>` for each list of rows. See docs/sql.md."""

import hashlib

from django.db import connection
from psycopg import sql

from extraction import schemas
from prompts.catalog import FieldSpec, Schema, SchemaError
from prompts.fields import Kind

MARK = "docpipe "  # A view's comment: this, then a digest of every definition.
TYPED_COLUMN = {Kind.AMOUNT: "number", Kind.NUMBER: "number", Kind.DATE: "date"}

_CELL = "field, row_index, column_name, value, number, date, quote, page, box"
_CURRENT_VALUES = f"""
    SELECT v.id, v.record_id, {_CELL}, v.confidence, accepted, derived, doubt, alternatives, false AS corrected
    FROM record_values v JOIN records r ON r.id = v.record_id AND r.is_current
    WHERE NOT EXISTS (SELECT FROM corrections c
                      WHERE c.filing_id = r.filing_id AND c.schema = r.schema AND c.field = v.field AND c.in_force)
    UNION ALL
    SELECT -c.id, r.id, {_CELL}, 1, true, false, '', '[]', true
    FROM corrections c JOIN records r ON r.filing_id = c.filing_id AND r.schema = c.schema AND r.is_current
    WHERE c.in_force"""
_IDENTITY = ("f.sha256", "c.name AS collection", "f.id AS filing_id", "r.id AS record_id")
_PROVENANCE = ("r.first_page", "r.last_page", "r.ocr_model", "r.extraction_model", "r.prompt_version")
_TIMES = ("f.created_at AS arrived_at", "r.created_at AS extracted_at")
_ACCEPTED = """
    SELECT {outer} FROM filings f
    JOIN collections c ON c.id = f.collection_id
    JOIN records r ON r.filing_id = f.id AND r.is_current AND r.schema = {schema}
    CROSS JOIN LATERAL (SELECT {inner} FROM current_values WHERE record_id = r.id {grouping}) v
    WHERE f.status = 'accepted' {condition}"""


def are_current() -> bool:
    definitions = _definitions()
    return _existing() == dict.fromkeys(definitions, _stamp(definitions))


def rebuild() -> None:
    """In place where PostgreSQL allows it, which keeps grants and the views that people have built on these."""
    definitions = _definitions()
    with connection.cursor() as cursor:
        for name in _existing().keys() - definitions.keys():
            cursor.execute(sql.SQL("DROP VIEW {}").format(sql.Identifier(name)))
        for name, query in definitions.items():
            view = sql.Identifier(name)
            cursor.execute(_replace(name, query))
            cursor.execute(sql.SQL("COMMENT ON VIEW {} IS {}").format(view, _stamp(definitions)))


def _replace(name: str, query: str) -> sql.Composed:
    block = sql.SQL("""
        DECLARE grants text[] := ARRAY(
            SELECT format('GRANT SELECT ON %I TO %s', relname, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
            FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass({name}) AND privilege_type = 'SELECT');
            statement text;
        BEGIN CREATE OR REPLACE VIEW {view} AS {query};
        EXCEPTION WHEN invalid_table_definition THEN
            DROP VIEW {view};
            CREATE VIEW {view} AS {query};
            FOREACH statement IN ARRAY grants LOOP EXECUTE statement; END LOOP;
        END""").format(name=name, view=sql.Identifier(name), query=sql.SQL(query))
    return sql.SQL("DO {}").format(block.as_string())


def _existing() -> dict[str, str]:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT relname, obj_description(oid, 'pg_class') FROM pg_class WHERE relkind = 'v'
               AND relnamespace = current_schema()::regnamespace
               AND starts_with(obj_description(oid, 'pg_class'), %s)""",
            [MARK],
        )
        return dict(cursor.fetchall())


def _stamp(definitions: dict[str, str]) -> str:
    return MARK + hashlib.sha256(repr(definitions).encode()).hexdigest()[:12]


def _definitions() -> dict[str, str]:
    views = {"current_values": _CURRENT_VALUES}
    for schema in schemas.every():
        views[f"{schema.name}_rows"] = _header_view(schema)
        views |= {f"{schema.name}_{f.name}"[:63]: _list_view(schema, f) for f in schema.fields.values() if f.columns}
    return views


def _header_view(schema: Schema) -> str:
    """A value that is not accepted is NULL. A list is whole or missing, and `<list>_complete` says which."""
    columns: dict[str, str] = {}
    for spec in schema.fields.values():
        of_field, typed = f"field = {_literal(spec.name)}", TYPED_COLUMN.get(spec.kind, "value")
        complete = f"coalesce(bool_and(accepted) FILTER (WHERE {of_field}), false)"
        if not spec.many:
            columns[spec.name] = f"max({typed}) FILTER (WHERE {of_field} AND accepted)"
            continue
        if not spec.columns:
            items = f"array_agg({typed} ORDER BY row_index) FILTER (WHERE {of_field} AND value IS NOT NULL)"
            columns[spec.name] = f"CASE WHEN {complete} THEN coalesce({items}, '{{}}') END"
        columns[f"{spec.name}_complete"] = complete
    return _accepted(schema, columns, after=(*_PROVENANCE, *_TIMES))


def _list_view(schema: Schema, spec: FieldSpec) -> str:
    columns = {"position": "row_index + 1", "page": "min(page)"}
    for name, column in spec.columns.items():
        columns[name] = f"max({TYPED_COLUMN.get(column.kind, 'value')}) FILTER (WHERE column_name = {_literal(name)})"
    of_field = f"field = {_literal(spec.name)}"
    return _accepted(
        schema,
        columns,
        grouping=f"AND {of_field} AND row_index IS NOT NULL GROUP BY row_index",
        condition=f"AND NOT EXISTS (SELECT FROM current_values WHERE record_id = r.id AND {of_field} AND NOT accepted)",
    )


def _accepted(
    schema: Schema, columns: dict[str, str], *, after: tuple[str, ...] = (), grouping: str = "", condition: str = ""
) -> str:
    taken = {column.replace(".", " ").split()[-1] for column in (*_IDENTITY, *after)} & columns.keys()
    if taken:
        raise SchemaError(f"{schema.folder}: rename the field {min(taken)}; the SQL views use that name themselves")
    inner = ", ".join(f"{formula} AS {sql.Identifier(name).as_string()}" for name, formula in columns.items())
    outer = ", ".join([*_IDENTITY, "v.*", *after])
    return _ACCEPTED.format(
        outer=outer, inner=inner, schema=_literal(schema.name), grouping=grouping, condition=condition
    )


def _literal(text: str) -> str:
    return sql.Literal(text).as_string()
