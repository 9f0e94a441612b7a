"""A mail's text and attachments, however deeply it is signed and forwarded."""

import codecs
import email
import email.errors
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from functools import lru_cache
from pathlib import Path
from typing import Any

from documents.appliances import media, reasons
from documents.appliances.containers import outlook, signed
from documents.appliances.containers.pieces import MAX_MAIL_BYTES, MAX_MEMBERS, MAX_NESTING, TOO_DEEP
from documents.appliances.protocol import Failure
from documents.appliances.renditions import markup
from documents.appliances.renditions.blocks import Grid, Paragraph
from runtime.reasons import has_code

SHOWN_HEADERS = ("From", "To", "Date", "Subject")
_NO_DOCUMENT = re.compile(
    r"application/((x-)?pkcs7-signature|pgp-(signature|keys)|ics|applefile)|text/(calendar|(x-)?vcard|rfc822-headers)"
    r"|message/(delivery-status|disposition-notification)"
)
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pgp-encrypted")
_SIGNED_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_MIME_HEADER = re.compile(rb"\s*[A-Za-z][\w.-]*:")
_MISSING_BOUNDARY = (email.errors.CloseBoundaryNotFoundDefect, email.errors.MultipartInvariantViolationDefect)
_LONGEST_HEADER = 2000
_LONGEST_PARSED_HEADER = 6000  # The longest file name fits, however it is encoded.


class _Policy(email.policy.EmailPolicy):
    """Caches and shortens headers, which Python parses anew at each access and in quadratic time."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        if hasattr(value, "name"):
            return value
        if name.lower() == "content-transfer-encoding":  # Python leaves a part encoded if anything follows the word.
            value = "".join(re.findall(r"[\w-]+", value)[:1])
        return _parsed_header(name, value[:_LONGEST_PARSED_HEADER])


_POLICY: Any = _Policy()
_parsed_header = lru_cache(maxsize=64)(email.policy.default.header_fetch_parse)


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    is_embedded_picture: bool


@dataclass(frozen=True)
class Text:
    content: str
    is_html: bool = False
    is_header: bool = False

    def plain(self) -> str:
        if not self.is_html:
            return self.content.replace("\r\n", "\n").strip()
        lines = []
        for block in markup.of_html(self.content):
            if isinstance(block, Grid):
                lines += ["  ".join(cell.text for cell in row) for row in block.rows]
            elif isinstance(block, Paragraph):
                lines.append(block.text)
        return "\n".join(lines).strip()


@dataclass
class Mail:
    sender: str = ""
    subject: str = ""
    texts: list[Text] = field(default_factory=list)  # Each message's headers, then its body.
    attachments: list[Attachment] = field(default_factory=list)
    is_cut_off: bool = False

    def body(self) -> str:
        """Return what a person reads below the headers, with the mails that it forwards."""
        texts = self.texts[1:] if self.texts and self.texts[0].is_header else self.texts
        return "\n\n".join(filter(None, (text.plain() for text in texts)))

    def without_attachments(self) -> bytes:
        """Return the texts alone as a mail. The same texts always give the same bytes."""
        message = EmailMessage(email.policy.SMTP)
        message["MIME-Version"] = "1.0"
        message["Content-Type"] = 'multipart/mixed; boundary="=_text"'
        for text in self.texts:
            part = EmailMessage(email.policy.SMTP)
            part.set_content(text.content, "html" if text.is_html else "plain", cte="base64")
            message.attach(part)
        return message.as_bytes()


def read(path: Path) -> Mail:
    if path.stat().st_size > MAX_MAIL_BYTES:
        raise Failure("input", reasons.MAIL_TOO_LARGE.format(megabytes=MAX_MAIL_BYTES // 2**20))
    try:
        message = _message_in(path)
        mail = Mail(sender=_header(message, "From"), subject=_header(message, "Subject"))
        mail.is_cut_off = media.of_file(path) == media.MAIL and not message.get_payload()
        _read_message(message, mail, depth=0)
    except RecursionError:
        raise Failure("input", TOO_DEEP) from None
    except (email.errors.MessageError, ValueError, IndexError, AttributeError, TypeError):  # From broken headers.
        raise Failure("input", reasons.MAIL_DAMAGED) from None
    return mail


def check_whole(mail: Mail) -> None:
    if mail.is_cut_off:
        raise Failure("input", reasons.MAIL_DAMAGED)


def _message_in(path: Path) -> EmailMessage:
    kind = media.of_file(path)
    if kind == media.OLE:
        return outlook.mail_of_msg(path)
    return outlook.mail_of_tnef(path.read_bytes()) if kind == media.TNEF else _parse(path.read_bytes())


def _parse(content: bytes) -> EmailMessage:
    if len(re.findall(rb"\n--\S", content)) > 2 * MAX_MEMBERS:
        raise Failure("input", reasons.MAIL_TOO_MANY_PARTS.format(limit=MAX_MEMBERS))
    return email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"), policy=_POLICY)


def _header(message: EmailMessage, name: str) -> str:
    """Return a header as plain text. Parsing it as an address would raise on many that mail programs send."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    decoded = str(email.policy.default.header_fetch_parse("Subject", raw[:_LONGEST_HEADER]))
    return " ".join(decoded.split())


def _read_message(message: EmailMessage, mail: Mail, depth: int) -> None:
    if depth > MAX_NESTING:
        raise Failure("input", TOO_DEEP)
    if shown := [f"{name}: {value}" for name in SHOWN_HEADERS if (value := _header(message, name))]:
        mail.texts.append(Text("\n".join(shown), is_header=True))
    _read_part(message, mail, depth)


def _read_part(part: EmailMessage, mail: Mail, depth: int, *, with_text: bool = True) -> None:
    kind = part.get_content_type()
    mail.is_cut_off |= any(isinstance(defect, _MISSING_BOUNDARY) for defect in part.defects)
    is_a_signed_file = _is_a_signed_file(part)
    if _NO_DOCUMENT.fullmatch(kind) and not is_a_signed_file:
        return
    if kind in _ENCRYPTED_TYPES:
        raise Failure("input", reasons.MAIL_ENCRYPTED)
    if kind in _SIGNED_TYPES and not is_a_signed_file and _MIME_HEADER.match(content := _signed_content(part)):
        _read_message(_parse(content), mail, depth + 1)
    elif part.is_multipart() and part.get_content_maintype() == "message":
        _read_forwarded(part, mail, depth + 1)
    elif part.is_multipart():
        richest = _richest(children := list(_children(part)))
        for child in children:  # The last alternative is the richest, but each may hold an attachment.
            is_shown = kind != "multipart/alternative" or child is richest
            _read_part(child, mail, depth, with_text=with_text and is_shown)
    elif kind in ("text/plain", "text/html") and not part.get_filename() and not part.is_attachment():
        if with_text:
            mail.texts.append(Text(_decoded(part), is_html=kind == "text/html"))
    else:
        _read_attachment(part, mail, depth)


def _is_a_signed_file(part: EmailMessage) -> bool:
    """Return whether a part is a signed file, such as an Italian invoice, and not the mail's own signature.

    Both have the same media types, so only the name tells them apart.
    """
    name = (part.get_filename() or "").lower()
    return name.endswith(".p7m") and name != "smime.p7m"


def _read_attachment(part: EmailMessage, mail: Mail, depth: int) -> None:
    content = _content(part)
    if media.media_type(content[: media.HEAD_BYTES]) == media.TNEF:
        with suppress(Failure):  # Then it stays an attachment, and is refused with the cause.
            return _read_winmail(outlook.mail_of_tnef(content), mail, depth + 1)
    is_embedded = part.get_content_maintype() == "image" and ("Content-ID" in part or not part.is_attachment())
    name = part.get_filename() or f"attachment {len(mail.attachments) + 1}"
    return mail.attachments.append(Attachment(name, content, is_embedded))


def _read_winmail(message: EmailMessage, mail: Mail, depth: int) -> None:
    """Add a winmail.dat's attachments to the mail around it, and its text unless that mail has it already."""
    if depth > MAX_NESTING:
        raise Failure("input", TOO_DEEP)
    _read_part(message, inner := Mail(), depth)
    known = set(mail.body().split())
    mail.texts += [text for text in inner.texts if not set(text.plain().split()) <= known]
    mail.attachments += inner.attachments


def _read_forwarded(part: EmailMessage, mail: Mail, depth: int) -> None:
    for message in _children(part):
        # The standard forbids a transfer encoding here, so Python leaves it in place. Some mail programs use one.
        if (encoding := str(part.get("Content-Transfer-Encoding", "")).lower()) == "base64" and not message.keys():
            message["Content-Transfer-Encoding"] = encoding
            message = _parse(_content(message))
        _read_message(message, mail, depth)


def _children(part: EmailMessage) -> Iterator[EmailMessage]:
    return (child for child in part.get_payload() if isinstance(child, EmailMessage))


def _richest(alternatives: list[EmailMessage]) -> EmailMessage | None:
    shown = ("text/plain", "text/html", "multipart/related", "multipart/mixed")
    return next((part for part in reversed(alternatives) if part.get_content_type() in shown), None)


def _content(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _decoded(part: EmailMessage) -> str:
    with suppress(LookupError):
        # The two excluded codecs are for host names, and take minutes over a long text.
        if (charset := codecs.lookup(part.get_content_charset("utf-8")).name) not in ("punycode", "idna"):
            return _content(part).decode(charset, "replace")
    return _content(part).decode("utf-8", "replace")


def _signed_content(part: EmailMessage) -> bytes:
    try:
        return signed.content_of(_content(part))
    except Failure as failure:
        raise Failure(
            "input",
            reasons.MAIL_ENCRYPTED if has_code(failure.message, reasons.FILE_ENCRYPTED) else reasons.MAIL_DAMAGED,
        ) from None
