"""Runs a schema's checks on canonical values."""

import datetime
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from extraction.findings import Finding
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Check, Kind


def failed_checks(schema: Schema, values: Iterable[Finding]) -> list[Check]:
    return [check for check, holds in run_checks(schema, values) if not holds]


def run_checks(schema: Schema, values: Iterable[Finding]) -> list[tuple[Check, bool]]:
    """Run each check whose fields are all present, and return it with whether it holds."""
    fields: dict[str, Any] = {name: [] if spec.many else None for name, spec in schema.fields.items()}
    rows: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    for finding in values:
        spec = schema.fields[finding.field]
        if not spec.many:
            fields[finding.field] = typed(spec, finding.value)
        elif finding.row is not None:
            cell = typed(schema.spec(finding.field, finding.column), finding.value)
            rows[finding.field, finding.row][finding.column] = cell
    for (name, _), cells in sorted(rows.items()):
        columns = schema.fields[name].columns
        fields[name].append(Row(dict.fromkeys(columns) | cells) if columns else cells[""])
    document = schema.model.model_construct(**fields)
    runnable = (check for check in schema.checks if all(fields[name] not in (None, []) for name in check.fields))
    return [(check, holds(check, document)) for check in runnable]


class Row:
    """A row as a check sees it: its cells are attributes."""

    def __init__(self, cells: dict[str, Any]) -> None:
        self.__dict__ = cells


def holds(check: Check, document: object) -> bool:
    """Run one check. If it trips over the values, by dividing by zero or adding an empty cell, it has failed."""
    try:
        return bool(check.holds(document))
    except (ArithmeticError, TypeError):
        return False


def typed(spec: FieldSpec, value: str | None) -> Any:
    if value is not None and spec.kind in (Kind.AMOUNT, Kind.NUMBER):
        return Decimal(value)
    if value is not None and spec.kind is Kind.DATE:
        return datetime.date.fromisoformat(value)
    return value


def fits(schema: Schema, finding: Finding) -> bool:
    """Say whether the schema has this place, and the value is in the canonical form of its type."""
    try:
        field, spec = schema.fields[finding.field], schema.spec(finding.field, finding.column)
        value = typed(spec, finding.value)
    except (KeyError, ValueError, ArithmeticError):
        return False
    if finding.row is None:
        placed = not finding.column and (not field.many or value is None)
    else:
        placed = field.many and 0 <= finding.row < 2**31 and bool(finding.column) == bool(field.columns)
    if value is None:
        return placed
    if spec.kind in (Kind.AMOUNT, Kind.NUMBER):
        return placed and value.is_finite() and abs(value.adjusted()) < 100
    return placed and (not spec.choices or value in spec.choices) and str(value) == finding.value
