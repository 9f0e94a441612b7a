"""ZIP files, and the office documents that are ZIP files inside."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from documents.appliances import media, reasons
from documents.appliances.protocol import Failure

_OFFICE_ENTRIES = {"word/document.xml": media.WORD, "word/document2.xml": media.WORD, "xl/workbook.xml": media.EXCEL}


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, NotImplementedError):
        raise Failure("input", reasons.FILE_DAMAGED) from None


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with reading(), zipfile.ZipFile(path) as archive:
        if any(entry.header_offset < 0 for entry in archive.infolist()):
            raise Failure("input", reasons.FILE_DAMAGED)
        yield archive


def type_of(archive: zipfile.ZipFile) -> str:
    names = set(archive.namelist())
    if {"mimetype", "content.xml"} <= names and not obstacle(archive.getinfo("mimetype")):
        with archive.open("mimetype") as entry:
            kind = entry.read(100).decode("ascii", "replace")
    elif "[Content_Types].xml" in names:
        kind = next((kind for name, kind in _OFFICE_ENTRIES.items() if name in names), "")
    else:
        return media.ZIP
    if kind not in media.OFFICE:
        raise Failure("input", reasons.OFFICE_TYPE_UNSUPPORTED)
    return kind


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
    return [entry for entry in entries if not any(map(media.is_clutter, PurePosixPath(entry.filename).parts))]


def obstacle(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & 1:
        return reasons.ZIP_PASSWORD
    # With any other method, zipfile does not bound the memory that one read takes.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return reasons.ZIP_METHOD_UNSUPPORTED
    return ""
