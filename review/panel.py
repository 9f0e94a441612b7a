"""A record's current values, arranged as the desk and the document page show them."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from extraction.checks import failed_checks, fits
from extraction.findings import JudgedValue, Reading
from extraction.labels import LOOSE_KINDS
from extraction.models import Record
from extraction.records import settlement
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind
from review.entries import option
from review.notation import Notation
from review.sentences import explained, label

MOST_ALTERNATIVES = 3


@dataclass
class ShownValue:
    spec: FieldSpec
    value: JudgedValue
    notation: Notation

    @property
    def shown(self) -> str:
        return self.notation.show(self.spec, self.value.value)

    @property
    def reading(self) -> str:
        return json.dumps(option(self.value, self.spec, self.notation))

    @property
    def is_prose(self) -> bool:
        return self.spec.kind in LOOSE_KINDS

    @property
    def doubt(self) -> str:
        return "" if self.value.accepted else explained(self.value.doubt)

    @property
    def alternatives(self) -> str:
        others: dict[str | None, Reading] = {}
        for other in self.value.alternatives:
            if other.value != self.value.value and len(others) < MOST_ALTERNATIVES:
                others.setdefault(other.value, other)
        return json.dumps([option(other, self.spec, self.notation) for other in others.values()])


@dataclass
class Stop:
    """What one Enter confirms: a field or a row. It is open while the clerk has to look at it before accepting."""

    cells: list[ShownValue]
    doubt: str = ""
    is_open: bool = False
    check: str = ""  # The message of a failed check on it.


@dataclass
class Field:
    spec: FieldSpec
    blocks: bool
    whole: Stop  # Of a list, this stands for there being no rows.
    rows: list[Stop] = field(default_factory=list)
    blank_row: Stop | None = None

    @property
    def label(self) -> str:
        return label(self.spec.name)

    @property
    def columns(self) -> list[dict[str, Any]]:
        # Prices of different things make no sum.
        return [
            {"spec": s, "summed": s.kind is Kind.AMOUNT and "price" not in s.name} for s in self.spec.columns.values()
        ]

    @property
    def is_minor(self) -> bool:
        """Whether the field is folded away, because it is empty and not needed."""
        return not (self.blocks or self.whole.is_open or self.spec.many or self.whole.cells[0].value.value)


def fields_of(record: Record, schema: Schema, notation: Notation, *, audit: bool = False) -> list[Field]:
    """Arrange the fields, and open those that the clerk has to look at.

    A doubted value is open even where it does not block, since it would be shown and then missing from the row.
    In an audit every field that could have held the document back is open.
    """
    current = list(record.current_values.all())
    corrected = {value.field for value in current if value.corrected}
    values = [_with_fitting_alternatives(schema, value) for v in current if fits(schema, value := v.judged())]
    failed = [check for check in failed_checks(schema, values) if not set(check.fields) <= corrected]
    checks = {name: explained(check.message) for check in failed for name in check.fields if name not in corrected}
    rows: dict[str, dict[int | None, dict[str, JudgedValue]]] = defaultdict(lambda: defaultdict(dict))
    for value in values:
        rows[value.field][value.row][value.column] = value

    doubted_as_a_whole = {value.field for value in values if value.row is None and not value.accepted}

    def stop(spec: FieldSpec, row: int | None, found: dict[str, JudgedValue]) -> Stop:
        columns = spec.columns if row is not None and spec.columns else {"": spec}
        cells = [
            ShownValue(s, found.get(name) or _empty(spec.name, row, name), notation) for name, s in columns.items()
        ]
        doubt, check = next((cell.doubt for cell in cells if cell.doubt), ""), checks.get(spec.name, "")
        is_doubted = spec.name in doubted_as_a_whole or any(not cell.value.accepted for cell in cells)
        if settlement.blocks(spec, record.filing.collection):
            is_due = audit or is_doubted
        else:
            is_due = is_doubted and (row is not None or cells[0].value.value is not None)
        return Stop(cells, doubt, is_due or bool(check), check)

    return [
        Field(
            spec,
            blocks=settlement.blocks(spec, record.filing.collection),
            whole=stop(spec, None, rows[name].pop(None, {})),
            rows=[stop(spec, row, found) for row, found in rows[name].items()],
            blank_row=Stop(stop(spec, 0, {}).cells) if spec.many else None,
        )
        for name, spec in schema.fields.items()
    ]


def _with_fitting_alternatives(schema: Schema, value: JudgedValue) -> JudgedValue:
    value.alternatives = [other for other in value.alternatives if fits(schema, value.model_copy(update=dict(other)))]
    return value


def _empty(name: str, row: int | None, column: str) -> JudgedValue:
    return JudgedValue(field=name, row=row, column=column, confidence=1, accepted=True)
