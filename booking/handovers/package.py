"""A hand-over as a file: a ZIP of its rows and originals, or DATEV's document package."""

import json
import mimetypes
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Literal, cast
from xml.etree import ElementTree

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from pydantic import BaseModel, Field

from booking.handovers.statement import HandoverStatement, StatementLine
from booking.models import Handover
from documents import access_log
from documents.storage import files
from exports import delimited, workbook

_DATEV = "http://xml.datev.de/bedi/tps/document/v05.0"
Member = tuple[str, Iterable[bytes]]


class Unpackable(Exception):
    """A hand-over that cannot be written in this format. Its text gives the cause."""


class Package(BaseModel):
    format: Literal["xlsx", "csv", "jsonl", "datev"] = Field("xlsx", description="Of the rows in the ZIP")
    dialect: Literal["plain", "en", "de"] = Field("plain", description="CSV for programs, or for a spreadsheet")

    def chunks(self, handover: Handover) -> Iterator[bytes]:
        """Return the ZIP in pieces, which need no database. `Unpackable` is raised before the first."""
        with files.reaching() as store:
            store.reach()  # Once the answer has begun, it can only break off.
        statement = HandoverStatement(handover)
        access_log.exported(line.version.filing for line in statement.lines)
        if self.format == "datev":
            return _zipped(handover, _datev(statement))
        originals = {line.sha256: (f"originals/{_file_name(line)}", _original(line)) for line in statement.lines}
        return _zipped(handover, [*self._rows(statement), *originals.values()])

    def file_name(self, handover: Handover) -> str:
        return f"{handover}{'-datev' if self.format == 'datev' else ''}.zip"

    def response(self, handover: Handover) -> StreamingHttpResponse:
        headers = {"Content-Disposition": content_disposition_header(True, self.file_name(handover))}
        return StreamingHttpResponse(self.chunks(handover), content_type="application/zip", headers=headers)

    def _rows(self, statement: HandoverStatement) -> list[Member]:
        if self.format == "jsonl":
            summary = statement.as_json()
            lines = (json.dumps(item).encode() + b"\n" for item in summary.pop("items"))
            return [("items.jsonl", lines), ("summary.json", [json.dumps(summary, indent=1).encode()])]
        sheets = list(statement.sheets())
        if self.format == "xlsx":
            return [(f"{statement.handover}.xlsx", workbook.chunks(sheets))]
        return [(f"{sheet.name}.csv", delimited.chunks(sheet, delimited.DIALECTS[self.dialect])) for sheet in sheets]


def _datev(statement: HandoverStatement) -> list[Member]:
    """The originals of the new vouchers, as incoming ones. The format has no place for an amendment."""
    if not statement.new:
        raise Unpackable("This hand-over has no new voucher, and a DATEV package cannot hold amendments.")
    handover, add = statement.handover, ElementTree.SubElement
    namespaces = {"xmlns": _DATEV, "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
    archive = ElementTree.Element("archive", namespaces, version="5.0", generatingSystem="docpipe")
    archive.set("xsi:schemaLocation", f"{_DATEV} Document_v050.xsd")
    header, content = add(archive, "header"), add(archive, "content")
    add(header, "date").text = f"{timezone.localtime(handover.created_at):%Y-%m-%dT%H:%M:%S}"
    add(header, "description").text = str(handover)
    for line in statement.new:
        document = add(content, "document", guid=str(uuid.UUID(line.sha256[:32])), type="1")
        add(document, "description").text = line.voucher_id
        said = ", ".join(filter(None, [line.voucher_id, *map(line.content.part, ("number", "seller_name"))]))
        add(document, "keywords").text = "".join(filter(str.isprintable, said))[:255]
        add(document, "extension", {"xsi:type": "File", "name": _file_name(line)})
    index = ElementTree.tostring(archive, "utf-8", xml_declaration=True)
    return [("document.xml", [index]), *((_file_name(line), _original(line)) for line in statement.new)]


def _file_name(line: StatementLine) -> str:
    ending = ".xml" if line.media_type.endswith("/xml") else mimetypes.guess_extension(line.media_type)
    return f"{line.voucher_id}{ending or ''}"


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
