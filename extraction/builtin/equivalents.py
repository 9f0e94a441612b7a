"""Finds the currencies in which a document only restates its amounts, as in a euro equivalent under the totals."""

import re
import tomllib
from functools import cache
from pathlib import Path

from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import LABEL, Lexicon
from extraction.memo import once_per_document
from prompts.fields import Kind

RESTATES, ASKS = "restates", "asks"
_RATE = re.compile(r"(?<![\d.,])1(?:[.,]0+)? ?\D{0,4}= ?\D{0,4}\d+[.,]\d")


@once_per_document
def restating_cells(document: DocumentText) -> set[TextCell]:
    """The cells in a second currency that first appears by a word for conversion, and in which nothing is asked for."""
    rows: dict[str, list[int]] = {}
    for cell in document.cells:
        for span in document.find(Kind.CURRENCY, cell):
            rows.setdefault(span.values[0], []).append(cell.row)
    cells: set[TextCell] = set()
    first_row = min((places[0] for places in rows.values()), default=0)
    for code, places in rows.items():
        is_introduced = places[0] > first_row and any(
            _says(document, row, RESTATES) for row in (places[0], places[0] - 1)
        )
        if is_introduced and not any(_says(document, row, ASKS) for row in set(places)):
            cells.update(cell for row in set(places) for cell in _in_currency(document, row, code))
    return cells


def _in_currency(document: DocumentText, row: int, code: str) -> list[TextCell]:
    """The whole row, unless it has amounts in the document's own currency too."""
    named = {cell: {span.values[0] for span in document.find(Kind.CURRENCY, cell)} for cell in document.rows[row]}
    is_mixed = any(codes and code not in codes for codes in named.values())
    has_several_amounts = sum("cents" in cell.traits for cell in named) > 1
    return [cell for cell, codes in named.items() if codes == {code} or not (is_mixed or has_several_amounts)]


def _says(document: DocumentText, row: int, meaning: str) -> bool:
    if meaning == RESTATES and _RATE.search(" ".join(cell.text for cell in document.rows[row])):
        return True
    return any(meaning in hit.levels for cell in document.rows[row] for hit in _lexicon().find(cell.tokens))


@cache
def _lexicon() -> Lexicon:
    lexicon = Lexicon()
    for meaning, phrases in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        lexicon.add(phrases, meaning, LABEL)
    return lexicon
