"""A hand-over as a file: a ZIP of its rows and originals, DATEV's document package, or its booking batch."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Literal, cast

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from booking.coding import current
from booking.handovers import document_package, extf
from booking.handovers.statement import HandoverStatement, StatementLine
from booking.models import Handover, Policy
from booking.snapshots import plain
from documents import access_log
from documents.storage import files
from exports import delimited, workbook

Member = tuple[str, Iterable[bytes]]


class Unpackable(Exception):
    """A hand-over that cannot be written in this format. Its text gives the cause."""


class Package(BaseModel):
    format: Literal["xlsx", "csv", "jsonl", "datev", "extf"] = Field("xlsx", description="Of the rows in the ZIP")
    dialect: Literal["plain", "en", "de"] = Field("plain", description="CSV for programs, or for a spreadsheet")

    def chunks(self, handover: Handover) -> Iterator[bytes]:
        """Return the ZIP in pieces, which need no database. `Unpackable` is raised before the first."""
        with files.reaching() as store:
            store.reach()  # Once the answer has begun, it can only break off.
        statement = HandoverStatement(handover)
        access_log.exported(line.version.filing for line in statement.lines)
        if self.format == "datev":
            return _zipped(handover, _datev(statement))
        if self.format == "extf":
            return _zipped(handover, _extf(statement))
        originals = {line.sha256: (f"originals/{line.file_name}", _original(line)) for line in statement.lines}
        return _zipped(handover, [*self._rows(statement), *originals.values()])

    def file_name(self, handover: Handover) -> str:
        return f"{handover}-{self.format}.zip" if self.format in ("datev", "extf") else f"{handover}.zip"

    def response(self, handover: Handover) -> StreamingHttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.file_name(handover))}
        return StreamingHttpResponse(self.chunks(handover), content_type="application/zip", headers=headers)

    def _rows(self, statement: HandoverStatement) -> list[Member]:
        if self.format == "jsonl":
            summary = statement.as_json()
            lines = (json.dumps(item).encode() + b"\n" for item in summary.pop("items"))
            members: list[Member] = [("items.jsonl", lines), ("summary.json", [json.dumps(summary, indent=1).encode()])]
            bookings = [json.dumps(plain(row)).encode() + b"\n" for row in statement.journal]
            return [*members, ("journal.jsonl", bookings)] if bookings else members
        sheets = list(statement.sheets())
        if self.format == "xlsx":
            return [(f"{statement.handover}.xlsx", workbook.chunks(sheets))]
        return [(f"{sheet.name}.csv", delimited.chunks(sheet, delimited.DIALECTS[self.dialect])) for sheet in sheets]


def notes_on(statement: HandoverStatement) -> list[str]:
    """Return what DATEV's formats cannot hold of this hand-over, so that someone passes it on by hand."""
    notes = []
    if large := [line.voucher_id for line in statement.new if not document_package.fits(line)]:
        notes.append(_("DATEV takes no original above 20 MB, so its document package lacks: %s") % ", ".join(large))
    if statement.unbooked and current.policy_if_on(statement.handover.collection_id):
        sentence = _("These have no bookings, since they left before coding was set up or a restore lost theirs: %s")
        notes.append(sentence % ", ".join(line.voucher_id for line in statement.unbooked))
    return notes


def policy_for_extf(collection: int) -> Policy:
    """Return the settings that a booking batch needs, or raise `Unpackable`."""
    policy = current.policy_if_on(collection)
    if not (policy and policy.consultant_number and policy.client_number):
        raise Unpackable(
            _("A booking batch needs the consultant number, client number and chart in the booking settings.")
        )
    return policy


def _extf(statement: HandoverStatement) -> list[Member]:
    """Return the booking batches and new creditors, the document package that they link to, and the plain journal."""
    handover = statement.handover
    policy = policy_for_extf(handover.collection_id)
    if statement.unbooked and not statement.bookings:
        raise Unpackable(_("This hand-over has no bookings: its vouchers left before coding was set up."))
    members: list[Member] = [(name, [content]) for name, content in extf.files(handover, policy, statement.bookings)]
    if any(map(document_package.fits, statement.new)):
        members.append((f"Belege_{handover.number:04}.zip", _zipped(handover, _datev(statement, is_booked=True))))
    large = [line for line in statement.new if not document_package.fits(line)]
    members += [(f"originals/{line.file_name}", _original(line)) for line in large]
    members.append((f"{handover}.xlsx", workbook.chunks(list(statement.sheets()))))
    if notes := notes_on(statement):
        members.append(("notes.txt", ["\n".join(notes).encode()]))
    return members


def _datev(statement: HandoverStatement, *, is_booked: bool = False) -> list[Member]:
    """Return the new vouchers' originals with DATEV's index. The format has no place for an amendment."""
    if not statement.new:
        raise Unpackable("This hand-over has no new voucher, and a DATEV package cannot hold amendments.")
    lines = list(filter(document_package.fits, statement.new))
    if not lines or sum(line.size for line in lines) > document_package.LARGEST_PACKAGE:
        raise Unpackable(_("DATEV takes originals of up to 20 MB each and 465 MB together. Choose another format."))
    index = document_package.index(statement.handover, lines, is_booked=is_booked)
    return [("document.xml", [index]), *((line.file_name, _original(line)) for line in lines)]


def _original(line: StatementLine) -> Iterator[bytes]:
    with files.opened(line.sha256) as original:
        yield from original.chunks()


def _zipped(handover: Handover, members: list[Member]) -> Iterator[bytes]:
    outlet, made = workbook.Outlet(), timezone.localtime(handover.created_at).timetuple()[:6]
    with zipfile.ZipFile(cast(IO[bytes], outlet), "w") as package:
        for name, chunks in members:
            info = zipfile.ZipInfo(name, made)
            info.compress_type = zipfile.ZIP_DEFLATED  # Some readers take no stored member that was streamed.
            with package.open(info, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield outlet.take()
    yield outlet.take()
