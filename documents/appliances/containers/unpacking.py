"""Opens a mail or a ZIP to its full depth in one go, so that the limits hold for the whole."""

import hashlib
import itertools
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from lxml import etree

from documents.appliances import media
from documents.appliances.containers import archives, attachments, mail
from documents.appliances.containers.pieces import MAX_MEMBERS, MAX_NESTING, MAX_UNPACKED_BYTES, Piece, Unpacked
from documents.appliances.originals import opened
from documents.appliances.protocol import Failure

BODY = "text of the mail.eml"


class PastLimit(Failure):
    """Refuses the whole container, and not just the member where it shows."""

    def __init__(self, message: str) -> None:
        super().__init__("input", message)


class Unpacking:
    def __init__(self, folder: Path) -> None:
        self._paths = (folder / f"piece-{number}" for number in itertools.count())  # Never a name from the file.
        self._members = self._bytes = 0
        self._also_holds: list[str] = []

    def run(self, path: Path) -> Unpacked:
        unpacked = self._open(path, depth=0)
        return unpacked.model_copy(update={"also_holds": self._also_holds})

    def _open(self, path: Path, depth: int) -> Unpacked:
        if depth > MAX_NESTING:
            raise PastLimit(mail.TOO_DEEP)
        if media.of_file(path) == media.MAIL:
            message = mail.read(path)
            pieces = self._of_mail(message, depth)
            return Unpacked(media_type=media.MAIL, pieces=pieces, sender=message.sender, subject=message.subject)
        with archives.opened(path) as archive:
            kind = archives.type_of(archive)
            return Unpacked(media_type=kind, pieces=list(self._of_zip(archive, depth)) if kind == media.ZIP else [])

    def _of_zip(self, archive: zipfile.ZipFile, depth: int) -> Iterator[Piece]:
        if not (entries := archives.members(archive)):
            raise Failure("input", "The ZIP file holds no files.")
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

    def _of_mail(self, message: mail.Mail, depth: int) -> list[Piece]:
        self._count([len(attachment.content) for attachment in message.attachments])
        pieces: list[Piece] = []
        has_document = has_picture = False
        for attachment in message.attachments:
            path = self._write(attachment.content)
            if attachments.is_decoration(attachment, path):
                self._note(path)
                continue
            for piece in self._flattened(Piece(name=attachment.name, path=path), path, depth):
                pieces.append(piece)
                if piece.path and _is_document(piece.path):
                    piece.is_enclosure = attachments.is_standard_terms(piece.path)
                    has_picture |= attachment.is_embedded_picture
                    has_document |= not (attachment.is_embedded_picture or piece.is_enclosure)
        if pieces and not has_document and (not has_picture or attachments.shows_an_amount(message)):
            pieces.insert(0, Piece(name=BODY, path=self._write(message.without_attachments())))
        return [piece.model_copy(update={"sender": piece.sender or message.sender}) for piece in pieces]

    def _flattened(self, piece: Piece, path: Path, depth: int) -> list[Piece]:
        if media.of_file(path) not in media.PACKED:
            return [piece]
        try:
            inner = self._open(path, depth + 1)
        except PastLimit:
            raise
        except Failure as failure:
            self._note(path)
            return [Piece(name=piece.name, refusal=failure.message)]
        if not inner.pieces:
            return [piece]
        self._note(path)
        path.unlink()
        return [each.model_copy(update={"name": f"{piece.name}/{each.name}"}) for each in inner.pieces]

    def _count(self, sizes: list[int]) -> None:
        self._members, self._bytes = self._members + len(sizes), self._bytes + sum(sizes)
        if self._members > MAX_MEMBERS:
            raise PastLimit(f"It holds more than {MAX_MEMBERS:,} files. Send them in smaller portions.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise PastLimit(f"It unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB. Send it in smaller portions.")

    def _write(self, content: bytes) -> Path:
        path = next(self._paths)
        path.write_bytes(content)
        return path

    def _note(self, path: Path) -> None:
        with path.open("rb") as file:
            self._also_holds.append(hashlib.file_digest(file, "sha256").hexdigest())


def problem_of(path: Path) -> str:
    """Why a file of a known type does not open to its end. A PDF that only lacks its password is whole."""
    try:
        _open_to_its_end(path, media.of_file(path))
    except Failure as failure:
        return "" if media.NEEDS_PASSWORD in failure.message else failure.message
    return ""


def _is_document(path: Path) -> bool:
    return bool(media.of_file(path)) and not problem_of(path)


def _open_to_its_end(path: Path, kind: str | None) -> None:
    if kind == media.MAIL:
        mail.check_whole(mail.read(path))
    elif kind == media.ZIP:
        with archives.opened(path):
            pass
    elif kind == media.XML:
        try:
            for _, element in etree.iterparse(str(path), resolve_entities=False, huge_tree=True):
                element.clear()
        except etree.XMLSyntaxError:
            raise Failure("input", archives.DAMAGED) from None
    else:
        with opened(path) as original:
            page = original.page(original.page_count)
            if kind != media.PDF:
                page.draw(np.eye(2, 3), (1, 1))
