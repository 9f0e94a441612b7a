"""Finds stored values that the SQL views cannot show, because their field has another type now."""

from collections.abc import Iterator

from django.db.models import Q

from extraction.models import CurrentValue
from extraction.sql.tables import TYPED_COLUMN
from prompts.catalog import Schema


def complaints(schema: Schema) -> Iterator[str]:
    """Name each field whose stored values are NULL in the views, and say in how many documents."""
    stored = CurrentValue.objects.filter(record__schema=schema.name, value__isnull=False)
    for field in schema.fields.values():
        for column, spec in (field.columns or {"": field}).items():
            misfit = Q(row__isnull=field.many)
            if typed := TYPED_COLUMN.get(spec.kind):
                misfit |= Q(**{typed: None})
            if count := stored.filter(misfit, field=field.name, column=column).values("record").distinct().count():
                name = ".".join(filter(None, [schema.name, field.name, column]))
                yield f"{name} has changed its type, so the views show NULL for it in stored documents ({count})"


def remedy(schema: Schema) -> str:
    return f"Put the type back, or run `docpipe reprocess --schema {schema.name}` and enter corrected values again."
