"""Takes from made-up documents some of the help that real ones do not give."""

from collections.abc import Mapping
from random import Random
from typing import Any

from documents.appliances.results import PageReading, Word
from extraction.builtin.document_text import DocumentText
from extraction.builtin.phrases import ADDRESS_CUES
from extraction.parsing import squash
from prompts.fields import Kind

# The generator's labels are mostly ones we know, and real ones are not: a document has one of these shares hidden.
UNKNOWN_LABELS = (0, 0, 0, 0, 0, 0, 0.03, 0.03, 0.05, 0.3)
WITHOUT_ADDRESSES = 0.1
RESPACED = 0.3


def roughened(document: DocumentText, fields: Mapping[str, Any], random: Random) -> DocumentText:
    pages = list(document.pages)
    if random.random() < WITHOUT_ADDRESSES and not any(
        spec.kind is Kind.ADDRESS for spec in document.schema.fields.values()
    ):
        pages = _without_addresses(document, fields, random)
    if random.random() < RESPACED:
        pages = _respaced(pages, random.uniform(0.6, 0.95))
    if pages != document.pages:
        document = DocumentText(document.schema, pages, document.conventions)
    unknown = random.choice(UNKNOWN_LABELS)
    for cell in document.cells:
        cell.hits = [hit for hit in cell.hits if random.random() >= unknown]
    return document


def _without_addresses(document: DocumentText, fields: Mapping[str, Any], random: Random) -> list[PageReading]:
    values = [squash(value) for value in fields.values() if isinstance(value, str) and len(value) > 3]
    postal = (cell for cell in document.cells if cell.traits & (ADDRESS_CUES | {"house"}) and not cell.hits)
    spare = (cell for cell in postal if cell.row < 25 and not any(value in squash(cell.text) for value in values))
    dropped = {word for cell in spare if random.random() < 0.9 for word in cell.words}
    return [page.model_copy(update={"words": [w for w in page.words if w not in dropped]}) for page in document.pages]


def _respaced(pages: list[PageReading], scale: float) -> list[PageReading]:
    """Lower boxes, which is wider leading."""

    def lowered(word: Word) -> Word:
        left, top, right, bottom = word.box
        return word._replace(box=(left, bottom - scale * (bottom - top), right, bottom))

    return [page.model_copy(update={"words": list(map(lowered, page.words))}) for page in pages]
