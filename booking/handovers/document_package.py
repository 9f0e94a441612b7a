"""The index of DATEV's document package (XML interface online, version 6.0), and that format's limits."""

import uuid
from collections.abc import Sequence
from xml.etree import ElementTree

from django.utils import timezone

from booking.handovers.statement import StatementLine
from booking.models import Handover

LARGEST_FILE, LARGEST_PACKAGE = 20 * 10**6, 465 * 10**6  # Bytes. DATEV does not say which megabyte it means.
ROOM_FOR_THE_INDEX = 5 * 10**6
_NAMESPACE = "http://xml.datev.de/bedi/tps/document/v06.0"
_INCOMING, _ARCHIVE_ONLY = "1", "2"


def guid(sha256: str) -> str:
    return str(uuid.UUID(sha256[:32]))


def fits(line: StatementLine) -> bool:
    return line.size <= LARGEST_FILE


def index(handover: Handover, lines: Sequence[StatementLine], *, is_booked: bool) -> bytes:
    """Return `document.xml`. Vouchers that come with bookings bypass DATEV's inbox, or they would be booked twice."""
    add = ElementTree.SubElement
    namespaces = {"xmlns": _NAMESPACE, "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
    archive = ElementTree.Element("archive", namespaces, version="6.0", generatingSystem="docpipe")
    archive.set("xsi:schemaLocation", f"{_NAMESPACE} Document_v060.xsd")
    header, content = add(archive, "header"), add(archive, "content")
    made = timezone.localtime(handover.created_at)
    add(header, "date").text = f"{made:%Y-%m-%dT%H:%M:%S}"
    add(header, "description").text = str(handover)
    for line in lines:
        document = add(content, "document", guid=guid(line.sha256), type=_INCOMING)
        add(document, "description").text = line.voucher_id
        said = ", ".join(filter(None, [line.voucher_id, *map(line.content.part, ("number", "seller_name"))]))
        add(document, "keywords").text = "".join(filter(str.isprintable, said))[:255]
        add(document, "extension", {"xsi:type": "File", "name": line.file_name})
        if is_booked and line.item.is_booked:
            document.set("processID", _ARCHIVE_ONLY)
            folder = add(document, "repository")
            for depth, name in enumerate(["docpipe", "Eingangsrechnungen", f"{made:%Y-%m}"], 1):
                add(folder, "level", id=str(depth), name=name)
    return ElementTree.tostring(archive, "utf-8", xml_declaration=True)
