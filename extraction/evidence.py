"""Finds where a document says something: the words, page and box of a quote or of a span of running text."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Protocol

from documents.appliances.layout import union
from documents.appliances.results import Box, PageReading, Word

_IGNORED = "*_`|#\\"  # Markdown's marks.
_ALIKE = str.maketrans("‐‑‒–—−‘’‚´“”„«»", '------\'\'\'\'"""""')
_MARKUP = re.compile(r"</?(?:br|b|i|u|sup|sub|t[dhr])\s*/?>")
_DIGITS_JOINED = re.compile(r"(?<=\d)[.,'’/:-]?\d|(?<=\d[.,'’/:-])\d")
_GROUP_HEAD = re.compile(r"\D*\d{1,3}")
_GROUP_TAIL = re.compile(r"\d{3}(?!\d)")
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # From Thai on, a letter beside a letter may well belong to another word.


@dataclass(frozen=True)
class Span:
    """A stretch of one page's running text."""

    page: int  # From 1.
    start: int
    end: int
    text: str  # As the page has it, which is what to parse: a quote's spacing may differ.
    words: range  # The indexes of the page's words that it touches.
    box: Box


class PrintedWords(Protocol):
    """A page, or a part of one."""

    words: list[Word]
    aspect: float


class PageText:
    """A page's words, joined by single spaces into its running text."""

    def __init__(self, number: int, reading: PrintedWords) -> None:
        self.number = number
        self.words = reading.words
        self.aspect = reading.aspect
        self.text = " ".join(word.text for word in self.words)
        self.starts = list(accumulate((len(word.text) + 1 for word in self.words), initial=0))

    def span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` is printed. It must hold more than spaces."""
        stretch = self.text[start:end]
        start, end = end - len(stretch.lstrip()), start + len(stretch.rstrip())
        words = range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end))
        box = union(self._share(index, start, end) for index in words)
        return Span(self.number, start, end, self.text[start:end], words, box)

    def span_of_words(self, words: range) -> Span:
        return self.span(self.starts[words.start], self.starts[words.stop] - 1)

    def find(self, quote: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
        """Each occurrence of the quote within `text[start:end]`."""
        needle = search_key(_MARKUP.sub("", quote))
        searchable, origins = self._searchable
        stop = len(searchable) if end is None else bisect_left(origins, end)
        at = searchable.find(needle, bisect_left(origins, start), stop) if needle else -1
        while at >= 0:
            first, last = origins[at], origins[at + len(needle) - 1] + 1
            whole = not self._cuts_through(first) and not self._cuts_through(last)
            if whole:
                yield self.span(first, last)
            at = searchable.find(needle, at + (len(needle) if whole else 1), stop)

    def are_neighbours(self, index: int) -> bool:
        """Whether no more than a space lies between this word and the next, as opposed to a column or a line."""
        if not 0 <= index < len(self.words) - 1:
            return False
        (_, top, right, bottom), (left, next_top, _, next_bottom) = self.words[index].box, self.words[index + 1].box
        height = bottom - top
        return top <= (next_top + next_bottom) / 2 <= bottom and abs(left - right) * self.aspect < 0.6 * height

    @cached_property
    def _searchable(self) -> tuple[str, list[int]]:
        """The text as it is searched, and for each of its characters the offset in the running text."""
        pieces = [_key_of_character(character) for character in self.text]
        return "".join(pieces), [offset for offset, piece in enumerate(pieces) for _ in piece]

    def _cuts_through(self, offset: int) -> bool:
        """Whether a cut before this offset would split a word or a number."""
        if not 0 < offset < len(self.text):
            return False
        pair = self.text[offset - 1 : offset + 1]
        if " " in pair:
            return self._splits_thousands(bisect_right(self.starts, offset - 1) - 1)
        if pair.isalpha():
            return max(pair) < _FIRST_UNSPACED_SCRIPT
        return bool(_DIGITS_JOINED.match(self.text, offset))

    def _splits_thousands(self, index: int) -> bool:
        """Whether this word and the next are groups of one number, as in `1 234,56`."""
        return bool(
            self.are_neighbours(index)
            and _GROUP_HEAD.fullmatch(self.words[index].text)
            and _GROUP_TAIL.match(self.words[index + 1].text)
        )

    def _share(self, index: int, start: int, end: int) -> Box:
        """The part of a word's box that a span covers, taking its characters to be equally wide."""
        word: Word = self.words[index]
        left, top, right, bottom = word.box
        step = (right - left) / max(len(word.text), 1)
        before, after = start - self.starts[index], self.starts[index] + len(word.text) - end
        return left + step * max(before, 0), top, right - step * max(after, 0), bottom


class Evidence:
    """A document's pages, searchable by quote."""

    def __init__(self, readings: list[PageReading]) -> None:
        self.pages = [PageText(number, reading) for number, reading in enumerate(readings, 1)]

    def page(self, number: int) -> PageText:
        return self.pages[number - 1]

    def find(self, quote: str, pages: Iterable[int] | None = None) -> list[Span]:
        """Every occurrence, in reading order. Spacing, case and markdown may differ; digits and punctuation may not."""
        searched = self.pages if pages is None else map(self.page, pages)
        return [span for page in searched for span in page.find(quote)]


def search_key(text: str) -> str:
    """Return the text without spacing, case and markdown. Accents and footnote marks stay."""
    return "".join(map(_key_of_character, text))


@cache
def _key_of_character(character: str) -> str:
    if character.isspace() or character in _IGNORED or unicodedata.category(character) == "Cf":
        return ""
    if unicodedata.category(character) == "No":  # A footnote's ² is not the digit 2.
        return character
    return unicodedata.normalize("NFKD", character.translate(_ALIKE)).casefold().strip()
