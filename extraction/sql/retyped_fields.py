"""Finds stored values that the SQL views cannot show, because their field has another type now."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Q

from extraction.models import CurrentValue, Record
from extraction.sql.tables import TYPED_COLUMN
from prompts.catalog import Schema


def complaints(schema: Schema) -> Iterator[str]:
    """Name each field whose stored values are NULL in the views, and say in how many documents."""
    records = list(Record.objects.filter(schema=schema.name, is_current=True).values_list("pk", flat=True))
    stored = CurrentValue.objects.filter(record__in=records, value__isnull=False).order_by()
    # One pass over the values shows which fields are worth counting.
    counts = {f"with_{name}": Count(name) for name in ("row", *set(TYPED_COLUMN.values()))}
    tallies: dict[tuple[str, str], Any] = {
        (one["field"], one["column"]): one
        for one in stored.values("field", "column").annotate(all=Count("*"), **counts)
    }
    for field in schema.fields.values():
        for column, spec in (field.columns or {"": field}).items():
            if not (tally := tallies.get((field.name, column))):
                continue
            misfit, all_fit = Q(row__isnull=field.many), tally["with_row"] == (tally["all"] if field.many else 0)
            if typed := TYPED_COLUMN.get(spec.kind):
                misfit, all_fit = misfit | Q(**{typed: None}), all_fit and tally[f"with_{typed}"] == tally["all"]
            if not all_fit:
                count = stored.filter(misfit, field=field.name, column=column).values("record").distinct().count()
                name = ".".join(filter(None, [schema.name, field.name, column]))
                yield f"{name} has changed its type, so the views show NULL for it in stored documents ({count})"


def remedy(schema: Schema) -> str:
    return f"Put the type back, or run `docpipe reprocess --schema {schema.name}` and enter corrected values again."
