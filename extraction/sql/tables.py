"""A schema's values as flat, typed tables. The SQL views and the exports are both made from these."""

from dataclasses import dataclass

from psycopg import sql

from extraction import extension_points
from prompts.catalog import FieldSpec, Schema, SchemaError
from prompts.fields import Kind

TYPED_COLUMN = {Kind.AMOUNT: "number", Kind.NUMBER: "number", Kind.DATE: "date"}

# Not a join, since PostgreSQL chooses the order of only eight tables, and the views need those for their indexes.
COLLECTION = "(SELECT name FROM collections WHERE id = f.collection_id)"
IDENTITY = {"sha256": "f.sha256", "collection": COLLECTION, "filing_id": "f.id", "record_id": "r.id"}
PROVENANCE = {
    **{name: f"r.{name}" for name in ("first_page", "last_page", "ocr_model", "extraction_model", "prompt_version")},
    "arrived_at": "f.created_at",
    "extracted_at": "r.created_at",
}
FILE_NAME = "coalesce((SELECT file_name FROM arrivals WHERE filing_id = f.id ORDER BY id LIMIT 1), '')"
FILINGS = """filings f JOIN collections c ON c.id = f.collection_id
    LEFT JOIN records r ON r.filing_id = f.id AND r.is_current"""


@dataclass(frozen=True)
class FlatTable:
    name: str
    schema: str
    columns: dict[str, str]  # Each an aggregate over the record's `current_values`.
    rows_of: str = ""  # The list whose rows these are. Empty: one row for each filing.

    def query(self, condition: str, *, before: dict[str, str], after: dict[str, str]) -> str:
        """Return the table's SQL. The arguments may name the filing `f` and its record `r`."""
        values = f"SELECT {listed(self.columns)} FROM current_values WHERE record_id = r.id"
        if self.rows_of:
            of_list = _of_field(self.rows_of)
            values += f" AND {of_list} AND row_index IS NOT NULL GROUP BY row_index"
            doubted = f"SELECT FROM current_values WHERE record_id = r.id AND {of_list} AND NOT accepted"
            condition += f" AND NOT EXISTS ({doubted} OFFSET 0)"  # Or the planner reads the values of every record.
        return f"""SELECT {", ".join(filter(None, [listed(before), "v.*", listed(after)]))}
            FROM filings f JOIN records r ON r.filing_id = f.id AND r.is_current CROSS JOIN LATERAL ({values}) v
            WHERE r.schema = {_literal(self.schema)} AND {condition}"""


def tables_of(schema: Schema) -> list[FlatTable]:
    """Return the table `<schema>_rows`, then `<schema>_<list>` for each list of rows."""
    tables = [_header(schema), *(_list(schema, spec) for spec in schema.fields.values() if spec.columns)]
    for table in tables:
        reserved = IDENTITY.keys() | (() if table.rows_of else PROVENANCE)
        if taken := reserved & table.columns.keys() or {table.rows_of} & {"rows"}:
            raise SchemaError(f"{schema.folder}: rename the field {min(taken)}; the SQL views use that name themselves")
    return tables


def listed(columns: dict[str, str]) -> str:
    return ", ".join(f"{formula} AS {sql.Identifier(name).as_string()}" for name, formula in columns.items())


def _header(schema: Schema) -> FlatTable:
    """Define `<schema>_rows`. A doubted value is NULL. A list is whole or missing, as `<list>_complete` says."""
    columns: dict[str, str] = {}
    for spec in schema.fields.values():
        of_field, typed = _of_field(spec.name), TYPED_COLUMN.get(spec.kind, "value")
        complete = f"coalesce(bool_and(accepted) FILTER (WHERE {of_field}), false)"
        if not spec.many:
            columns[spec.name] = f"max({typed}) FILTER (WHERE {of_field} AND accepted)"
            continue
        if not spec.columns:
            items = f"array_agg({typed} ORDER BY row_index) FILTER (WHERE {of_field} AND value IS NOT NULL)"
            columns[spec.name] = f"CASE WHEN {complete} THEN coalesce({items}, '{{}}') END"
        columns[f"{spec.name}_complete"] = complete
    for extension in extension_points.view_columns:
        columns |= extension.of_header(schema, columns)
    return FlatTable(f"{schema.name}_rows", schema.name, columns)


def _list(schema: Schema, spec: FieldSpec) -> FlatTable:
    columns = {"position": "row_index + 1", "page": "min(page)"}
    for name, column in spec.columns.items():
        columns[name] = f"max({TYPED_COLUMN.get(column.kind, 'value')}) FILTER (WHERE column_name = {_literal(name)})"
    for extension in extension_points.view_columns:
        columns |= extension.of_list(schema, spec.name, columns)
    for name in (name for name, column in spec.columns.items() if not column.blocking):
        columns[name] = columns.pop(name)  # Details come last, so that adding one moves no other column.
    return FlatTable(f"{schema.name}_{spec.name}"[:63], schema.name, columns, rows_of=spec.name)


def _of_field(name: str) -> str:
    return f"field = {_literal(name)}"


def _literal(text: str) -> str:
    return sql.Literal(text).as_string()
