"""A filing's rows as the SQL views give them, in a form that keeps its types whatever becomes of the schema."""

import datetime
import hashlib
import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Self

from django.db import connection

from documents.acts import FieldChange
from extraction.sql.tables import tables_of
from prompts.booking import rules_of
from prompts.catalog import Schema

Row = dict[str, Any]
LOST = "unknown"  # In place of the schema of a version whose values are lost.


class Change(NamedTuple):
    field: str  # In a list, as in `line_items[2].amount`, counted from 1.
    old: Any
    new: Any


class Snapshot(NamedTuple):
    """A voucher's rows at one moment. With no schema, it is that of a voucher not yet handed over, or withdrawn."""

    schema: str = ""
    row: Row = {}
    lists: dict[str, list[Row]] = {}
    parts: dict[str, str] = {}  # The column that played each part.

    @classmethod
    def loads(cls, content: str | None) -> Self:
        if content is None:
            return cls(LOST)
        return cls(*json.loads(content, object_hook=_untagged)) if content else cls()

    def dumps(self) -> str:
        return json.dumps(self, default=_tagged, ensure_ascii=False, separators=(",", ":")) if self.schema else ""

    def part(self, name: str) -> Any:
        return self.row.get(self.parts.get(name, ""))

    @property
    def signed_total(self) -> Decimal | None:
        return self.row.get(f"signed_{self.parts.get('total')}", self.part("total"))

    def changes_to(self, new: "Snapshot") -> list[Change]:
        before, after = self._cells(), new._cells()
        changes = (Change(name, before.get(name), after.get(name)) for name in before | after)
        # To an older snapshot, a column that the schema has gained since is as good as empty.
        return [c for c in changes if c.old != c.new and not all(_is_empty(value) for value in (c.old, c.new))]

    def digest(self) -> str:
        """Return a hash by which the same values are known again. That of no voucher is empty."""
        stated = {
            name: plain(value.normalize() if isinstance(value, Decimal) else value)
            for name, value in self._cells().items()
            if not _is_empty(value)
        }
        return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest() if self.schema else ""

    def with_columns(self, **values: Any) -> Self:
        """Return a copy in which those of these columns that the row has hold these values."""
        return self._replace(row={name: values.get(name, value) for name, value in self.row.items()})

    def _cells(self) -> Row:
        cells = {"schema": self.schema or None} | self.row
        for field, rows in self.lists.items():
            for row in rows:
                place = f"{field}[{row['position']}]"
                cells |= {f"{place}.{name}": value for name, value in row.items() if name not in ("position", "page")}
        return cells


def take(schema: Schema | None, filings: Sequence[int]) -> dict[int, Snapshot]:
    """Return a snapshot of each of these filings whose current record has this schema, whatever their status."""
    if not schema or not (rules := rules_of(schema)):
        return {}
    taken: dict[int, Snapshot] = {}
    parts = {part: field for part, field in rules.parts if field}
    with connection.cursor() as cursor:
        for table in tables_of(schema):
            query = table.query("f.id = ANY(%s)", before={"filing_id": "f.id"}, after={})
            cursor.execute(query + (" ORDER BY v.position" if table.rows_of else ""), [list(filings)])
            for pk, *values in cursor.fetchall():
                row = dict(zip(table.columns, values, strict=True))
                if table.rows_of:
                    taken[pk].lists.setdefault(table.rows_of, []).append(row)
                else:
                    taken[pk] = Snapshot(schema.name, row, {}, parts)
    return taken


def digest(changes: list[Change]) -> str:
    return hashlib.sha256(json.dumps(changes, default=str).encode()).hexdigest()


def stated(changes: list[Change]) -> list[FieldChange]:
    """Return the changes as an act keeps them, without the columns that only follow from others."""

    def text(value: Any) -> Any:
        return json.dumps(value) if isinstance(value, bool) else plain(value)

    own = (change for change in changes if not change.field.rpartition(".")[2].startswith("signed_"))
    return [FieldChange(field=change.field, old=text(change.old), new=text(change.new)) for change in own]


def plain(value: Any) -> Any:
    """Convert a value for the API's JSON: dates are ISO, and decimals are strings."""
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else value


def _is_empty(value: Any) -> bool:
    return value is None or value is False


def _tagged(value: Decimal | datetime.date) -> dict[str, str]:
    return {"#" if isinstance(value, Decimal) else "@": plain(value)}


def _untagged(found: Row) -> Any:
    if "#" in found:
        return Decimal(found["#"])
    return datetime.date.fromisoformat(found["@"]) if "@" in found else found
