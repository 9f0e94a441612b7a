"""States whole fields as plain data, so that they can be compared and kept as an act's old and new values."""

from collections import defaultdict
from collections.abc import Iterable

from documents.acts import FieldChange, Stated
from extraction.findings import Finding
from extraction.models import Record
from prompts.catalog import FieldSpec, Schema


def current_fields(record: Record, schema: Schema) -> dict[str, Stated]:
    """Return every field of the current record, with the corrections laid over it."""
    return stated_fields(schema, [value.judged() for value in record.current_values.all()])


def stated_fields(schema: Schema, values: Iterable[Finding]) -> dict[str, Stated]:
    by_field: dict[str, list[Finding]] = defaultdict(list)
    for value in values:
        by_field[value.field].append(value)
    return {name: _stated(spec, by_field[name]) for name, spec in schema.fields.items()}


def between(old: dict[str, Stated], new: dict[str, Stated], fields: set[str]) -> list[FieldChange]:
    """List these fields before and after, in the schema's order."""
    return [FieldChange(field=name, old=old[name], new=new[name]) for name in old if name in fields]


def counts(changes: list[FieldChange]) -> dict[str, int]:
    """Count the fields for an act's facts, which outlive its values."""
    return {"fields_checked": len(changes), "fields_changed": sum(each["old"] != each["new"] for each in changes)}


def _stated(spec: FieldSpec, values: list[Finding]) -> Stated:
    if not spec.many:
        return values[0].value if values else None
    cells = {(value.row, value.column): value.value for value in values if value.row is not None and value.value}
    rows = sorted({row for row, _column in cells})
    if spec.columns:
        # An empty detail is left out, so that a row reads as it did before the schema had that column.
        main = {name for name, column in spec.columns.items() if column.blocking}
        return [
            {name: cells.get((row, name)) for name in spec.columns if name in main or (row, name) in cells}
            for row in rows
        ]
    return [cells.get((row, "")) for row in rows]
