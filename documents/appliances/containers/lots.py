"""Cuts a FatturaPA file, which may hold several invoices and their attachments, into one file for each."""

import base64
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from documents.appliances import media
from documents.appliances.containers.pieces import MAX_MAIL_BYTES

MOST_TAGS = 4_000_000


@dataclass(frozen=True)
class Invoice:
    xml: bytes  # It still names its attachments, but does not hold them.
    attachments: list[tuple[str, bytes | None]]  # None: it is damaged.


def invoices_in(path: Path) -> Iterator[Invoice]:
    """Yield each invoice in a FatturaPA file. Yield nothing if it needs no cutting, or will be refused anyway."""
    if not media.is_fatturapa(path) or path.stat().st_size > MAX_MAIL_BYTES or (root := _parse(path)) is None:
        return
    bodies = root.findall("{*}FatturaElettronicaBody")
    if len(bodies) < 2 and root.find("{*}FatturaElettronicaBody/{*}Allegati/{*}Attachment") is None:
        return
    for element in [*bodies, *root.findall("{*}Signature")]:
        root.remove(element)
    for body in bodies:
        attachments = [_take(content) for content in body.findall("{*}Allegati/{*}Attachment")]
        single = copy.deepcopy(root)
        single.append(body)
        yield Invoice(etree.tostring(single, encoding="UTF-8", xml_declaration=True), attachments)


def _parse(path: Path) -> Any:
    content = path.read_bytes().lstrip(b" \t\r\n")
    if content.count(b"<") > MOST_TAGS or b"<!DOCTYPE" in content.replace(b"\0", b""):
        return None
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
    except etree.XMLSyntaxError:
        return None


def _take(content: Any) -> tuple[str, bytes | None]:
    attachment = content.getparent()
    name = (attachment.findtext("{*}NomeAttachment") or "").strip() or "attachment"
    attachment.remove(content)
    try:
        return name, base64.b64decode(content.text or "")
    except ValueError:
        return name, None
