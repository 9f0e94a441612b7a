"""Copies each filing's issuer, VAT id, amount and date into an indexed table, which lists and the SQL views filter on.

The other columns of a view are aggregates over a record's values, so no index can serve a condition on them.
"""

from collections.abc import Set

from psycopg import sql

from documents.models import Event, Filing
from documents.status import Status
from extraction import extension_points, schemas
from extraction.headline import headline_of
from prompts.catalog import Schema
from prompts.fields import Kind
from runtime.compiled_queries import execute

_COPY = """
    INSERT INTO headline_values (filing_id, field, text, number, date, accepted)
    SELECT r.filing_id, v.field, CASE WHEN v.number IS NULL AND v.date IS NULL THEN v.value END, v.number, v.date,
           v.accepted
    FROM records r CROSS JOIN LATERAL (
        SELECT * FROM current_values WHERE record_id = r.id AND row_index IS NULL AND value IS NOT NULL
        AND r.schema || '.' || field = ANY(%s) OFFSET 0) v
    WHERE r.is_current AND {} ON CONFLICT DO NOTHING"""


def columns_of(schema: Schema) -> dict[str, str]:
    """Return the schema's indexed fields, each with the column of the table that holds it."""
    headline = headline_of(schema)
    vat_id = next((spec.name for spec in schema.fields.values() if spec.kind is Kind.VAT_ID and spec.blocking), "")
    columns = {headline.issuer: "text", vat_id: "text", headline.amount: "number", headline.date: "date"}
    return {field: column for field, column in columns.items() if field and not schema.fields[field].many}


def on_event(filing: Filing, event: Event) -> None:
    """Copy a filing's values anew. They never change without its getting a status."""
    if event.kind in (Status.ACCEPTED, Status.REVIEW, Status.REFUSED):
        execute("DELETE FROM headline_values WHERE filing_id = %s", filing.pk)
        _copy(fields(), "r.filing_id = %s", filing.pk)


def fields() -> set[str]:
    """Return the indexed fields of all schemas, each as `schema.field`."""
    return {f"{schema.name}.{field}" for schema in schemas.every() for field in columns_of(schema)}


def complete(*, apart_from: Set[str] = frozenset()) -> None:
    """Copy the values that are missing, as they are after an upgrade or a change of a schema."""
    if wanted := fields() - apart_from:
        _copy(wanted, "r.schema = ANY(%s)", sorted({field.partition(".")[0] for field in wanted}))


def reading_indexed_columns(schema: Schema, query: str, columns: list[str]) -> str:
    """Wrap the query of `<schema>_rows`, so that its indexed columns come from this table, or an extension's."""
    indexed, selected = columns_of(schema), []
    tables = {name: table for one in extension_points.view_columns for name, table in one.indexed(schema).items()}
    joins: list[str] = []
    for name in columns:
        quoted, alias = sql.Identifier(name).as_string(), f"h{len(joins)}"
        if name in indexed:
            is_its_value = f"{alias}.filing_id = t.filing_id AND {alias}.field = {sql.Literal(name).as_string()}"
            joins.append(f"LEFT JOIN headline_values {alias} ON {is_its_value} AND {alias}.accepted")
            selected.append(f"{alias}.{indexed[name]} AS {quoted}")
        elif name in tables:
            joins.append(f"LEFT JOIN {tables[name]} {alias} ON {alias}.filing_id = t.filing_id")
            selected.append(f"{alias}.{quoted}")
        else:
            selected.append(f"t.{quoted}")
    return f"SELECT {', '.join(selected)} FROM ({query}) t {' '.join(joins)}"


def _copy(wanted: Set[str], condition: str, parameter: object) -> None:
    execute(_COPY.format(condition), sorted(wanted), parameter)
