"""Finds the value that was written beside, above or below a struck one to replace it."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from documents.appliances import layout
from documents.appliances.layout import Line
from documents.appliances.results import Box, Mark, PageReading, Word
from extraction.acceptance.marks.vocabulary import listed
from extraction.parsing import Conventions, find_all, squash
from prompts.fields import Kind

# Distances are in heights of the struck text.
_REACH_ACROSS = 12
_REACH_DOWN = 2.6
_ALIGNED = 0.3
_SHORTEST_IDENTIFIER = 5
_IBAN_START = re.compile(
    r"\b[A-Z]{2} ?\d\d(?:[ –-]{0,2}[A-Z0-9]){13}"
)  # A pen line is read as dashes, and hides digits.
_MONEY = re.compile(r"\d[.,]\d\d|[$€£¥]")


class Replacement(NamedTuple):
    words: list[Word]
    moves: bool  # It relies on the label of the struck value, and so is read in that one's place.

    @property
    def box(self) -> Box:
        return layout.union(word.box for word in self.words)


class Surroundings:
    """The lines of a page that has struck text."""

    def __init__(self, page: PageReading) -> None:
        self._aspect, self._lines = page.aspect, layout.lines(page.words, page.aspect)

    def replacement(self, struck: Mark) -> Replacement | None:
        """The nearest value of the same kind that is nothing else: it has no label and no column of its own."""
        kind, struck_label = _kind_and_label(struck.text)
        if kind is None:
            return None
        lines = self._lines if kind is Kind.IBAN else self._lines_near(struck.box)
        values = [Replacement(words, not struck_label) for line in lines for words in _values(kind, line)]
        values.sort(key=lambda value: self._distance(struck.box, value.box))
        for value in values:
            if self._is_near(struck.box, value.box) and self._is_free(struck.box, struck_label, value.box):
                return value
        # An account is known by its form, wherever it stands. Of several, none is clearly the replacement.
        accounts = {squash("".join(word.text for word in value.words)) for value in values}
        return values[0]._replace(moves=False) if kind is Kind.IBAN and len(accounts) == 1 else None

    def _lines_near(self, box: Box) -> list[Line]:
        reach = _REACH_DOWN * _height(box)
        return [line for line in self._lines if line.box[1] - reach < _middle(box) < line.box[3] + reach]

    def _gap(self, one: Box, other: Box) -> float:
        return max(0, one[0] - other[2], other[0] - one[2]) * self._aspect / _height(one)

    def _distance(self, struck: Box, value: Box) -> float:
        return self._gap(struck, value) / 4 + _rise(struck, value)

    def _is_near(self, struck: Box, value: Box) -> bool:
        return self._gap(struck, value) < _REACH_ACROSS and _rise(struck, value) < _REACH_DOWN

    def _is_free(self, struck: Box, struck_label: str, value: Box) -> bool:
        label, own_label = self._before(struck), self._before(value)
        said = [squash(word.text) for word in own_label]
        if listed("replacing") & set(said):
            return True
        if _rise(struck, value) < 0.6:
            between = [word for word in own_label if word.box[0] > struck[0]]
            if value[0] < struck[0]:
                between = [word for word in label if word.box[0] > value[2]]
            is_labelled = any(len(squash(word.text)) > 1 and not _is_currency(word.text) for word in between)
            return not is_labelled and not (self._is_in_column(struck) and self._is_in_column(value))
        label_start = label[0].box[0] if label and not struck_label else struck[0] - _height(struck) / self._aspect
        if not own_label or own_label[-1].box[2] < label_start:
            return True
        repeated = struck_label or squash("".join(word.text for word in label))
        return "".join(said) == repeated and any(map(str.isalpha, repeated))

    def _before(self, box: Box) -> list[Word]:
        """The words of the nearest segment to the left, on the same line."""
        level = (word for line in self._lines_near(box) for word in line.words if _rise(box, word.box) < 0.5)
        left = [word for word in level if word.box[2] <= box[0] + 0.002 and not _is_currency(word.text)]
        return layout.segments(left, self._aspect)[-1].words if left else []

    def _is_in_column(self, box: Box) -> bool:
        """Whether a segment of a neighbouring line shares an edge or the middle with the box."""
        near = (segment.box for line in self._lines_near(box) for segment in line.segments)
        shifts = ((other[0] - box[0], other[2] - box[2]) for other in near if _rise(box, other) > 0.8)
        slack = _ALIGNED * _height(box) / self._aspect
        return any(min(abs(left), abs(right), abs(left + right) / 2) < slack for left, right in shifts)


def _height(box: Box) -> float:
    return max(box[3] - box[1], 1e-4)


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _rise(one: Box, other: Box) -> float:
    return abs(_middle(one) - _middle(other)) / _height(one)


def _is_currency(text: str) -> bool:
    return len(text) <= 3 and bool(find_all(Kind.CURRENCY, text, Conventions()))


def _kind_and_label(text: str) -> tuple[Kind | None, str]:
    """The kind of the one value that a text holds, and the letters before it."""
    if account := _IBAN_START.search(text):
        return Kind.IBAN, squash(text[: account.start()])
    for kind in (Kind.DATE, Kind.VAT_ID, Kind.AMOUNT, Kind.IDENTIFIER):
        spans = find_all(kind, text, Conventions())
        if len(spans) != 1 or not _is_plausible(kind, text, spans[0].end - spans[0].start):
            continue
        before, after = text[: spans[0].start], text[spans[0].end :]
        if not any(map(str.isdecimal, before + after)):
            return kind, "".join(squash(word) for word in before.split() if not _is_currency(word))
    return None, ""


def _is_plausible(kind: Kind, text: str, length: int) -> bool:
    """Say whether a value can be the replacement of a struck one.

    A bare small number may be anything.
    """
    if kind is Kind.AMOUNT:
        return bool(_MONEY.search(text))
    return kind is not Kind.IDENTIFIER or length >= _SHORTEST_IDENTIFIER


def _values(kind: Kind, line: Line) -> Iterator[list[Word]]:
    """The words of each value of that kind, with a currency that stands beside it."""
    for segment in line.segments:
        starts = list(accumulate((len(word.text) + 1 for word in segment.words[:-1]), initial=0))
        for span in find_all(kind, segment.text, Conventions()):
            inside = [i for i, word in enumerate(segment.words) if span.start - len(word.text) < starts[i] < span.end]
            if not inside or _kind_and_label(" ".join(segment.words[i].text for i in inside))[0] is not kind:
                continue
            around = range(max(0, inside[0] - 1), min(len(starts), inside[-1] + 2))
            yield [segment.words[i] for i in around if i in inside or _is_currency(segment.words[i].text)]
