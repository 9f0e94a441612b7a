"""Opens a container to its full depth in one go, so that the limits hold for the whole."""

import hashlib
import itertools
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pymupdf
from lxml import etree

from documents.appliances import media, reasons
from documents.appliances.containers import archives, attachments, embedded, lots, mail, signed
from documents.appliances.containers.pieces import (
    MAX_MAIL_BYTES,
    MAX_MEMBERS,
    MAX_NESTING,
    MAX_NOTE_CHARACTERS,
    MAX_UNPACKED_BYTES,
    TOO_DEEP,
    Note,
    Piece,
    Unpacked,
)
from documents.appliances.originals import opened
from documents.appliances.pdf import parsing
from documents.appliances.protocol import Failure
from runtime.reasons import has_code

BODY = "text of the mail.eml"
MAY_HOLD_PARTS = (*media.PACKED, media.PDF, media.XML)


class PastLimit(Failure):
    """A limit was exceeded. This refuses the whole container, and not just the member where it shows."""

    def __init__(self, message: str) -> None:
        super().__init__("input", message)


class Unpacking:
    """Unpacks one container into `folder`, and counts its files and bytes against the limits."""

    def __init__(self, folder: Path) -> None:
        self._paths = (folder / f"piece-{number}" for number in itertools.count())  # Never a name from the file.
        self._members = self._bytes = 0
        self._also_holds: list[str] = []
        self._notes: list[Note] = []

    def run(self, path: Path) -> Unpacked:
        unpacked = self._open(path, depth=0)
        return unpacked.model_copy(update={"also_holds": self._also_holds, "notes": self._notes})

    def _open(self, path: Path, depth: int) -> Unpacked:
        kind = media.of_file(path)
        if kind in media.MAILS:
            message = mail.read(path)
            pieces = self._of_mail(message, depth, has_pages=kind == media.MAIL)
            return Unpacked(media_type=kind, pieces=pieces, sender=message.sender, subject=message.subject)
        if kind == media.SIGNED:
            return Unpacked(media_type=kind, pieces=self._of_content("", _signed_content(path), depth))
        if kind == media.PDF:
            return Unpacked(media_type=kind, pieces=self._of_pdf(path, depth))
        if kind == media.XML:
            return Unpacked(media_type=kind, pieces=list(self._of_lot(path, depth)))
        with archives.opened(path) as archive:
            kind = archives.type_of(archive)
            return Unpacked(media_type=kind, pieces=list(self._of_zip(archive, depth)) if kind == media.ZIP else [])

    def _of_zip(self, archive: zipfile.ZipFile, depth: int) -> Iterator[Piece]:
        if not (entries := archives.members(archive)):
            raise Failure("input", reasons.EMPTY_ZIP)
        self._count([entry.file_size for entry in entries])  # zipfile reads no more than an entry declares.
        for entry in entries:
            if refusal := archives.obstacle(entry):
                yield Piece(name=entry.filename, refusal=refusal)
                continue
            path = next(self._paths)
            try:
                with archives.reading(), archive.open(entry) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
            except Failure as failure:
                yield Piece(name=entry.filename, refusal=failure.message)
            else:
                yield from self._flattened(Piece(name=entry.filename, path=path), path, depth)

    def _of_mail(self, message: mail.Mail, depth: int, *, has_pages: bool) -> list[Piece]:
        """Return a mail's attachments as pieces, and its text too where that may be a document.

        A standard mail without attachments gives none, as it is read as it is. One in Outlook's format cannot be.
        """
        self._count([len(attachment.content) for attachment in message.attachments])
        pieces: list[Piece] = []
        has_document = False
        for attachment in message.attachments:
            path = self._write(attachment.content)
            if attachments.is_decoration(attachment, path):
                self._note_hash(path)
                continue
            for piece in self._flattened(Piece(name=attachment.name, path=path), path, depth):
                pieces.append(piece)
                if piece.path and _is_document(piece.path):
                    piece.is_enclosure = attachments.is_standard_terms(piece.path)
                    has_document |= not piece.is_enclosure
        if has_pages and not pieces:
            return []
        text = message.body()
        is_kept_whole = len(text) <= MAX_NOTE_CHARACTERS
        is_only_a_cover = has_document and is_kept_whole and not attachments.may_be_a_document(text)
        if not pieces or (text and not is_only_a_cover):
            pieces.insert(0, Piece(name=BODY, path=self._write(message.without_attachments()), is_secondary=True))
        for piece in pieces:
            piece.sender = piece.sender or message.sender
        return self._with_cover_note(
            pieces, Note(sender=message.sender, subject=message.subject, text=text[:MAX_NOTE_CHARACTERS])
        )

    def _of_pdf(self, path: Path, depth: int) -> list[Piece]:
        """Return the documents attached to a PDF, after a copy of the PDF itself without them.

        That copy keeps its e-invoice, and the attachments that are no documents.
        """
        try:
            with parsing():
                document = pymupdf.open(path, filetype="pdf")
                files = {} if document.needs_pass else embedded.files_in(document)
        except Failure:
            return []  # It is damaged, which reading it will say.
        with parsing(), document:
            is_portfolio = bool(files) and embedded.is_portfolio(document)
            parts: dict[int, list[Piece]] = {}
            has_xml = False
            for number, name in files.items():
                piece = self._attached(document, number, name or f"attachment {len(parts) + 1}")
                if piece and (not piece.path or is_portfolio or _is_a_part(piece.path)):
                    parts[number] = self._flattened(piece, piece.path, depth) if piece.path else [piece]
                elif piece and piece.path:
                    has_xml |= media.of_file(piece.path) == media.XML
            pieces = [piece for each in parts.values() for piece in each]
            if not pieces or (is_portfolio and embedded.is_placeholder(document)):
                return pieces
            embedded.save_without(document, parts, pages := next(self._paths))
        own = Piece(name="", path=pages)
        return self._with_attachments(own, pieces) if has_xml else [own, *pieces]

    def _attached(self, document: pymupdf.Document, number: int, name: str) -> Piece | None:
        """Write one of a PDF's attachments to a file. Return None if it is empty, as after `save_without`."""
        self._count([0])
        path = next(self._paths)
        try:
            with parsing(), path.open("wb") as file:
                for chunk in embedded.chunks_of(document, number):
                    self._count_bytes(len(chunk))
                    file.write(chunk)
        except PastLimit:
            raise
        except Failure:
            return Piece(name=name, refusal=reasons.FILE_DAMAGED)
        return Piece(name=name, path=path) if path.stat().st_size else None

    def _of_lot(self, path: Path, depth: int) -> Iterator[Piece]:
        for number, invoice in enumerate(lots.invoices_in(path), 1):
            self._count([len(invoice.xml)])
            attached: list[Piece] = []
            for name, content in invoice.attachments:
                damaged = [Piece(name=name, refusal=reasons.FILE_DAMAGED)]
                attached += damaged if content is None else self._of_content(name, content, depth)
            yield from self._with_attachments(
                Piece(name=f"invoice {number}.xml", path=self._write(invoice.xml)), attached
            )

    def _of_content(self, name: str, content: bytes, depth: int) -> list[Piece]:
        self._count([len(content)])
        path = self._write(content)
        return self._flattened(Piece(name=name, path=path), path, depth)

    def _with_attachments(self, einvoice: Piece, attached: list[Piece]) -> list[Piece]:
        for piece in attached:
            piece.is_secondary = True
        return self._with_cover_note([einvoice, *attached], Note()) if attached else [einvoice]

    def _with_cover_note(self, pieces: list[Piece], note: Note) -> list[Piece]:
        for piece in pieces:
            piece.notes = [*piece.notes, len(self._notes)]
        self._notes.append(note)
        return pieces

    def _flattened(self, piece: Piece, path: Path, depth: int) -> list[Piece]:
        """Return the pieces inside a piece that is itself a container, or else just that piece."""
        if depth > MAX_NESTING:
            raise PastLimit(TOO_DEEP)
        if media.of_file(path) not in MAY_HOLD_PARTS:
            return [piece]
        try:
            inner = self._open(path, depth + 1)
        except PastLimit:
            raise
        except Failure as failure:
            self._note_hash(path)
            return [Piece(name=piece.name, refusal=failure.message)]
        if not inner.pieces:
            return [piece]
        self._note_hash(path)
        path.unlink()
        return [each.model_copy(update={"name": each.name_within(piece.name)}) for each in inner.pieces]

    def _count(self, sizes: list[int]) -> None:
        self._members += len(sizes)
        if self._members > MAX_MEMBERS:
            raise PastLimit(reasons.TOO_MANY_FILES.format(limit=MAX_MEMBERS))
        self._count_bytes(sum(sizes))

    def _count_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_UNPACKED_BYTES:
            raise PastLimit(reasons.UNPACKS_TOO_LARGE.format(gigabytes=MAX_UNPACKED_BYTES // 2**30))

    def _write(self, content: bytes) -> Path:
        path = next(self._paths)
        path.write_bytes(content)
        return path

    def _note_hash(self, path: Path) -> None:
        with path.open("rb") as file:
            self._also_holds.append(hashlib.file_digest(file, "sha256").hexdigest())


def problem_of(path: Path) -> str:
    """Return why a file does not open to its end, or "" if it does. A PDF that only needs a password is whole."""
    try:
        _open_to_its_end(path, media.of_file(path))
    except Failure as failure:
        return "" if has_code(failure.message, reasons.NEEDS_PASSWORD) else failure.message
    return ""


def _signed_content(path: Path) -> bytes:
    if path.stat().st_size > MAX_MAIL_BYTES:
        raise Failure("input", reasons.SIGNED_FILE_TOO_LARGE.format(megabytes=MAX_MAIL_BYTES // 2**20))
    return signed.content_of(path.read_bytes())


def _is_a_part(path: Path) -> bool:
    """Return whether a PDF's attachment is a document of its own. Its e-invoice, a logo and mere data are not."""
    kind = media.of_file(path)
    if kind == media.XML:
        return any(lots.invoices_in(path))
    return bool(kind) and not attachments.is_decoration(mail.Attachment("", b"", is_embedded_picture=False), path)


def _is_document(path: Path) -> bool:
    return bool(media.of_file(path)) and not problem_of(path)


def _open_to_its_end(path: Path, kind: str | None) -> None:
    if kind in media.MAILS:
        mail.check_whole(mail.read(path))
    elif kind == media.SIGNED:
        _signed_content(path)
    elif kind == media.ZIP:
        with archives.opened(path):
            pass
    elif kind == media.XML:
        try:
            for _, element in etree.iterparse(str(path), resolve_entities=False, huge_tree=True):
                element.clear()
        except etree.XMLSyntaxError:
            raise Failure("input", reasons.FILE_DAMAGED) from None
    else:
        with opened(path) as original:
            page = original.page(original.page_count)
            if kind != media.PDF:
                page.draw(np.eye(2, 3), (1, 1))
