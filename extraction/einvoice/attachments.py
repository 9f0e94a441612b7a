"""Finds the e-invoices that a PDF carries."""

from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from documents.appliances import media, mupdf_messages
from documents.appliances.containers import embedded
from extraction.einvoice import reader
from extraction.einvoice.reader import NotAnEInvoice
from extraction.einvoice.terms import EInvoice

MAX_ATTACHMENTS = 200

mupdf_messages.silence()


def embedded_invoices(path: Path) -> list[EInvoice]:
    """Read the e-invoices among a PDF's attachments, known by their content. A damaged one is skipped."""
    invoices = []
    with pymupdf.open(path, filetype="pdf") as document:
        for number in islice(embedded.files_in(document), MAX_ATTACHMENTS):
            with suppress(NotAnEInvoice, mupdf.FzErrorFormat, mupdf.FzErrorLibrary, mupdf.FzErrorSyntax):
                if data := _xml(document, number):
                    invoices.append(reader.read_xml(data))
    pymupdf.TOOLS.reset_mupdf_warnings()
    return invoices


def _xml(document: pymupdf.Document, number: int) -> bytes | None:
    """Return an attachment's bytes if it is XML. It is measured first, since a stream can inflate to gigabytes."""
    if media.media_type(next(embedded.chunks_of(document, number, media.HEAD_BYTES), b"")) != media.XML:
        return None
    for length in accumulate(map(len, embedded.chunks_of(document, number))):
        reader.check_size(length)
    return b"".join(embedded.chunks_of(document, number))
