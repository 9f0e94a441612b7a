"""What a hand-over says. All of it comes from frozen versions, so it says the same every time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from documents.privacy import access_log
from extraction.booking import amendments, keys
from extraction.booking.models import Handover, Item
from extraction.booking.snapshots import Change, Row, Snapshot, plain
from extraction.exports.sheets import Sheet

AMENDMENT_COLUMNS = ["voucher_id", "version", "withdrawn", "reason", "field", "old", "new", "sha256"]
TOTAL_COLUMNS = ["currency", "vouchers", "total", "amendments", "total_with_amendments"]


@dataclass(frozen=True)
class Line:
    item: Item
    sha256: str
    media_type: str
    content: Snapshot

    @property
    def voucher_id(self) -> str:
        return keys.voucher_id(self.sha256)

    @cached_property
    def replaced(self) -> Snapshot:
        return Snapshot.loads(self.item.replaces.content if self.item.replaces else "")

    @property
    def changes(self) -> list[Change]:
        return self.replaced.changes_to(self.content)

    def as_json(self) -> dict[str, Any]:
        return {
            "voucher_id": self.voucher_id,
            "sha256": self.sha256,
            "schema": self.content.schema or None,
            "row": plain(self.content.row | self.content.lists) if self.content.schema else None,
            "amendment": amendments.describe(self.item.version, self.item.replaces) if self.item.replaces else None,
        }


class Statement:
    def __init__(self, handover: Handover) -> None:
        self.handover = handover
        items = handover.items.select_related("version__filing__document", "replaces").order_by("pk")
        items = items.filter(version__filing__is_restricted=False)
        documents = ((item, item.version.filing.document) for item in items)
        self.lines = [Line(item, d.pk, d.media_type, Snapshot.loads(item.version.content)) for item, d in documents]
        self.new = [line for line in self.lines if not line.item.replaces]
        access_log.viewed(*(line.item.version.filing for line in self.lines))
        self.amending = [line for line in self.lines if line.item.replaces]
        self.erased = handover.size - len(self.lines)

    @cached_property
    def totals(self) -> list[Row]:
        """Signed, for each currency. That of a voucher which names none is empty."""
        counts = Counter(line.content.part("currency") or "" for line in self.new)
        new, changed = defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
        for line in self.new:
            _add(new, line.content, 1)
        for line in self.amending:
            _add(changed, line.content, 1)
            _add(changed, line.replaced, -1)
        rows = ((c, counts[c], new[c], changed[c], new[c] + changed[c]) for c in sorted({*new, *changed}))
        return [dict(zip(TOTAL_COLUMNS, row, strict=True)) for row in rows]

    @cached_property
    def left_out(self) -> list[Row]:
        omissions = self.handover.omissions.select_related("arrival").order_by("pk")
        omissions = omissions.exclude(arrival__filing__is_restricted=True)
        return [
            {"file": o.arrival.file_name, "status": o.status, "reason": o.reason, "sha256": o.arrival.sha256}
            for o in omissions
        ]

    def as_json(self) -> dict[str, Any]:
        return heading_of(self.handover) | {
            "erased_since": self.erased,
            "totals": plain(self.totals),
            "items": [line.as_json() for line in self.lines],
            "left_out": self.left_out,
        }

    def sheets(self) -> Iterator[Sheet]:
        """Amendments have a sheet of their own, so that whoever imports the rows books nothing twice."""
        tables: dict[str, list[Row]] = defaultdict(list)
        for line in self.new:
            voucher, content = {"voucher_id": line.voucher_id}, line.content
            tables[f"{content.schema}_rows"].append(voucher | content.row | {"sha256": line.sha256})
            for name, rows in content.lists.items():
                tables[f"{content.schema}_{name}"] += [voucher | row for row in rows]
        for name, rows in tables.items():
            yield _sheet(name, list(dict.fromkeys(column for row in rows for column in row)), rows)
        yield _sheet("amendments", AMENDMENT_COLUMNS, list(self._changes()))
        yield _sheet("totals", TOTAL_COLUMNS, self.totals)
        yield _sheet("left_out", ["file", "status", "reason", "sha256"], self.left_out)
        if self.erased:
            yield Sheet("erased_since", ["items"], [[[self.erased]]])

    def _changes(self) -> Iterator[Row]:
        for line in self.amending:
            version = line.item.version
            about = {"voucher_id": line.voucher_id, "sha256": line.sha256, "version": version.number}
            about |= {"withdrawn": not version.content, "reason": version.reason}
            yield from (about | change._asdict() for change in line.changes)


def heading_of(handover: Handover) -> dict[str, Any]:
    return {
        "id": handover.pk,
        "collection": handover.collection.name,
        "destination": handover.destination,
        "number": handover.number,
        "created_at": handover.created_at.isoformat(),
        "size": handover.size,
    }


def _add(totals: dict[str, Decimal], content: Snapshot, sign: int) -> None:
    if content.schema:
        totals[content.part("currency") or ""] += sign * (content.signed_total or 0)


def _sheet(name: str, columns: list[str], rows: list[Row]) -> Sheet:
    return Sheet(name, columns, [[[row.get(column) for column in columns] for row in rows]])
