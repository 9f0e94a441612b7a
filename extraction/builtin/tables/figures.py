"""A document as a list of lines, each with the numbers that could be cells of a table."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import median

from documents.appliances.layout import Line, Segment, line_of, union
from documents.appliances.results import Box, PageReading, Word
from extraction.builtin.lexicon import tokens_of
from extraction.findings import Finding, Reading
from extraction.memo import once_per_document
from extraction.parsing import Conventions, find_all
from extraction.parsing.signs import lines_with_signs
from prompts.fields import Kind

MOST_FIGURES = 14  # On one line, counted from the right. Choosing among them takes cubic time.
CENT, HALF_CENT = 0.0151, 0.005  # Sums may be a cent off through rounding; two prints of one amount may not.
BENT = 0.7  # In text heights, between the two halves of one line of a scan.
OVERLEAF = 99  # The distance between lines of different pages, in text heights.
LONGEST_COUNT = 8  # Digits. A longer whole number is a code.
LONGEST_WORD = 40  # Characters.
GLUED_LENGTHS = range(8, 31)
_YEAR = re.compile(r"[^\W\d]\S{0,8} (?:\S{1,5} )?20\d\d\b")
_DIGIT = re.compile(r"\d")
CURRENCY = re.compile(r"[$€£¥₹]|\b(?:EUR|EURO|USD|GBP|CHF|CAD|AUD|INR|RM|Rs)\b")
_BEFORE = re.compile(r"[-+(@x×*|=:]{0,2}(?:[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}|RM|Rs\.?)?[-(]?")
_AFTER = re.compile(r"[^\d/-]{0,8}|/[^\d]{1,12}")
_WORDY = re.compile(r"[^\W\d_]{4}|[a-z]{3}")
_MISREAD_O = re.compile(r"(?<=[^\W\d])0(?=[^\W\d])")
_THOUSANDS_OR_MILLS = re.compile(r"-?\d{1,3}[.,]\d{3}")
_GLUED = re.compile(r"[\d,.]+?[.,]\d\d(?=[\d,.]+[.,]\d\d$)")


@dataclass(frozen=True, eq=False)
class Figure:
    readings: tuple[str, ...]  # By the document's conventions first. A second one needs arithmetic to bear it out.
    quote: str
    page: int
    box: Box
    words: frozenset[int]  # The ids of its words.
    has_cents: bool
    is_money: bool
    is_percent: bool
    in_prose: bool  # It follows a word with no wide gap between them.
    is_fragment: bool = False  # Part of what looks like one number with spaces between its thousands.
    is_ordinal: bool = False  # It opens its line, and counts on from the line before or up to the next.

    @cached_property
    def value(self) -> float:
        return float(self.readings[0])

    @property
    def decimals(self) -> int:
        return len(self.readings[0].partition(".")[2])

    def swapped(self) -> "Figure":
        return replace(self, readings=self.readings[::-1])

    def finding(self, field: str, row: int, column: str, signals: dict[str, float]) -> Finding:
        reading = Reading(value=self.readings[0], quote=self.quote, page=self.page, box=self.box)
        return Finding(field=field, row=row, column=column, signals=signals, **dict(reading))


@dataclass(eq=False)
class TextLine:
    index: int  # In the whole document.
    page: int
    segments: list[Segment]
    box: Box
    figures: list[Figure]

    @cached_property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    @cached_property
    def height(self) -> float:
        return sorted(word.box[3] - word.box[1] for word in self.words)[len(self.words) // 2]

    @cached_property
    def middle(self) -> float:
        return sorted(word.box[3] + word.box[1] for word in self.words)[len(self.words) // 2] / 2

    @cached_property
    def has_amount(self) -> bool:
        return any((figure.has_cents or figure.is_money) and not figure.is_percent for figure in self.figures)

    @cached_property
    def tokens(self) -> list[tuple[int, int, str]]:
        return word_tokens(self.words)

    @cached_property
    def names_something(self) -> bool:
        return any(
            len(text) > 2 and text.isalpha() and not CURRENCY.fullmatch(text.upper()) for *_, text in self.tokens
        )

    @property
    def carries_on(self) -> bool:
        """Whether it begins in the middle of a sentence."""
        return self.words[0].text[:1].islower()

    def steps_from(self, above: "TextLine") -> float:
        """The distance between two lines, in text heights."""
        return (
            (self.middle - above.middle) / max(self.height, above.height, 1e-4) if self.page == above.page else OVERLEAF
        )


def word_tokens(words: Sequence[Word]) -> list[tuple[int, int, str]]:
    """Tokens for a lexicon, placed by the index of their word."""
    return [(index, index + 1, token) for index, word in enumerate(words) for token in _tokens(word.text)]


def _tokens(word: str) -> list[str]:
    if word.isascii() and word.isalpha():
        return [word.lower()]
    return [token for _, _, token in tokens_of(_MISREAD_O.sub("o", word))]


def overlap(first: Box, second: Box) -> float:
    """The width that two boxes share; negative for the gap between them."""
    (left, _, right, _), (start, _, end, _) = first, second
    return (right if right < end else end) - (left if left > start else start)


@once_per_document
def text_lines(pages: Sequence[PageReading], conventions: Conventions) -> list[TextLine]:
    found: list[TextLine] = []
    for number, page in enumerate(pages, 1):
        words = [part for word in page.words for part in _unglued(word)] if page.source == "ocr" else page.words
        lines = lines_with_signs(words, page.aspect)
        for line in _straightened(lines) if page.source == "ocr" else lines:
            figures = [figure for segment in line.segments for figure in _figures(segment.words, number, conventions)]
            found.append(TextLine(len(found), number, line.segments, line.box, figures[-MOST_FIGURES:]))
    _mark_ordinals([line for line in found if len(line.figures) > 1 and id(line.words[0]) in line.figures[0].words])
    return found


def _straightened(lines: list[Line]) -> list[Line]:
    """Join lines that are nearly level and stand side by side, as the cells of one row do on a crooked scan."""
    joined = lines[:1]
    for line in lines[1:]:
        above = joined[-1]
        heights = [median(word.box[3] - word.box[1] for word in one.words) for one in (above, line)]
        upper, lower = (median(word.box[3] + word.box[1] for word in one.words) / 2 for one in (above, line))
        is_level = lower - upper < BENT * max(heights) < 2 * BENT * min(heights)
        if is_level and all(overlap(one.box, other.box) < 0 for one in above.segments for other in line.segments):
            joined[-1] = line_of(sorted(above.segments + line.segments, key=lambda segment: segment.box[0]))
        else:
            joined.append(line)
    return joined


def _mark_ordinals(numbered: list[TextLine]) -> None:
    for pair in pairwise(numbered):
        first, second = (line.figures[0] for line in pair)
        if second.value - first.value == 1 and not first.has_cents:
            for line in pair:
                line.figures[0] = replace(line.figures[0], is_ordinal=True)


def _unglued(word: Word) -> list[Word]:
    """Split two amounts that OCR ran together, as it does in narrow columns."""
    match = _GLUED.match(word.text) if len(word.text) in GLUED_LENGTHS else None
    if not match or re.fullmatch(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}[.,]\d\d|\d\d\.\d\d\.\d+", word.text):
        return [word]
    left, top, right, bottom = word.box
    cut = left + (right - left) * match.end() / len(word.text)
    head, tail = (left, top, cut, bottom), (cut, top, right, bottom)
    return [Word(match[0], head, word.confidence), Word(word.text[match.end() :], tail, word.confidence)]


def _figures(words: list[Word], page: int, conventions: Conventions, is_fragment: bool = False) -> Iterator[Figure]:
    text = " ".join([word.text for word in words])
    if not _DIGIT.search(text):
        return
    ends = list(accumulate([len(word.text) + 1 for word in words]))
    dates = find_all(Kind.DATE, text, conventions) if _YEAR.search(text) else []
    dated = {position for date in dates for position in range(date.start, date.end)}
    for start, end, values in find_all(Kind.NUMBER, text, conventions):
        first, last = bisect_right(ends, start), bisect_right(ends, end - 1)
        before, after = (
            text[max(0, start - LONGEST_WORD) : start].rpartition(" ")[2],
            text[end : end + LONGEST_WORD].partition(" ")[0],
        )
        quote, own = text[start:end], words[first : last + 1]
        has_cents = "." in values[0]
        glued = not _BEFORE.fullmatch(before)
        if not _AFTER.fullmatch(after) or (
            not has_cents and (glued or len(values[0]) > LONGEST_COUNT or start in dated)
        ):
            continue
        if _THOUSANDS_OR_MILLS.fullmatch(quote):
            values = list(dict.fromkeys(values + find_all(Kind.NUMBER, quote, Conventions())[0].values))
        if first == 0 and own[0].text == f"({quote})":  # Opening a cell, brackets negate a whole number too.
            quote, values = own[0].text, [f"-{value.lstrip('-')}" for value in values]
        previous = words[first - 1].text if first else ""
        yield Figure(
            readings=tuple(values),
            quote=quote,
            page=page,
            box=union(word.box for word in own),
            words=frozenset(map(id, own)),
            has_cents=has_cents,
            is_money=bool(CURRENCY.search(text[max(0, start - 4) : end + 5])),
            is_percent=text[end : end + 2].lstrip().startswith("%"),
            in_prose=glued or bool(_WORDY.search(previous) and not CURRENCY.search(previous)),
            is_fragment=is_fragment,
        )
        if len(own) > 1 and own[0].text.isdigit() and not is_fragment:
            for part in (own[:1], own[1:]):
                yield from _figures(part, page, conventions, is_fragment=True)
