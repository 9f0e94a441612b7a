"""The files inside a PDF: attachments, the members of a portfolio, and an XFA form that stands in for its pages."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from documents.appliances import reasons
from documents.appliances.protocol import Failure

CHUNK_BYTES = 2**20
MOST_WORDS_OF_A_PLACEHOLDER = 150

_NAMES_A_VIEWER = re.compile(r"adobe|acrobat|please wait|portfolio|porte-documents|pdf[ -]?(viewer|pa[ck]\w+)", re.I)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


def has_files(document: pymupdf.Document) -> bool:
    return any(_streams(document))


def files_in(document: pymupdf.Document) -> dict[int, str]:
    """Return the name of each attached file, by the number of its stream."""
    return dict(_streams(document))


def chunks_of(document: pymupdf.Document, number: int, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """Yield an attached file bit by bit, since a small stream can inflate to gigabytes."""
    stream, chunk = mupdf.pdf_open_stream_number(mupdf.pdf_specifics(document.this), number), bytearray(size)
    while length := mupdf.fz_read(stream, mupdf.python_mutable_buffer_data(chunk), size):
        yield bytes(chunk[:length])


def save_without(document: pymupdf.Document, numbers: Collection[int], target: Path) -> None:
    """Write the PDF with these attachments emptied. The same PDF always gives the same bytes."""
    for number in numbers:
        document.update_stream(number, b"")
    document.save(target, garbage=1, no_new_id=True)


def is_portfolio(document: pymupdf.Document) -> bool:
    return bool(document.xref_get_key(document.pdf_catalog(), "Collection")[0] != "null")


def is_placeholder(document: pymupdf.Document) -> bool:
    """Return whether its only page is empty, or just asks for another viewer."""
    if document.page_count != 1:
        return document.page_count == 0
    page = document[0]
    if not (text := page.get_text().strip()):
        return not page.get_bboxlog()
    is_short = len(text.split()) <= MOST_WORDS_OF_A_PLACEHOLDER
    return is_short and bool(_NAMES_A_VIEWER.search(text)) and not _AMOUNT.search(text)


def refuse_dynamic_form(document: pymupdf.Document) -> None:
    """Raise for a form that only its maker's viewer lays out. A static XFA form has true pages, and is read."""
    catalog = document.pdf_catalog()
    if document.xref_get_key(catalog, "AcroForm/XFA")[0] == "null":
        return
    if document.xref_get_key(catalog, "NeedsRendering")[1] == "true" or is_placeholder(document):
        raise Failure("input", reasons.DYNAMIC_FORM)


def _streams(document: pymupdf.Document) -> Iterator[tuple[int, str]]:
    for file in _specifications(document):
        name = file.pdf_dict_gets("UF").pdf_to_text_string() or file.pdf_dict_gets("F").pdf_to_text_string()
        streams = (mupdf.pdf_dict_getp(file, key) for key in ("EF/F", "EF/UF"))
        yield from ((stream.pdf_to_num(), name) for stream in streams if stream.pdf_is_stream())


def _specifications(document: pymupdf.Document) -> Iterator[mupdf.PdfObj]:
    """Yield the PDF's file specifications: its associated files, its name tree and its pages' annotations.

    PDF/A-3 wants an attachment in both of the first two, but some writers fill only one.
    """
    pdf = mupdf.pdf_specifics(document.this)
    associated = mupdf.pdf_dict_getp(mupdf.pdf_trailer(pdf), "Root/AF")
    yield from (associated, *_items(associated))
    named = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    yield from (named.pdf_dict_get_val(index) for index in range(named.pdf_dict_len()))
    for number in range(document.page_count):
        annotations = mupdf.pdf_lookup_page_obj(pdf, number).pdf_dict_gets("Annots")
        yield from (annotation.pdf_dict_gets("FS") for annotation in _items(annotations))


def _items(array: mupdf.PdfObj) -> Iterator[mupdf.PdfObj]:
    return (array.pdf_array_get(index) for index in range(array.pdf_array_len()))
