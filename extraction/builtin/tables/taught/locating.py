"""Finds the cells of a corrected table on its pages. Their boxes are no help: a program sends none, or guessed ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from documents.appliances.layout import union
from documents.appliances.results import Box, Word
from extraction.builtin.tables.figures import Figure, TextLine
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught.reading import TableSource
from extraction.parsing import parse, squash
from prompts.fields import NUMERIC, Kind

SettledRow = Mapping[str, str]  # Its values by column.

_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?) ?[./-] ?(\d\d?)(?!\d)")
SAME_TEXT = 80  # Of 100.
MOST_OF_A_TEXT = 0.6
SHORTEST_INEXACT = 5  # Characters.
LINES_AROUND = (0, 1, -1, 2, -2, 3, -3)  # A row's cells begin this near its key line.
MOST_WRAPPED, MOST_WORDS_IN_A_DATE = 8, 4
MOST_PLACES = 400  # For one row's key.
EARLIER = 1e-5  # Points for each line, so that of two copies the first is taken.


@dataclass(frozen=True)
class Sighting:
    """A place where a cell's value is printed."""

    parts: tuple[tuple[TextLine, tuple[Word, ...]], ...]  # Its words on each line.
    likeness: float = 1
    figure: Figure | None = None
    day_first: bool | None = None  # Set if only one order gives the date.
    lies_ahead: bool = False

    @property
    def line(self) -> TextLine:
        return self.parts[0][0]

    @property
    def words(self) -> list[Word]:
        return [word for _, words in self.parts for word in words]

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)


class Locator:
    def __init__(self, source: TableSource) -> None:
        self.source, self.lines, self.columns = source, source.lines, source.rules.spec.columns
        orders = (replace(source.conventions, day_first=order) for order in (True, False))
        self.date_readers = [DateReader(self.lines, order, ahead) for order in orders for ahead in (False, True)]
        self.lines_by_number: dict[float, list[int]] = defaultdict(list)
        for line in self.lines:
            for value in {abs(float(reading)) for figure in line.figures for reading in figure.readings}:
                self.lines_by_number[value].append(line.index)
        self._found: dict[tuple[str, str, int], list[Sighting]] = {}
        self._dates: dict[int, list[tuple[str, Sighting]]] = {}

    def key_lines(self, rows: Sequence[SettledRow]) -> list[int | None]:
        """For each row the line of its key, such that the rows keep their order and most of their cells are near."""
        chains: list[tuple[int, float, dict[int, int]]] = [(-1, 0, {})]  # By last line: points, and each row's line.
        for number, row in enumerate(rows):
            grown, at = [], 0
            for index in self._places_of_key(row):
                while at + 1 < len(chains) and chains[at + 1][0] < index:
                    at += 1
                points = chains[at][1] + self._points(row, index) - EARLIER * index
                grown.append((index, points, chains[at][2] | {number: index}))
            merged, chains = sorted(chains + grown, key=lambda chain: (chain[0], -chain[1])), []
            for chain in merged:
                if not chains or chain[1] > chains[-1][1]:
                    chains.append(chain)
        return [chains[-1][2].get(number) for number in range(len(rows))]

    def key_of(self, row: SettledRow) -> str:
        """The column whose cell marks the row's key line."""
        ranks = {Kind.AMOUNT: 4, Kind.NUMBER: 3, Kind.IDENTIFIER: 2, Kind.DATE: 1}
        rules = self.source.rules
        names = [name for name in self.columns if name in row]
        numbers = [name for name in reversed(names) if self.columns[name].kind in NUMERIC]
        if rules.key in row:
            return rules.key or ""
        return max(numbers or names, key=lambda name: ranks.get(self.columns[name].kind, -(name == rules.prose)))

    def around(self, column: str, value: str, index: int) -> list[Sighting]:
        near = (index + step for step in LINES_AROUND if 0 <= index + step < len(self.lines))
        return [
            one for at in near if self.lines[at].page == self.lines[index].page for one in self.at(column, value, at)
        ]

    def at(self, column: str, value: str, index: int) -> list[Sighting]:
        """The places that begin on one line."""
        if (column, value, index) not in self._found:
            self._found[column, value, index] = list(self._search(self.columns[column].kind, value, self.lines[index]))
        return self._found[column, value, index]

    def _places_of_key(self, row: SettledRow) -> list[int]:
        key = self.key_of(row)
        if self.columns[key].kind in NUMERIC:
            return self.lines_by_number[abs(float(row[key]))][:MOST_PLACES]
        return [line.index for line in self.lines[:MOST_PLACES] if self.at(key, row[key], line.index)]

    def _points(self, row: SettledRow, index: int) -> float:
        key = self.key_of(row)
        nearness = (
            max(
                (one.likeness / (1 + abs(one.line.index - index)) for one in self.around(name, value, index)), default=0
            )
            * (2 if self.columns[name].kind not in (*NUMERIC, Kind.DATE) else 1)
            for name, value in row.items()
        )
        is_in_prose = all(one.figure and one.figure.in_prose for one in self.at(key, row[key], index))
        return sum(nearness) - is_in_prose / 2

    def _search(self, kind: Kind, value: str, line: TextLine) -> Iterator[Sighting]:
        if kind in NUMERIC:
            for figure in line.figures:
                if any(abs(float(reading)) == abs(float(value)) for reading in figure.readings):
                    words = tuple(word for word in line.words if id(word) in figure.words)
                    yield Sighting(((line, words),), 1 - figure.is_fragment / 10, figure)
        elif kind is Kind.DATE:
            yield from (sighting for date, sighting in self._dates_on(line) if date == value)
        elif kind is Kind.CURRENCY:
            meant = (word for word in line.words if value in parse(kind, word.text, self.source.conventions))
            yield from (Sighting(((line, (word,)),)) for word in meant)
        else:
            yield from self._texts(squash(value) or value, line)

    def _dates_on(self, line: TextLine) -> list[tuple[str, Sighting]]:
        if line.index not in self._dates:
            found = self._dates[line.index] = []
            taken: set[int] = set()
            for words in sorted(_runs(line, MOST_WORDS_IN_A_DATE), key=len):
                text = " ".join(word.text for word in words)
                if taken & set(map(id, words)) and not parse(Kind.DATE, text, self.source.conventions):
                    continue
                dates = [next(iter(reader.read(text)), "") for reader in self.date_readers]
                taken.update(map(id, words) if any(dates) else ())
                for date in set(dates) - {""}:
                    if any(date == known and set(map(id, one.words)) < set(map(id, words)) for known, one in found):
                        continue
                    order = _is_day_first(text, date)
                    found.append((date, Sighting(((line, words),), day_first=order, lies_ahead=date not in dates[::2])))
        return self._dates[line.index]

    def _texts(self, wanted: str, line: TextLine) -> Iterator[Sighting]:
        """A text may go on in the lines below, between the cells of other columns."""
        for likeness, words in _beginnings(wanted, line):
            parts, rest = [(line, words)], wanted[len(_squashed(words)) :]
            left, _, right, _ = union(word.box for word in words)
            for below in self.lines[line.index + 1 : line.index + MOST_WRAPPED] if rest else ():
                under = (one for _, one in _beginnings(rest, below) if one[0].box[0] < right and left < one[-1].box[2])
                if more := next(under, None):
                    parts.append((below, more))
                    rest = rest[len(_squashed(more)) :]
                if not rest or below.index > parts[-1][0].index + 1:
                    break
            if (share := 1 - len(rest) / len(wanted)) >= MOST_OF_A_TEXT:
                yield Sighting(tuple(parts), likeness * share)


def _is_day_first(text: str, date: str) -> bool | None:
    """The order of a date that is printed in figures. None if it does not show."""
    figures, (_, month, day) = _DAY_AND_MONTH.search(text), map(int, date.split("-"))
    orders = {(month, day): False, (day, month): True}
    return orders.get((int(figures[1]), int(figures[2]))) if figures and day != month else None


def _runs(line: TextLine, longest: int) -> Iterator[tuple[Word, ...]]:
    for words in (segment.words for segment in line.segments):
        for start in range(len(words)):
            runs = (tuple(words[start:end]) for end in range(start + 1, min(start + longest, len(words)) + 1))
            yield from (run for run in runs if any(map(str.isdecimal, run[0].text + run[-1].text)))


def _squashed(words: Sequence[Word]) -> str:
    return "".join(squash(word.text) for word in words) or "".join(word.text for word in words)


def _beginnings(wanted: str, line: TextLine) -> list[tuple[float, tuple[Word, ...]]]:
    """The runs of a line's words with which the text begins, best first. No two of them share a word."""
    words, found = line.words, []
    texts = [squash(word.text) for word in words]
    for start, first in enumerate(texts):
        text = ""
        if not first and words[start].text == wanted:
            found.append((1.0, 1.0, start, start + 1))
        for end in range(start, len(words)) if first else ():
            text += texts[end]
            if len(text) > len(wanted) + SHORTEST_INEXACT:
                break
            likeness = fuzz.ratio(
                text, wanted[: len(text)], score_cutoff=SAME_TEXT if len(text) >= SHORTEST_INEXACT else 100
            )
            if likeness:
                found.append((len(text) * (likeness / 100) ** 3, likeness / 100, start, end + 1))
    chosen: list[tuple[float, int, int]] = []
    for _, likeness, start, end in sorted(found, key=lambda run: -run[0]):
        if all(end <= other_start or other_end <= start for _, other_start, other_end in chosen):
            chosen.append((likeness, start, end))
    return [(likeness, tuple(words[start:end])) for likeness, start, end in chosen]
