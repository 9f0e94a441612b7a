"""Notices that a file holds more than one invoice or receipt, by reading its pages one at a time."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from documents.appliances import layout
from documents.appliances.results import PageReading
from extraction import schemas
from extraction.acceptance.reasons import SEVERAL
from extraction.findings import Extraction
from extraction.parsing import conventions_of, find_all
from prompts.fields import Kind

__all__ = ["SEVERAL", "holds_several"]

SUMS_OF_A_VOUCHER = 3  # Net, tax and gross.
PAGES_COMPARED = 12
SURE_OF_PAGE = 0.8
SURE_OF_VALUE = 0.9  # On a page that merely continues, the extractor guesses.

ReadAlone = Callable[[PageReading, str | None], Extraction]  # With the schema to use, or None to detect it.

_SUFFIX = r"( ?[-/]? ?\w?)$"
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")


def holds_several(whole: Extraction, pages: list[PageReading], read_alone: ReadAlone) -> bool:
    """Whether some page is a dated voucher by itself, with another number or total than the whole was given."""
    written = [page for page in pages if page.words]
    if len(written) < 2:
        return False

    @cache
    def read(index: int, schema_name: str | None) -> Extraction:
        return read_alone(written[index], schema_name)

    texts = [" ".join([word.text for word in page.words]) for page in written]
    suspects: Iterable[int] = range(len(written))
    if not _values(whole, Kind.IDENTIFIER):
        first = 0 if _values(whole, Kind.AMOUNT) else 1
        suspects = [index for index in range(first, len(written)) if _AMOUNT.search(texts[index])]
    dated = [index for index in suspects if find_all(Kind.DATE, texts[index], conventions_of(written))]
    if any(_is_another(index, len(written), whole, read) for index in dated):
        return True
    complete = (index for index in dated if _is_complete(read(index, None), whole.schema_name))
    return len({_fingerprint(read(index, None), written[index]) for index in complete}) > 1


def _is_complete(alone: Extraction, schema_name: str | None) -> bool:
    """Whether a page has a title, a number, a date and sums of its own, as a copy has too."""
    has_head = _values(alone, Kind.IDENTIFIER) and _values(alone, Kind.DATE, SURE_OF_VALUE)
    return bool(_is_surely(alone, schema_name) and has_head) and len(_totals([alone])) >= SUMS_OF_A_VOUCHER


def _fingerprint(alone: Extraction, page: PageReading) -> tuple[float, str]:
    """What a copy shares with its original: the total, and the number with any short suffix, as in "0401 a"."""
    number = _values(alone, Kind.IDENTIFIER)[0]
    segments = (segment.text for line in layout.lines(page.words, page.aspect) for segment in line.segments)
    suffixes = (found[1] for text in segments if (found := re.search(re.escape(number) + _SUFFIX, text)))
    return max(map(abs, _totals([alone]))), _squashed(number + next(suffixes, ""))


def _is_another(page: int, page_count: int, whole: Extraction, read: Callable[[int, str | None], Extraction]) -> bool:
    alone = read(page, None)
    is_sure = alone.schema_confidence >= SURE_OF_PAGE
    if own := _values(whole, Kind.IDENTIFIER):
        if is_sure and not alone.schema_name:
            return False
        as_whole = alone if alone.schema_name == whole.schema_name else read(page, whole.schema_name)
        numbers = _values(as_whole, Kind.IDENTIFIER)
        has_own_number = bool(numbers) and _squashed(numbers[0]) == _squashed(own[0])
        if has_own_number and _values(as_whole, Kind.IDENTIFIER, SURE_OF_VALUE):
            return False
        if _values(as_whole, Kind.IDENTIFIER, SURE_OF_VALUE):
            return bool(_values(as_whole, Kind.DATE))
        is_alike = alone.schema_name == whole.schema_name
        if alone.schema_name and (is_sure or not is_alike) and _values(alone, Kind.DATE):
            # The whole may have taken its totals from this very page, so they are compared with the other pages'.
            others: Iterable[int] = (other for other in range(page_count)[:PAGES_COMPARED] if other != page)
            if has_own_number:  # It may only cite that number. Then it takes a second voucher to show it.
                others = (other for other in others if _is_surely(read(other, None), whole.schema_name))
            readings = (read(other, whole.schema_name) for other in others)
            if (ours := _totals([alone])) and (theirs := _totals(readings)) and not ours & theirs:
                return True
        if is_alike or has_own_number:
            return False
    elif not is_sure and alone.schema_name != whole.schema_name:
        return False
    amounts = set(_values(alone, Kind.AMOUNT, SURE_OF_VALUE))
    # A card slip stapled to its invoice shows the same total.
    return bool(amounts and _values(alone, Kind.DATE)) and not amounts & set(_values(whole, Kind.AMOUNT))


def _is_surely(extraction: Extraction, schema_name: str | None) -> bool:
    return extraction.schema_name == schema_name and extraction.schema_confidence >= SURE_OF_PAGE


def _totals(extractions: Iterable[Extraction]) -> set[float]:
    return {float(value) for one in extractions for value in _values(one, Kind.AMOUNT, SURE_OF_VALUE)} - {0}


def _values(extraction: Extraction, kind: Kind, least_probability: float = 0) -> list[str]:
    """Return the values of one kind in the schema's order. Of identifiers only the document's own counts."""
    schema = schemas.named(extraction.schema_name)
    names = [name for name, spec in schema.fields.items() if spec.kind == kind and not spec.many] if schema else []
    found = {f.field: f.value for f in extraction.findings if f.signals.get("ranker", 0) >= least_probability}
    return [value for name in (names[:1] if kind == Kind.IDENTIFIER else names) if (value := found.get(name))]


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
