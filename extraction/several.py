"""Notices that a file holds more than one invoice or receipt, by reading its pages one at a time."""

import re
from collections.abc import Callable
from itertools import islice

from django.utils.translation import gettext_noop

from documents.appliances.results import PageReading
from extraction import schemas
from extraction.findings import Extraction
from prompts.fields import Kind

SEVERAL = gettext_noop("the file seems to hold several documents")
MOST_PAGES_TRIED = 12
SURE_OF_PAGE = 0.8
DISTINCT_NUMBER = 5  # Characters. A shorter number turns up on any page by chance.

_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")


def holds_several(whole: Extraction, pages: list[PageReading], read_alone: Callable[[PageReading], Extraction]) -> bool:
    """Whether some page is a dated voucher by itself, with another number or total than the whole was given."""
    if sum(bool(page.words) for page in pages) < 2:
        return False
    number = next(iter(_values(whole, Kind.IDENTIFIER)), "")
    others = (page for page in pages[not number :] if _AMOUNT.search(page.markdown) and not _shows(page, number))
    return any(_is_another(read_alone(page), whole) for page in islice(others, MOST_PAGES_TRIED))


def _is_another(alone: Extraction, whole: Extraction) -> bool:
    amounts, numbers = _values(alone, Kind.AMOUNT), _values(alone, Kind.IDENTIFIER)
    if alone.schema_confidence < SURE_OF_PAGE or not _values(alone, Kind.DATE):
        return False
    if numbers and (own := _values(whole, Kind.IDENTIFIER)):
        return _squashed(numbers[0]) != _squashed(own[0])
    # A card slip stapled to its invoice shows the same total.
    return bool(amounts) and not set(amounts) & set(_values(whole, Kind.AMOUNT))


def _values(extraction: Extraction, kind: Kind) -> list[str]:
    """In the schema's order. Of identifiers only the first field counts, which is the document's own number."""
    schema = schemas.named(extraction.schema_name)
    names = [name for name, spec in schema.fields.items() if spec.kind == kind and not spec.many] if schema else []
    found = {finding.field: finding.value for finding in extraction.findings}
    return [value for name in (names[:1] if kind == Kind.IDENTIFIER else names) if (value := found.get(name))]


def _shows(page: PageReading, number: str) -> bool:
    wanted = _squashed(number)
    return len(wanted) >= DISTINCT_NUMBER and wanted in _squashed(page.markdown)


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
