"""Finds a model's quote on the page, and reads the value from the page's text. The model's must agree with it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from documents.appliances.layout import union
from documents.appliances.results import PageReading
from extraction import doubts
from extraction.evidence import Evidence, PageText, Span, search_key
from extraction.findings import Reading
from extraction.labels import same_value
from extraction.llm.form import FREE_TEXT, Answer, is_well_formed, longest
from extraction.parsing import conventions_of, find_all, parse, squash
from prompts.catalog import FieldSpec
from prompts.fields import NUMERIC, Kind

WRAP_REACH = 400  # Characters of other columns that may lie between two lines of one cell.
NEIGHBOURS = 3  # Words on each side of a quote that can change its meaning, such as a sign or a group of digits.
AMBIGUITIES = {Kind.DATE: doubts.AMBIGUOUS_DATE} | dict.fromkeys(NUMERIC, doubts.AMBIGUOUS_NUMBER)

_CODE_GOES_ON = re.compile(r"(?<=\d)\w|(?<=\w)[-/_]\w|(?<=\w[-/_])\w|(?<=[A-Z])[A-Z0-9]")


class Sighting(NamedTuple):
    """An answer as read at one place on a page: its value there, and any doubt."""

    span: Span | None
    value: str | None
    doubt: str = ""
    others: tuple[str, ...] = ()

    def reading(self, value: str | None) -> Reading:
        if not self.span:
            return Reading(value=value)
        return Reading(value=value, quote=self.span.text, page=self.span.page, box=self.span.box)


class Grounder:
    """Checks a model's answers against the pages."""

    def __init__(self, pages: list[PageReading]) -> None:
        self._evidence = Evidence(pages)
        self._conventions = conventions_of(pages)

    def sightings(self, spec: FieldSpec, answer: Answer, pages: range) -> list[Sighting]:
        """Find the places that confirm an answer, in reading order.

        Failing that, return those that show its quote, and failing that, one sighting without a place.
        """
        if not answer.value:
            return [Sighting(None, None, doubts.UNSURE_ABSENT if answer.quote else "")]
        spans = self._evidence.find(answer.quote or "", pages)
        if not spans and spec.kind in FREE_TEXT:
            spans = [span for number in pages for span in _wrapped(self._evidence.page(number), answer.quote or "")]
        seen = [self._read(spec, answer.value, span) for span in spans]
        if len(answer.value) >= longest(spec):
            seen = [sighting._replace(doubt=sighting.doubt or doubts.UNSURE) for sighting in seen]
        confirming = [sighting for sighting in seen if sighting.doubt not in (doubts.NOT_THE_QUOTE, doubts.UNPARSABLE)]
        return confirming or seen or [unplaced(spec, answer)]

    def _read(self, spec: FieldSpec, claim: str, span: Span) -> Sighting:
        page = self._evidence.page(span.page)
        if spec.kind is Kind.CHOICE:
            return Sighting(span, claim) if claim in spec.choices else Sighting(span, None, doubts.UNPARSABLE)
        if spec.kind in (*FREE_TEXT, Kind.IDENTIFIER):
            return self._read_text(spec.kind, claim, span, page)
        readings = list(self._values_at(spec.kind, span, page)) or self._unshaped(spec.kind, span)
        claims = [claim] if spec.kind in (*NUMERIC, Kind.DATE) else parse(spec.kind, claim, self._conventions)
        for place, values in readings:
            if agreed := [value for value in values if any(same_value(spec.kind, value, c) for c in claims)]:
                others = tuple(value for value in values if value != agreed[0])
                return Sighting(
                    place, agreed[0], AMBIGUITIES.get(spec.kind, doubts.AMBIGUOUS) if others else "", others
                )
        claimed = (claim,) if is_well_formed(spec, claim) else ()
        if readings:
            return Sighting(readings[0][0], readings[0][1][0], doubts.NOT_THE_QUOTE, claimed)
        return Sighting(span, claimed[0] if claimed else None, doubts.UNPARSABLE)

    def _read_text(self, kind: Kind, claim: str, span: Span, page: PageText) -> Sighting:
        inner = next(page.find(claim, span.start, span.end), None)
        place = inner or span
        value = next(iter(parse(kind, place.text, self._conventions)), None)
        is_fragment = kind is Kind.IDENTIFIER and any(
            _CODE_GOES_ON.match(page.text, edge) for edge in (place.start, place.end)
        )
        if value and squash(value) == squash(claim) and not is_fragment:
            return Sighting(place, value)
        return Sighting(place, value, doubts.NOT_THE_QUOTE, (claim,))

    def _values_at(self, kind: Kind, span: Span, page: PageText) -> Iterator[tuple[Span, list[str]]]:
        """Parse a quote together with the words beside it, since it can leave out a minus or half of a date."""
        first, last = span.words[0], span.words[-1]
        while first > span.words[0] - NEIGHBOURS and page.are_neighbours(first - 1):
            first -= 1
        while last < span.words[-1] + NEIGHBOURS and page.are_neighbours(last):
            last += 1
        text = page.words[first].text
        for before, index in pairwise(range(first, last + 1)):
            apart = kind in NUMERIC and not page.are_neighbours(before)  # Two columns are never one number.
            text += ("\t" if apart else " ") + page.words[index].text
        offset = page.starts[first]
        for start, end, values in find_all(kind, text, self._conventions):
            if values and offset + start < span.end and span.start < offset + end:
                yield page.span(offset + start, offset + end), values

    def _unshaped(self, kind: Kind, span: Span) -> list[tuple[Span, list[str]]]:
        """Parse the whole quote as a tax or account number, which may have a form that no finder knows."""
        values = parse(kind, span.text, self._conventions) if kind in (Kind.VAT_ID, Kind.IBAN) else []
        return [(span, values)] if values else []


def unplaced(spec: FieldSpec, answer: Answer) -> Sighting:
    value = answer.value if answer.value and is_well_formed(spec, answer.value) else None
    return Sighting(None, value, doubts.NOT_LOCATED)


def _wrapped(page: PageText, quote: str) -> Iterator[Span]:
    """Find a quote whose lines stand under each other, with other columns' words between them in reading order."""
    tokens = [
        bare for token in quote.split() if search_key(bare := token.strip(",;"))
    ]  # Models add commas at line ends.
    for first in page.find(tokens[0]) if len(tokens) > 1 else ():
        pieces = [first]
        for token in tokens[1:]:
            later = page.find(token, pieces[-1].end, pieces[-1].end + WRAP_REACH)
            if not (piece := next((piece for piece in later if _carries_on(pieces, piece)), None)):
                break
            pieces.append(piece)
        else:
            text = " ".join(page.words[index].text for index in sorted({i for piece in pieces for i in piece.words}))
            words = range(first.words.start, pieces[-1].words.stop)
            yield Span(page.number, first.start, pieces[-1].end, text, words, union(piece.box for piece in pieces))


def _carries_on(pieces: list[Span], piece: Span) -> bool:
    if piece.words.start <= pieces[-1].words.stop:
        return True
    left, _, right, bottom = union(earlier.box for earlier in pieces)
    height = piece.box[3] - piece.box[1]
    return -height / 2 < piece.box[1] - bottom < 1.5 * height and piece.box[0] < right and left < piece.box[2]
