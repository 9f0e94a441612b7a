"""A file's type, from its first bytes."""

import re
from pathlib import Path

HEAD_BYTES = 8192
PDF = "application/pdf"
XML = "application/xml"

_XML_START = re.compile(
    r"\s*(<\?xml\s|(<!--.*?-->\s*)?<(?!html\b|!doctype html)(!DOCTYPE\s|[A-Za-z_][\w.:-]*[\s/>]))", re.I | re.S
)
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/tiff": re.compile(rb"II[*+]\x00|MM\x00[*+]"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.S),
    "image/heic": re.compile(rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1.{4,24}?he[iv][cx])", re.S),
}
# Readers allow a kilobyte of anything before the header. A ZIP or a tar file that stores a PDF is not one.
_PDF_START = re.compile(rb"(?!PK\x03\x04|.{257}ustar).{0,1024}?%PDF-\d", re.S)
_MAIL_HEADER = re.compile(rb"^(MIME-Version|Received|From):", re.I | re.M)


def media_type(head: bytes) -> str | None:
    """The type of a file that starts with `head`, or None when it is nothing that docpipe reads."""
    for name, signature in _SIGNATURES.items():
        if signature.match(head):
            return name
    if (start := _PDF_START.match(head)) and not _MAIL_HEADER.search(start[0]):
        return PDF
    encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return XML if _XML_START.match(head.decode(encoding, "replace")) else None


def of_file(path: Path) -> str | None:
    with path.open("rb") as file:
        return media_type(file.read(HEAD_BYTES))
