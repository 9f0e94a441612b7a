"""What a hand-over says. All of it comes from frozen versions, so it says the same every time."""

import mimetypes
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from booking import keys
from booking.handovers import journal
from booking.models import Handover, Item, JournalLine, Omission, Version
from booking.rules import amendments
from booking.snapshots import Change, Row, Snapshot, plain
from documents import access_log
from documents.status import Status
from exports.sheets import Worksheet

AMENDMENT_COLUMNS = ["voucher_id", "version", "withdrawn", "reason", "field", "old", "new", "sha256"]
TOTAL_COLUMNS = ["currency", "vouchers", "total", "amendments", "total_with_amendments"]


@dataclass(frozen=True)
class StatementLine:
    item: Item
    version: Version

    @property
    def sha256(self) -> str:
        return self.item.sha256

    @property
    def media_type(self) -> str:
        return self.version.filing.document.media_type

    @property
    def size(self) -> int:
        return self.version.filing.document.size

    @property
    def file_name(self) -> str:
        ending = ".xml" if self.media_type.endswith("/xml") else mimetypes.guess_extension(self.media_type)
        return f"{self.voucher_id}{ending or ''}"

    @cached_property
    def content(self) -> Snapshot:
        return Snapshot.loads(self.version.content)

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
            "amendment": amendments.describe(self.version, self.item.replaces) if self.item.replaces else None,
        }


class HandoverStatement:
    def __init__(self, handover: Handover) -> None:
        self.handover = handover
        items = handover.items.select_related("version__filing__document", "replaces").order_by("pk")
        self._counted = [StatementLine(item, item.version) for item in items if item.version and item.is_whole]
        self.lines = [line for line in self._counted if not line.version.filing.is_restricted]
        self.new = [line for line in self.lines if not line.item.replaces]
        self.amending = [line for line in self.lines if line.item.replaces]
        self.withheld = len(self._counted) - len(self.lines)  # Restricted ones still count in the totals.
        self.erased = handover.size - len(self._counted)  # Or lost in a restore.
        access_log.viewed(*(line.version.filing for line in self.lines))

    @cached_property
    def totals(self) -> list[Row]:
        """The signed totals for each currency. Vouchers that name no currency are under an empty one."""
        firsts = [line for line in self._counted if not line.item.replaces]
        counts = Counter(line.content.part("currency") or "" for line in firsts)
        new, changed = defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
        for line in firsts:
            _add(new, line.content, 1)
        for line in self._counted:
            if line.item.replaces and not line.item.replaces.is_lost:  # Else the difference is not known.
                _add(changed, line.content, 1)
                _add(changed, line.replaced, -1)
        rows = ((c, counts[c], new[c], changed[c], new[c] + changed[c]) for c in sorted({*new, *changed}))
        return [dict(zip(TOTAL_COLUMNS, row, strict=True)) for row in rows]

    @cached_property
    def bookings(self) -> list[JournalLine]:
        lines = JournalLine.objects.filter(item__handover=self.handover, filing__is_restricted=False)
        return list(lines.select_related("item").order_by("pk"))

    @property
    def journal(self) -> list[Row]:
        return [journal.as_row(line, line.item.sha256) for line in self.bookings]

    @cached_property
    def unbooked(self) -> list[StatementLine]:
        """The vouchers and amendments that it has no bookings for, so that someone must book them by hand."""
        last_lines = {line.sha256: line for line in self.lines}
        return [line for line in last_lines.values() if not line.item.is_booked]

    @cached_property
    def omissions(self) -> list[Omission]:
        omissions = self.handover.omissions.select_related("arrival").order_by("pk")
        return list(omissions.exclude(arrival__filing__is_restricted=True))

    @cached_property
    def left_out(self) -> list[Row]:
        return [
            {"file": o.arrival.file_name, "status": o.status, "reason": o.reason, "sha256": o.arrival.sha256}
            for o in self.omissions
        ]

    @property
    def without_schema(self) -> int:
        return sum(row["status"] == Status.ACCEPTED for row in self.left_out)

    def as_json(self) -> dict[str, Any]:
        return heading_of(self.handover) | {
            "erased_since": self.erased,
            "withheld": self.withheld,
            "without_schema": self.without_schema,
            "totals": plain(self.totals),
            "items": [line.as_json() for line in self.lines],
            "left_out": self.left_out,
        }

    def sheets(self) -> Iterator[Worksheet]:
        """Amendments have a sheet of their own, so that whoever imports the rows voucher nothing twice."""
        tables: dict[str, list[Row]] = defaultdict(list)
        for line in self.new:
            voucher, content = {"voucher_id": line.voucher_id}, line.content
            tables[f"{content.schema}_rows"].append(voucher | content.row | {"sha256": line.sha256})
            for name, rows in content.lists.items():
                tables[f"{content.schema}_{name}"] += [voucher | row for row in rows]
        for name, rows in tables.items():
            yield _sheet(name, list(dict.fromkeys(column for row in rows for column in row)), rows)
        if self.bookings:
            yield _sheet("journal", journal.COLUMNS, self.journal)
        yield _sheet("amendments", AMENDMENT_COLUMNS, list(self._changes()))
        yield _sheet("totals", TOTAL_COLUMNS, self.totals)
        yield _sheet("left_out", ["file", "status", "reason", "sha256"], self.left_out)
        if self.erased:
            yield Worksheet("erased_since", ["items"], [[[self.erased]]])
        if self.withheld:
            yield Worksheet("withheld", ["items"], [[[self.withheld]]])

    def _changes(self) -> Iterator[Row]:
        for line in self.amending:
            version = line.version
            about = {"voucher_id": line.voucher_id, "sha256": line.sha256, "version": version.number}
            about |= {"withdrawn": not version.stands, "reason": version.reason}
            yield from (about | change._asdict() for change in line.changes or [Change("coding", None, None)])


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


def _sheet(name: str, columns: list[str], rows: list[Row]) -> Worksheet:
    return Worksheet(name, columns, [[[row.get(column) for column in columns] for row in rows]])
