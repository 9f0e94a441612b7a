"""From a place on the page to a value, and from a typed value to its place."""

from collections.abc import Iterator, Mapping

from rapidfuzz.distance import Indel

from documents.appliances.layout import lines, union
from documents.appliances.results import Box, PageReading
from extraction import evidence
from extraction.findings import Reading
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import Conventions, find_all, parse, squash
from prompts.fields import Kind

MISREAD = 0.6  # A typed value this like the one it replaces is taken to be printed in the same place.
_SPELLED_OTHERWISE = (Kind.AMOUNT, Kind.NUMBER, Kind.DATE, Kind.DURATION, Kind.CURRENCY, Kind.IBAN, Kind.VAT_ID)


def in_box(kind: Kind, page: PageReading, number: int, box: Box, conventions: Conventions) -> list[Reading]:
    """What the words in a dragged box can mean."""
    inside = [word for word in page.words if _holds(box, *_middle(word.box))]
    quote = " ".join(line.text for line in lines(inside, page.aspect))
    values = parse(kind, quote, conventions)
    return [Reading(value=value, quote=quote, page=number, box=union(word.box for word in inside)) for value in values]


def at_point(kind: Kind, page: PageReading, number: int, x: float, y: float, conventions: Conventions) -> list[Reading]:
    """What a clicked word is part of: a whole date or IBAN, or for a name the words up to the next wide gap."""
    word = next((word for word in page.words if _holds(word.box, x, y)), None)
    if not word:
        return []
    segment = next(s for line in lines(page.words, page.aspect) for s in line.segments if word in s.words)
    text = evidence.PageText(number, page.model_copy(update={"words": segment.words}))
    index = segment.words.index(word)
    clicked = text.span_of_words(range(index, index + 1))
    touched = [s for s in find_all(kind, text.text, conventions) if s.start < clicked.end and clicked.start < s.end]
    if touched:
        nearest = min(touched, key=lambda span: abs(_middle(text.span(span.start, span.end).box)[0] - x))
        return [_reading(value, text.span(nearest.start, nearest.end)) for value in nearest.values]
    span = text.span_of_words(range(len(segment.words))) if kind in LOOSE_KINDS else clicked
    return [_reading(value, span) for value in parse(kind, span.text, conventions)]


def locate(kind: Kind, value: str, pages: Mapping[int, PageReading], was: Reading) -> Reading:
    """Where a typed value is printed, nearest to the value it replaces. It has no box if that cannot be told."""
    places = [span for number, page in pages.items() for span in _places(kind, value, evidence.PageText(number, page))]
    if places:
        return _reading(value, min(places, key=lambda span: _distance(span, was)))
    alike = was.value is None or Indel.normalized_similarity(squash(value), squash(was.value)) >= MISREAD
    return Reading(value=value, page=was.page, box=was.box) if alike else Reading(value=value)


def _places(kind: Kind, value: str, text: evidence.PageText) -> Iterator[evidence.Span]:
    if kind in _SPELLED_OTHERWISE:
        for span in find_all(kind, text.text, Conventions()):
            if any(same_value(kind, value, meaning) for meaning in span.values):
                yield text.span(span.start, span.end)
    elif kind is not Kind.CHOICE:
        yield from text.find(value)


def _distance(span: evidence.Span, was: Reading) -> tuple[bool, float]:
    if not was.box:
        return False, 0
    return span.page != was.page, sum(abs(a - b) for a, b in zip(span.box, was.box, strict=True))


def _reading(value: str, span: evidence.Span) -> Reading:
    return Reading(value=value, quote=span.text, page=span.page, box=span.box)


def _middle(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _holds(box: Box, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
