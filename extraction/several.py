"""Notices that a file holds more than one invoice or receipt, by reading its pages one at a time."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

from django.utils.translation import gettext_noop

from documents.appliances.results import PageReading
from extraction import schemas
from extraction.findings import Extraction
from prompts.fields import Kind

SEVERAL = gettext_noop("the file seems to hold several documents")
MOST_PAGES_TRIED = 12
SURE_OF_PAGE = 0.8
SURE_OF_VALUE = 0.9  # On a page that merely continues, the extractor guesses.
DISTINCT_NUMBER = 5  # Characters. A shorter number turns up on any page by chance.

ReadAlone = Callable[[PageReading, str | None], Extraction]  # With the schema to use, or None to detect it.

_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")


def holds_several(whole: Extraction, pages: list[PageReading], read_alone: ReadAlone) -> bool:
    """Whether some page is a dated voucher by itself, with another number or total than the whole was given."""
    written = [page for page in pages if page.words]
    if len(written) < 2:
        return False
    if number := next(iter(_values(whole, Kind.IDENTIFIER)), ""):
        others = (page for page in written if not _shows(page, number))
    else:
        others = (page for page in written[not _values(whole, Kind.AMOUNT) :] if _AMOUNT.search(page.markdown))
    return any(_is_another(page, written, whole, read_alone) for page in islice(others, MOST_PAGES_TRIED))


def _is_another(page: PageReading, pages: list[PageReading], whole: Extraction, read_alone: ReadAlone) -> bool:
    alone = read_alone(page, None)
    is_sure = alone.schema_confidence >= SURE_OF_PAGE
    if own := _values(whole, Kind.IDENTIFIER):
        if is_sure and not alone.schema_name:
            return False
        as_whole = alone if alone.schema_name == whole.schema_name else read_alone(page, whole.schema_name)
        numbers = _values(as_whole, Kind.IDENTIFIER)
        if numbers and _squashed(numbers[0]) == _squashed(own[0]):
            return False
        if _values(as_whole, Kind.IDENTIFIER, SURE_OF_VALUE):
            return bool(_values(as_whole, Kind.DATE))
        is_alike = alone.schema_name == whole.schema_name
        if alone.schema_name and (is_sure or not is_alike) and _values(alone, Kind.DATE):
            # The whole may have taken its totals from this very page, so they are compared with the other pages'.
            others = (read_alone(other, whole.schema_name) for other in pages[:MOST_PAGES_TRIED] if other is not page)
            if (ours := _totals([alone])) and (theirs := _totals(others)) and not ours & theirs:
                return True
        if is_alike:
            return False
    elif not is_sure and alone.schema_name != whole.schema_name:
        return False
    amounts = set(_values(alone, Kind.AMOUNT, SURE_OF_VALUE))
    # A card slip stapled to its invoice shows the same total.
    return bool(amounts and _values(alone, Kind.DATE)) and not amounts & set(_values(whole, Kind.AMOUNT))


def _totals(extractions: Iterable[Extraction]) -> set[float]:
    return {float(value) for one in extractions for value in _values(one, Kind.AMOUNT, SURE_OF_VALUE)} - {0}


def _values(extraction: Extraction, kind: Kind, least_probability: float = 0) -> list[str]:
    """In the schema's order. Of identifiers only the first field counts, which is the document's own number."""
    schema = schemas.named(extraction.schema_name)
    names = [name for name, spec in schema.fields.items() if spec.kind == kind and not spec.many] if schema else []
    found = {f.field: f.value for f in extraction.findings if f.signals.get("ranker", 0) >= least_probability}
    return [value for name in (names[:1] if kind == Kind.IDENTIFIER else names) if (value := found.get(name))]


def _shows(page: PageReading, number: str) -> bool:
    wanted = _squashed(number)
    return len(wanted) >= DISTINCT_NUMBER and wanted in _squashed(page.markdown)


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
