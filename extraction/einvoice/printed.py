"""What an invoice's pages show: each value, its place, and the label that it stands under."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, islice

from documents.appliances import layout
from documents.appliances.results import Box, PageReading
from extraction.builtin.lexicon import HINT, LABEL, Hit, field_lexicon, tokens_of
from extraction.evidence import PageText
from extraction.findings import Reading
from extraction.parsing import conventions_of, find_all, squash
from prompts.catalog import Schema
from prompts.fields import Kind

FOREIGN = -1  # It stands under the label of something else.
MOST_OCCURRENCES = 50
_FIGURES = re.compile(r"\d[\d.,]*+(?! ?%)")


@dataclass(eq=False)
class PrintedText:
    """Words on one line with no wide gap between them."""

    page: int
    line: int  # Counted through the whole document.
    words: PageText
    box: Box
    labels: list[Hit]
    left: "PrintedText | None"
    above: "PrintedText | None"

    @property
    def text(self) -> str:
        return self.words.text


@dataclass(frozen=True)
class PrintedMatch:
    """A stretch of one cell's text, with the values that it can mean."""

    cell: PrintedText
    start: int
    end: int
    values: list[str] = field(default_factory=list)

    @property
    def quote(self) -> str:
        return self.cell.text[self.start : self.end]

    @property
    def is_percentage(self) -> bool:
        return self.cell.text[self.end :].lstrip().startswith("%")

    def reading(self, value: str | None = None) -> Reading:
        span = self.cell.words.span(self.start, self.end)
        return Reading(value=value or self.values[0], quote=span.text, page=self.cell.page, box=span.box)

    @cached_property
    def label(self) -> dict[str, int]:
        """What the nearest label stands for: before it in its cell, in the cells to its left, or over it."""
        over = self.cell.above
        return self._label_before or (
            over.labels[-1].levels if over and over.labels and not _FIGURES.search(over.text) else {}
        )

    @property
    def is_in_column(self) -> bool:
        """Whether its label is the head of a table with wording in its rows, where "Total" means that of a row."""
        cell, wording = self.cell, False
        for _ in range(8):
            cell = cell.left or cell
            wording |= sum(map(str.isalpha, cell.text)) > 4
        return wording and not self._label_before

    @cached_property
    def _label_before(self) -> dict[str, int]:
        cell, end = self.cell, self.start
        for _ in range(4):
            hit = next((hit for hit in reversed(cell.labels) if hit.end <= end), None)
            if _FIGURES.search(cell.text, hit.end if hit else 0, end):
                break  # That label is another value's.
            if hit or not cell.left:
                return hit.levels if hit else {}
            cell = cell.left
            end = len(cell.text)
        return {}

    def level(self, name: str) -> int:
        """How surely it is labelled as this field."""
        return self.label.get(name, FOREIGN if LABEL in self.label.values() else 0)


class Printed:
    """An invoice's pages as labelled cells, in which values can be looked up."""

    def __init__(self, schema: Schema, pages: list[PageReading]) -> None:
        self.pages = pages
        self.conventions = conventions_of(pages)
        self._lexicon = field_lexicon(schema)
        self._sightings: dict[Kind, list[PrintedMatch]] = {}
        self.lines: list[list[PrintedText]] = []
        for number, page in enumerate(pages, 1):
            previous: list[PrintedText] = []
            for line in layout.lines(page.words, page.aspect):
                self.lines.append(previous := self._cells(number, page, line, previous))
        self.cells = [cell for line in self.lines for cell in line]

    def _cells(
        self, number: int, page: PageReading, line: layout.Line, previous: list[PrintedText]
    ) -> list[PrintedText]:
        cells: list[PrintedText] = []
        for segment in line.segments:
            words = PageText(number, page.model_copy(update={"words": segment.words}))
            labels = self._lexicon.find(tokens_of(words.text))
            left, top, right, bottom = segment.box
            index = bisect_left(previous, left, key=lambda cell: cell.box[2])
            over = (cell for cell in previous[index : index + 1] if cell.box[0] < right)
            above = next((cell for cell in over if top - cell.box[3] < 2 * (bottom - top)), None)
            cells.append(
                PrintedText(number, len(self.lines), words, segment.box, labels, cells[-1] if cells else None, above)
            )
        return cells

    def of_kind(self, kind: Kind) -> list[PrintedMatch]:
        if kind not in self._sightings:
            self._sightings[kind] = [seen for cell in self.cells for seen in self.in_cell(kind, cell)]
        return self._sightings[kind]

    def in_cell(self, kind: Kind, cell: PrintedText) -> list[PrintedMatch]:
        spans = find_all(kind, cell.text, self.conventions)
        return [PrintedMatch(cell, *span) for span in spans]

    def numbers(self, value: str) -> list[PrintedMatch]:
        """Each place that shows this number, with either sign, in reading order."""
        return self._by_size.get(abs(Decimal(value)), [])

    def text(self, value: str) -> list[PrintedMatch]:
        """Each place that shows this text in one cell. Case, spaces and punctuation may differ."""
        needle = squash(value)
        return list(islice(self._find_squashed(needle, value), MOST_OCCURRENCES)) if needle else []

    def wrapped(self, value: str) -> list[PrintedMatch]:
        """The first line of each place where this text runs on to the lines below."""
        needle, found = squash(value), []
        for cell in self.cells:
            head = squash(cell.text)
            if len(head) > 2 and needle.startswith(head) and squash(self._column_text(cell, 3)).startswith(needle):
                found.append(PrintedMatch(cell, 0, len(cell.text), [value]))
        return found

    def under(self, cell: PrintedText, count: int) -> Iterator[PrintedText]:
        """The cells on the next lines that begin in its column."""
        for line in self.lines[cell.line + 1 : cell.line + 1 + count]:
            level = (other for other in line if other.box[0] < cell.box[2] and other.box[2] > cell.box[0])
            yield from islice((other for other in level if other.page == cell.page), 1)

    def labelled(self, name: str, level: int = HINT) -> Iterator[tuple[PrintedText, Hit]]:
        return ((cell, hit) for cell in self.cells for hit in cell.labels if hit.levels.get(name, 0) >= level)

    def _column_text(self, cell: PrintedText, count: int) -> str:
        return " ".join([cell.text, *(other.text for other in self.under(cell, 2 * count))])

    @cached_property
    def _by_size(self) -> dict[Decimal, list[PrintedMatch]]:
        index = defaultdict(list)
        for seen in self.of_kind(Kind.NUMBER):
            for size in {abs(Decimal(value)) for value in seen.values}:
                index[size].append(seen)
        return index

    @cached_property
    def _squashed(self) -> tuple[str, list[int]]:
        texts = [squash(cell.text) + " " for cell in self.cells]
        return "".join(texts), list(accumulate(map(len, texts), initial=0))

    def _find_squashed(self, needle: str, value: str) -> Iterator[PrintedMatch]:
        haystack, starts = self._squashed
        at = haystack.find(needle)
        while at >= 0:
            index = bisect_right(starts, at) - 1
            cell = self.cells[index]
            origins = [offset for offset, character in enumerate(cell.text) for _ in squash(character)]
            if len(origins) == starts[index + 1] - starts[index] - 1:
                start, end = origins[at - starts[index]], origins[at - starts[index] + len(needle) - 1] + 1
                if not (cell.text[start - 1 : start].isalnum() or cell.text[end : end + 1].isalnum()):
                    yield PrintedMatch(cell, start, end, [value])
            at = haystack.find(needle, at + len(needle))
