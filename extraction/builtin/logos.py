"""Keeps the words of a logo out of a born-digital page's text, unless nothing else names the document's issuer.

A logo shows a brand, and OCR often garbles it. The text beside it has the issuer's full name, spelt exactly.
"""

from collections.abc import Callable, Sequence

from documents.appliances import layout
from documents.appliances.results import Box, PageReading
from extraction.findings import Finding

NAMED = 0.5  # From this probability, a name in the text is taken without a look at the logo.


def without_logos(pages: Sequence[PageReading]) -> Sequence[PageReading]:
    return [_without_logos(page) for page in pages] if any(map(_logos, pages)) else pages


def with_issuer_from_logo(
    issuer: str | None,
    findings: list[Finding],
    pages: Sequence[PageReading],
    read: Callable[[Sequence[PageReading]], list[Finding]],
) -> list[Finding]:
    """Return the findings, with the field `issuer` taken from a logo if the text does not tell it."""
    first = next((finding for finding in findings if finding.field == issuer), None)
    if not first or _probability(first) >= NAMED or not (pages and _logos(pages[0])):
        return findings
    shown = pages[0].model_copy(update={"marks": [mark for mark in pages[0].marks if mark.kind != "logo"]})
    second = next(finding for finding in read([shown, *pages[1:]]) if finding.field == issuer)
    is_in_logo = second.page == 1 and second.box and any(layout.overlap(second.box, box) for box in _logos(pages[0]))
    if not is_in_logo or _probability(second) <= _probability(first):
        return findings
    return [second if finding is first else finding for finding in findings]


def _probability(finding: Finding) -> float:
    return finding.signals.get("ranker", finding.signals.get("probability", 1)) if finding.value else 0


def _logos(page: PageReading) -> list[Box]:
    return [mark.box for mark in page.marks if mark.kind == "logo"]


def _without_logos(page: PageReading) -> PageReading:
    if not (logos := _logos(page)):
        return page
    words = [w for w in page.words if w.confidence is None or not any(layout.overlap(w.box, box) for box in logos)]
    return page.model_copy(update={"words": words})
