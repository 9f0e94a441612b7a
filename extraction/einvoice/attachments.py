"""Finds the e-invoices that a PDF carries."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from documents.appliances import media
from extraction.einvoice import reader
from extraction.einvoice.reader import EInvoice, NotAnEInvoice

MAX_ATTACHMENTS = 200

# MuPDF's messages can quote the file.
pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)


def embedded_invoices(path: Path) -> list[EInvoice]:
    """An attachment is known by its content, whatever its name. One that is damaged leaves the pages to be read."""
    invoices = []
    with pymupdf.open(path, filetype="pdf") as document:
        pdf = mupdf.pdf_specifics(document.this)
        for number in islice(dict.fromkeys(_stream_numbers(pdf)), MAX_ATTACHMENTS):
            with suppress(NotAnEInvoice, mupdf.FzErrorFormat, mupdf.FzErrorLibrary, mupdf.FzErrorSyntax):
                if data := _xml(pdf, number):
                    invoices.append(reader.read_xml(data))
    pymupdf.TOOLS.reset_mupdf_warnings()
    return invoices


def _stream_numbers(pdf: mupdf.PdfDocument) -> Iterator[int]:
    """PDF/A-3 wants an attachment both among the associated files and in the name tree. Some writers fill only one."""
    associated = mupdf.pdf_dict_getp(mupdf.pdf_trailer(pdf), "Root/AF")
    named = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    files = [associated, *(associated.pdf_array_get(index) for index in range(associated.pdf_array_len()))]
    files += [named.pdf_dict_get_val(index) for index in range(named.pdf_dict_len())]
    streams = (mupdf.pdf_dict_getp(file, key) for file in files for key in ("EF/F", "EF/UF"))
    return (stream.pdf_to_num() for stream in streams if stream.pdf_is_stream())


def _xml(pdf: mupdf.PdfDocument, number: int) -> bytes | None:
    """Measured before it is held, since a small stream can inflate to gigabytes."""
    head = bytearray(media.HEAD_BYTES)
    stream = mupdf.pdf_open_stream_number(pdf, number)
    length = mupdf.fz_read(stream, mupdf.python_mutable_buffer_data(head), len(head))
    if media.media_type(bytes(head[:length])) != media.XML:
        return None
    length += mupdf.fz_skip(stream, reader.MAX_BYTES)
    reader.check_size(length)
    data = bytearray(length)
    mupdf.fz_read(mupdf.pdf_open_stream_number(pdf, number), mupdf.python_mutable_buffer_data(data), length)
    return bytes(data)
