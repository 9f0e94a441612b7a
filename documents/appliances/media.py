"""A file's type, from its first bytes."""

import base64
import re
from pathlib import Path

HEAD_BYTES = 8192
PDF = "application/pdf"
XML = "application/xml"
ZIP = "application/zip"
MAIL = "message/rfc822"
TNEF = "application/vnd.ms-tnef"  # Outlook's winmail.dat.
OLE = "application/x-ole-storage"  # Outlook's .msg, or an office file in an older format.
SIGNED = "application/pkcs7-mime"
MAILS = (MAIL, TNEF, OLE)
PACKED = (ZIP, SIGNED, *MAILS)  # Only the unpacker can tell whether these hold documents, or are one.
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OPEN_TEXT = "application/vnd.oasis.opendocument.text"
OFFICE = (WORD, EXCEL, OPEN_TEXT, "application/vnd.oasis.opendocument.spreadsheet")

_XML_START = re.compile(
    r"\s*(<\?xml\s|(<!--.*?-->\s*)?<(?!html\b|!doctype html)(!DOCTYPE\s|[A-Za-z_][\w.:-]*[\s/>]))", re.I | re.S
)
# A sequence that opens with the identifier of signed, enveloped or authenticated and enveloped data.
_ENVELOPE = re.compile(
    rb"\x30.{1,5}\x06(\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07[\x02\x03]|\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17)",
    re.S,
)
_IN_BASE64 = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN [A-Z0-9 ]+-----\s*)?(M[A-Za-z0-9+/]{31})")
_SIGNATURES = {
    SIGNED: _ENVELOPE,
    TNEF: re.compile(rb"\x78\x9f\x3e\x22"),
    OLE: re.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    ZIP: re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/tiff": re.compile(rb"II[*+]\x00|MM\x00[*+]"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.S),
    "image/heic": re.compile(rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1.{4,24}?he[iv][cx])", re.S),
}
_PDF_START = re.compile(rb".{0,1024}?%PDF-\d", re.S)  # Readers allow a kilobyte of anything before the header.
# These can store PDFs as they are: tar, RAR, 7z, gzip, xz, Zstandard, cabinet, ar, cpio, RTF and other ASN.1 envelopes.
_OTHER_WRAPPER = re.compile(
    rb".{257}ustar|Rar!\x1a|7z\xbc\xaf|\x1f\x8b\x08|\xfd7zXZ|\x28\xb5\x2f\xfd|MSCF|!<arch>|07070[127]|\{\\rtf"
    rb"|\x30[\x80-\x84].{0,4}\x06",
    re.S,
)
_MULTIPART = re.compile(rb"^Content-Type:\s*multipart/", re.I | re.M)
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
    if (headers := _HEADER_LINES.match(head)) and (_MAIL_HEADER.search(headers[1]) or _MULTIPART.search(headers[1])):
        return MAIL
    if (encoded := _IN_BASE64.match(head)) and _ENVELOPE.match(base64.b64decode(encoded[1])):
        return SIGNED
    if _PDF_START.match(head) and not _OTHER_WRAPPER.match(head):
        return PDF
    encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return XML if _XML_START.match(head.decode(encoding, "replace")) else None


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that systems and programs leave beside people's own."""
    return (name.startswith((".", "~$")) and name != "..") or name in _CLUTTER


def of_file(path: Path) -> str | None:
    return media_type(_head_of(path))


def has_pdf_header(path: Path) -> bool:
    return bool(_PDF_START.match(_head_of(path)))


def is_fatturapa(path: Path) -> bool:
    """Return whether XML may be an Italian e-invoice, which can hold several invoices and their attachments."""
    return b"FatturaElettronica" in _head_of(path).replace(b"\0", b"")


def _head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)
