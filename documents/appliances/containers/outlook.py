"""Turns Outlook's own formats, winmail.dat and .msg, into ordinary mails."""

import codecs
import datetime
import email.utils
import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import compressed_rtf
import olefile
from striprtf.striprtf import rtf_to_text
from tnefparse import TNEF

from documents.appliances import reasons
from documents.appliances.containers.pieces import MAX_MAIL_BYTES, MAX_MEMBERS, MAX_NESTING, TOO_DEEP
from documents.appliances.protocol import Failure

MAX_RICH_TEXT_BYTES = 10 * 2**20  # Compressed.

# Property ids of [MS-OXPROPS].
SUBJECT, SENT_AT, SENDER_NAME, SENDER_ADDRESS, SENDER_SMTP_ADDRESS, RECIPIENTS = 0x37, 0x39, 0xC1A, 0xC1F, 0x5D01, 0xE04
BODY, RICH_TEXT, HTML, INTERNET_CODE_PAGE, MESSAGE_CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
DISPLAY_NAME, DATA, FILE_NAME, LONG_FILE_NAME, MIME_TYPE, CONTENT_ID = 0x3001, 0x3701, 0x3704, 0x3707, 0x370E, 0x3712
# Property types and names of [MS-OXMSG].
_INTEGER, _TIME, _EIGHT_BIT, _UNICODE, _BINARY = 0x03, 0x40, 0x1E, 0x1F, 0x102
_PROPERTIES, _ATTACHMENT, _EMBEDDED_MAIL = "__properties_version1.0", "__attach_version1.0_#", "__substg1.0_3701000d"
_TOP_HEADER_BYTES, _EMBEDDED_HEADER_BYTES = 32, 24
_ENCODINGS = {28590 + part: f"iso-8859-{part}" for part in range(1, 16)} | {20866: "koi8-r", 50220: "iso-2022-jp"}
_EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)

logging.getLogger("tnefparse").disabled = True  # Its messages can quote the file.


def mail_of_tnef(content: bytes) -> EmailMessage:
    with _reading():
        tnef = TNEF(content)
        is_whole = sum(each.length for each in tnef.objects) > len(content) - 6 - TNEF.MIN_OBJ_SIZE / 2
        if not (is_whole and tnef.objects[-1].good_checksum):
            raise Failure("input", reasons.FILE_DAMAGED)
        return _of_tnef(tnef)


def mail_of_msg(path: Path) -> EmailMessage:
    with _reading(), olefile.OleFileIO(str(path), raise_defects=olefile.DEFECT_INCORRECT) as file:
        if not file.exists(_PROPERTIES):
            raise Failure("input", reasons.OLD_OFFICE_FILE)
        # Entries may share their sectors, so a small file could hold any amount.
        if sum(entry.size for entry in file.direntries if entry and entry is not file.root) > MAX_MAIL_BYTES:
            raise Failure("input", reasons.FILE_DAMAGED)
        return _of_msg(_Storage(file, file.root, []), _TOP_HEADER_BYTES, depth=0)


@contextmanager
def _reading() -> Iterator[None]:
    """Report any error as a damaged file, for which these libraries raise even the plain `Exception`."""
    try:
        yield
    except (Failure, MemoryError, FileNotFoundError):
        raise
    except Exception:
        raise Failure("input", reasons.FILE_DAMAGED) from None


def _of_tnef(tnef: TNEF) -> EmailMessage:
    def text(value: str | bytes | None) -> str:
        return value.decode(tnef.codepage or "cp1252", "replace") if isinstance(value, bytes) else value or ""

    found = {each.name: each.data for each in tnef.mapiprops}
    subject = found.get(SUBJECT) or next((each.data for each in tnef.msgprops if each.name == TNEF.ATTSUBJECT), "")
    address = found.get(SENDER_SMTP_ADDRESS) or found.get(SENDER_ADDRESS)
    headers = {"From": _sender(text(found.get(SENDER_NAME)), text(address)), "Subject": text(subject)}
    # The library takes zeros off the end of every value.
    mail = _mail(headers, text(tnef.htmlbody), text(tnef.body), tnef._rtfbody and tnef._rtfbody + b"\0\0")
    _check_count(tnef.attachments)
    for attachment in tnef.attachments:
        if hasattr(attachment, "embed"):
            mail.add_attachment(_of_tnef(attachment.embed))
            continue
        found = {each.name: each.data for each in attachment.mapi_attrs}
        name = text(found.get(LONG_FILE_NAME) or attachment._name)
        _attach(mail, attachment.data, name, text(found.get(MIME_TYPE)), is_inline=CONTENT_ID in found)
    return mail


class _Storage:
    """The folder of a message or of an attachment in a .msg file, where each long property is a stream."""

    def __init__(self, file: olefile.OleFileIO, entry: Any, path: list[str]) -> None:
        self._file, self._path = file, path
        self._entries = {child.name.lower(): child for child in entry.kids}

    def children(self, prefix: str) -> list["_Storage"]:
        names = sorted(name for name in self._entries if name.startswith(prefix))
        return [_Storage(self._file, self._entries[name], [*self._path, name]) for name in names]

    def binary(self, key: int, kind: int = _BINARY) -> bytes:
        return self._stream(f"__substg1.0_{key:04x}{kind:04x}")

    def text(self, key: int, encoding: str) -> str:
        wide = self.binary(key, _UNICODE).decode("utf-16-le", "replace")
        return wide or self.binary(key, _EIGHT_BIT).decode(encoding, "replace")

    def numbers(self, header_bytes: int) -> dict[int, int]:
        table = self._stream(_PROPERTIES)[header_bytes:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        return {
            key: value if kind == _TIME else value % 2**32 for kind, key, _, value in rows if kind in (_INTEGER, _TIME)
        }

    def _stream(self, name: str) -> bytes:
        return self._file.openstream([*self._path, name]).read() if name in self._entries else b""


def _of_msg(message: _Storage, header_bytes: int, depth: int) -> EmailMessage:
    if depth > MAX_NESTING:
        raise Failure("input", TOO_DEEP)
    numbers = message.numbers(header_bytes)
    internet_encoding = _encoding(numbers.get(INTERNET_CODE_PAGE))
    encoding = _encoding(numbers.get(MESSAGE_CODE_PAGE))
    address = message.text(SENDER_SMTP_ADDRESS, encoding) or message.text(SENDER_ADDRESS, encoding)
    headers = {
        "From": _sender(message.text(SENDER_NAME, encoding), address),
        "To": message.text(RECIPIENTS, encoding),
        "Date": _date(numbers.get(SENT_AT)),
        "Subject": message.text(SUBJECT, encoding),
    }
    html = message.binary(HTML).decode(internet_encoding, "replace") or message.text(HTML, encoding)
    mail = _mail(headers, html, message.text(BODY, encoding), message.binary(RICH_TEXT))
    _check_count(attachments := message.children(_ATTACHMENT))
    for attachment in attachments:
        if (embedded := attachment.children(_EMBEDDED_MAIL)) and embedded[0].children(_PROPERTIES):
            mail.add_attachment(_of_msg(embedded[0], _EMBEDDED_HEADER_BYTES, depth + 1))
            continue
        names = (attachment.text(key, encoding) for key in (LONG_FILE_NAME, FILE_NAME, DISPLAY_NAME))
        kind, is_inline = attachment.text(MIME_TYPE, encoding), bool(attachment.text(CONTENT_ID, encoding))
        _attach(mail, attachment.binary(DATA), next(filter(None, names), ""), kind, is_inline=is_inline)
    return mail


def _mail(headers: dict[str, str], html: str, plain: str, rich_text: bytes | None) -> EmailMessage:
    mail = EmailMessage()
    body = html or plain or (_text_of(rich_text) if rich_text else "")
    mail.set_content(body.replace("\0", ""), "html" if html else "plain", cte="base64")
    for name, value in headers.items():
        mail.set_raw(name, _one_line(value))
    return mail


def _attach(mail: EmailMessage, content: bytes, name: str, kind: str, *, is_inline: bool) -> None:
    """Add an attachment to the mail. One that only links to a file has no content, and is refused as empty."""
    main, _, sub = _one_line(kind).lower().partition("/")
    if main == "multipart":  # Outlook keeps a signed mail whole, as its only attachment.
        content = b"MIME-Version: 1.0\r\n" + content
    if main not in ("application", "image", "text") or not sub.replace("-", "").isalnum():
        main, sub = "application", "octet-stream"
    mail.add_attachment(content, main, sub, filename=_one_line(name) or None, cid="<inline>" if is_inline else None)


def _check_count(attachments: list[Any]) -> None:
    if len(attachments) > MAX_MEMBERS:
        raise Failure("input", reasons.MAIL_TOO_MANY_PARTS.format(limit=MAX_MEMBERS))


def _text_of(rich_text: bytes) -> str:
    if len(rich_text) > MAX_RICH_TEXT_BYTES:
        raise Failure("input", reasons.MAIL_TEXT_TOO_LONG)
    return str(rtf_to_text(compressed_rtf.decompress(rich_text).decode("latin-1"), errors="replace"))


def _encoding(code_page: int | None) -> str:
    """Return Python's name for a code page. An unknown one is read as cp1252, which at worst spoils accents."""
    with suppress(LookupError):
        return codecs.lookup(_ENCODINGS.get(code_page or 0, f"cp{code_page}")).name
    return "cp1252"


def _date(ticks: int | None) -> str:
    return email.utils.format_datetime(_EPOCH + datetime.timedelta(microseconds=ticks // 10)) if ticks else ""


def _sender(name: str, address: str) -> str:
    """Write the From header. An Exchange directory path, which says nothing to a clerk, gives way to the name."""
    return f"{name} <{address}>" if name and "@" in address and name != address else name or address


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())[:1000]
