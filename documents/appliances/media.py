"""A file's type, from its first bytes."""

import re
from pathlib import Path

HEAD_BYTES = 8192
PDF = "application/pdf"
XML = "application/xml"
ZIP = "application/zip"
MAIL = "message/rfc822"
PACKED = (ZIP, MAIL)  # Only the unpacker can tell whether these hold documents, or are one.
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OPEN_TEXT = "application/vnd.oasis.opendocument.text"
OFFICE = (WORD, EXCEL, OPEN_TEXT, "application/vnd.oasis.opendocument.spreadsheet")
OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
NEEDS_PASSWORD = "The PDF needs a password."

_XML_START = re.compile(
    r"\s*(<\?xml\s|(<!--.*?-->\s*)?<(?!html\b|!doctype html)(!DOCTYPE\s|[A-Za-z_][\w.:-]*[\s/>]))", re.I | re.S
)
_SIGNATURES = {
    ZIP: re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/tiff": re.compile(rb"II[*+]\x00|MM\x00[*+]"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.S),
    "image/heic": re.compile(rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1.{4,24}?he[iv][cx])", re.S),
}
# Readers allow a kilobyte of anything before the header. A tar file that stores a PDF is not one.
_PDF_START = re.compile(rb"(?!.{257}ustar).{0,1024}?%PDF-\d", re.S)
_HEADER_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:From .*\n)?((?:[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*)+)")
_MAIL_HEADER = re.compile(
    rb"^(MIME-Version|Received|From|Return-Path|Delivered-To|Message-ID|DKIM-Signature|ARC-Seal):", re.I | re.M
)
_CLUTTER = {"Thumbs.db", "desktop.ini", "__MACOSX", "@eaDir", "#recycle"}


def media_type(head: bytes) -> str | None:
    """The type of a file that starts with `head`, or None when it is nothing that docpipe reads."""
    for name, signature in _SIGNATURES.items():
        if signature.match(head):
            return name
    if (headers := _HEADER_LINES.match(head)) and _MAIL_HEADER.search(headers[1]):
        return MAIL
    if _PDF_START.match(head):
        return PDF
    encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return XML if _XML_START.match(head.decode(encoding, "replace")) else None


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that systems and programs leave beside people's own."""
    return (name.startswith((".", "~$")) and name != "..") or name in _CLUTTER


def of_file(path: Path) -> str | None:
    with path.open("rb") as file:
        return media_type(file.read(HEAD_BYTES))
