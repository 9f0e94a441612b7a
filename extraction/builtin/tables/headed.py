"""Reads a table that nobody has taught by the gutters between its columns, as a clerk would first mark it.

This suits the tables that have no prices to go by: statements, lists of goods, and bills with a column of payments.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from extraction.builtin.lexicon import LABEL
from extraction.builtin.tables.bands import Band, bands_between_gutters, strips_of
from extraction.builtin.tables.figures import CENT, TextLine, overlap, word_tokens
from extraction.builtin.tables.headers import Header, find_headers
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught.captions import header_at
from extraction.builtin.tables.taught.choosing import RecalledTable
from extraction.builtin.tables.taught.reading import TableSource, TaughtTable, read_by
from extraction.builtin.tables.taught.rows import END_OF_TABLE
from extraction.builtin.tables.taught.splitting import NEAR
from prompts.fields import Kind

MOST_HEADERS, MOST_AMOUNT_BANDS = 2, 4
SAMPLE_LINES = 40


def read_by_gutters(source: TableSource) -> RecalledTable | None:
    """The reading that meets the document's totals, or for a table without prices the likeliest."""
    headers = sorted(find_headers(source.lines, source.rules.all_headings), key=lambda one: -len(one.headings))
    likeliest = None
    for layout in (HeadedLayout(source, header) for header in headers[:MOST_HEADERS]):
        for bands in layout.ways():
            known = layout.knowledge(bands)
            table = read_by(known, source)
            if table and not table.meets_total and known.relations == [f"balance {source.rules.key}"]:
                summed = read_by(known.model_copy(update={"relations": [f"sum {source.rules.key}"]}), source)
                table = summed if summed and summed.meets_total and len(summed.rows) > 1 else table
            if table and table.meets_total and len(table.rows) > 1:
                return RecalledTable(table, is_trusted=table.is_sound and layout.bears_out(bands, table))
            likeliest = likeliest or table
    return RecalledTable(likeliest, is_trusted=False) if likeliest and not source.rules.product else None


class HeadedLayout:
    def __init__(self, source: TableSource, header: Header) -> None:
        self.source, self.rules, self.header = source, source.rules, header
        lines = list(self._lines_under_header())
        most = max((len(line.segments) for line in lines), default=0)
        self.lines = [line for line in lines if len(line.segments) >= max(most - 1, most // 2 + 1, 2)]
        self.bands = bands_between_gutters(self.lines, [])
        self.dates = DateReader(source.lines, source.conventions)
        for name in self.rules.spec.columns:
            if name not in self.rules.details and not self._is_summed(name):
                self._name(name)

    def ways(self) -> Iterator[list[Band]]:
        """The bands, with each choice of those that hold the amounts: one, or else a debit and a credit."""
        key = self.rules.key or ""
        if not self._is_summed(key):
            yield from [self.bands] if any(band.column == key for band in self.bands) else []
            return
        money = [band for band in self.bands if not band.column and self._holds_amounts(band)][-MOST_AMOUNT_BANDS:]
        money.sort(key=lambda band: not self._is_headed(key, band))
        pairs = sorted(combinations(money, 2), key=lambda pair: not any(map(self._is_debit, pair)))
        singles = [(band,) for band in money]
        is_two_sided = not self.rules.product and any(map(self._is_debit, money))
        for chosen in [*pairs, *singles] if is_two_sided else [*singles, *pairs]:
            named = {id(band): {"column": key, "is_negative": is_two_sided and self._is_debit(band)} for band in chosen}
            yield [band.model_copy(update=named.get(id(band))) for band in self.bands]

    def knowledge(self, bands: Sequence[Band]) -> TableKnowledge:
        key, first = self.rules.key or "", max(self.source.lines[self.header.first : self.header.last + 1], key=_cells)
        relations = [f"sum {key}", "product"] if self.rules.product else [f"balance {key}"] * self._is_summed(key)
        strips = strips_of(self.source, bands, self.lines)
        for strip in strips:
            strip.repeats = False
        return TableKnowledge(
            captions=header_at(self.source.lines, first.index).captions, strips=strips, relations=relations
        )

    def bears_out(self, bands: Sequence[Band], table: TaughtTable) -> bool:
        """Whether headings name every text, and the rows lead the right way from one total to a later one."""
        columns, key = self.rules.spec.columns, self.rules.key or ""
        named = {band.column for band in bands if band.column and self._is_headed(band.column, band)} | {key}
        if self.rules.product:
            unread = [name for name in self.rules.product.of if self.header.of(name) and name not in named]
            return self.rules.prose in named and not unread
        moved = sum(row.get(key, 0) for row in table.numbers)
        leads_there = any(abs(start + moved - end) < CENT for start, end in combinations(self.source.totals, 2))
        return named == columns.keys() and leads_there

    def _lines_under_header(self) -> Iterator[TextLine]:
        previous = self.source.lines[self.header.last]
        for count, line in enumerate(self.source.lines[self.header.last + 1 :][:SAMPLE_LINES]):
            if line.steps_from(previous) > END_OF_TABLE or (
                count and line.figures and self.source.endings[line].is_all
            ):
                return
            yield (previous := line)

    def _is_summed(self, name: str) -> bool:
        return name == self.rules.key and self.rules.spec.columns[name].kind is Kind.AMOUNT

    def _name(self, name: str) -> None:
        """Give the column to the band under its heading. Dates and the main text are also known by their looks."""
        kind, free = self.rules.spec.columns[name].kind, [band for band in self.bands if not band.column]
        if name == self.rules.prose:
            free = [band for band in free if self._letters(band) * 3 >= max(map(self._letters, free)) > 0]
        elif kind is Kind.DATE:
            free = [band for band in free if any(self.dates.read(text) for text in self._texts(band))]
        hinted = [band for band in free if name in self.header.over(band.box).levels]
        found = [band for band in hinted if self._is_headed(name, band)] or hinted
        if name == self.rules.prose:
            found = sorted(found or free, key=lambda band: -self._letters(band))
        if found := found or (free if kind is Kind.DATE else []):
            found[0].column = name

    def _is_headed(self, name: str, band: Band) -> bool:
        heading = self.header.over(band.box)
        return heading.levels.get(name) == LABEL and overlap(heading.box, band.box) > -NEAR

    def _is_debit(self, band: Band) -> bool:
        words = [word for word in self.header.words if overlap(word.box, band.box) > 0]
        return any(token in self.rules.debit_headings for *_, token in word_tokens(words))

    def _texts(self, band: Band) -> list[str]:
        return [segment.text for line in self.lines for segment in line.segments if overlap(segment.box, band.box) > 0]

    def _letters(self, band: Band) -> int:
        return sum(letter.isalpha() for text in self._texts(band) for letter in text)

    def _holds_amounts(self, band: Band) -> bool:
        figures = (figure for line in self.lines for figure in line.figures if overlap(figure.box, band.box) > 0)
        return any(figure.has_cents for figure in figures) and not any(text.endswith(".") for text in self._texts(band))


def _cells(line: TextLine) -> int:
    return len(line.segments)
