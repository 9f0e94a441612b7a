"""Finds a payment reference that its check digits prove: a Swiss QR reference, or an ISO 11649 one."""

import re

from stdnum import iso11649
from stdnum.ch import esr

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import DocumentText

_FORMS = (
    (re.compile(r"(?<![\w ]\d )(?<!\w)\d\d(?: ?\d{5}){5}(?!\w)"), esr),
    (re.compile(r"\bRF\d\d(?: ?[A-Z\d]{4}){0,5}(?: ?[A-Z\d]{1,3})?\b"), iso11649),
)


def structured_reference(document: DocumentText) -> Candidate | None:
    for cell in (cell for cell in document.cells if cell.has_digit):
        for pattern, standard in _FORMS:
            if (match := pattern.search(cell.text)) and standard.is_valid(match[0]):
                return Candidate(match[0].replace(" ", ""), [TextSlice(cell, *match.span())])
    return None
