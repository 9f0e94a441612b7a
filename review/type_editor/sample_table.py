"""How each sample is read, side by side."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User

from documents.models import Filing
from extraction.checks import fits
from extraction.models import CurrentValue
from extraction.stored_types import samples
from prompts.catalog import FieldSpec, Schema
from review import listing
from review.notation import Notation

MOST_ROWS_SHOWN = 4


@dataclass(frozen=True)
class SampleValue:
    lines: list[str]  # One for a single value, and one for each of a list's first rows.
    further_rows: int
    is_doubted: bool
    by_person: bool


def visible_samples(name: str, user: User) -> list[Filing]:
    return samples.newest(samples.of_type(name).visible_to(user).select_related("document"))


def is_being_read(filing: Filing) -> bool:
    return filing.awaits_record and filing.status != Filing.Status.FAILED


def table_of(schema: Schema, filings: list[Filing], notation: Notation) -> dict[str, Any]:
    stored: dict[tuple[int, str], list[CurrentValue]] = defaultdict(list)
    values = CurrentValue.objects.filter(record__filing__in=filings, record__schema=schema.name)
    for value in values.select_related("record"):
        if fits(schema, value.judged()):
            stored[value.record.filing_id, value.field].append(value)
    return {
        "samples": [
            {"summary": summary, "is_being_read": is_being_read(summary.filing)}
            for summary in listing.summaries(filings, notation)
        ],
        "is_waiting": any(map(is_being_read, filings)),
        "lines": [
            (name, [_shown(spec, stored[filing.pk, name], notation) for filing in filings])
            for name, spec in schema.fields.items()
        ],
    }


def _shown(spec: FieldSpec, values: list[CurrentValue], notation: Notation) -> SampleValue:
    rows: dict[int | None, dict[str, str]] = defaultdict(dict)
    columns = spec.columns or {"": spec}
    for value in values:
        if value.value is not None:
            rows[value.row][value.column] = notation.show(columns[value.column], value.value)
    lines = [" · ".join(row[name] for name in columns if name in row) for row in rows.values()]
    return SampleValue(
        lines[:MOST_ROWS_SHOWN],
        further_rows=max(len(lines) - MOST_ROWS_SHOWN, 0),
        is_doubted=any(not value.accepted for value in values),
        by_person=any(value.corrected for value in values),
    )
