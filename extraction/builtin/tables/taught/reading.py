"""Reads a document's table by one taught layout, and says what speaks against the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from documents.appliances.results import PageReading
from extraction.builtin.tables.endings import Endings
from extraction.builtin.tables.figures import TextLine, text_lines
from extraction.builtin.tables.knowledge import Strip, TableKnowledge
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught import relations
from extraction.builtin.tables.taught.captions import FoundHeader, is_rearranged, is_same_header, possible_headers
from extraction.builtin.tables.taught.rows import SELECTIONS, KeyLine, RowFinder
from extraction.builtin.tables.taught.values import RowValues, ValueReader
from extraction.parsing import Conventions
from prompts.fields import NUMERIC, Kind

MOST_GUESSES = 6
LINES_TO_A_SUM = 3  # Under the last row, for a column of counts.


@dataclass
class TableSource:
    """A document, prepared once for all the layouts that are tried on it."""

    rules: TableRules
    pages: Sequence[PageReading]
    conventions: Conventions
    totals: Sequence[float] = ()  # The amounts that were read as fields.

    @cached_property
    def lines(self) -> list[TextLine]:
        return text_lines(self.pages, self.conventions)

    @cached_property
    def endings(self) -> Endings:
        return Endings(self.rules.endings)

    @cached_property
    def possible_headers(self) -> list[FoundHeader]:
        return possible_headers(self.lines)

    @property
    def is_scanned(self) -> bool:
        return any(page.source == "ocr" for page in self.pages)

    def headers_of(self, known: TableKnowledge) -> list[FoundHeader]:
        found: list[FoundHeader] = []
        for header in self.possible_headers:
            if is_same_header(known.captions, header.captions) and not (found and header.first <= found[-1].last):
                found.append(header)
        return found

    def written_as(self, known: TableKnowledge) -> "TableSource":
        """The same document, read with the decimal mark that the issuer is known to use."""
        return self if known.decimal_mark in (None, self.conventions.decimal_mark) else self._marked[known.decimal_mark]

    @cached_property
    def _marked(self) -> dict[str | None, "TableSource"]:
        return {mark: replace(self, conventions=replace(self.conventions, decimal_mark=mark)) for mark in ".,"}


@dataclass
class TaughtTable:
    source: TableSource
    known: TableKnowledge
    finder: RowFinder
    rows: list[RowValues]
    is_guess: bool = False  # It departs from the layout as taught.
    numbers: list[dict[str, float]] = field(init=False)

    def __post_init__(self) -> None:
        self.numbers = [row.numbers for row in self.rows]

    @cached_property
    def sums(self) -> list[str]:
        """The relations of all rows together that the example had."""
        return [relation for relation in self.known.relations if relation.startswith(relations.OF_ALL_ROWS)]

    @cached_property
    def printed(self) -> list[float]:
        """The amounts outside the rows' own cells, and the running balances at the table's ends."""
        inner = {line.index for row in self.rows[1:-1] for line in row.lines}
        own = {word for row in self.rows for cell in row.cells.values() if cell.figure for word in cell.figure.words}
        edges = {line.index for row in self.rows[:1] + self.rows[-1:] for line in row.lines}
        figures = (
            figure
            for line in self.source.lines
            for figure in line.figures
            if line.index not in inner and (line.index not in edges or len(self.rows) > 1) and not figure.words & own
        )
        return [f.value for f in figures if (f.has_cents or f.is_money) and not (f.is_percent or f.is_fragment)]

    @cached_property
    def under(self) -> dict[str, float]:
        """For each column of numbers, the first figure that is printed under its last row."""
        last, found = self.rows[-1], dict[str, float]()
        for line in self.source.lines[last.lines[-1].index + 1 :][:LINES_TO_A_SUM][::-1]:
            figures = last.key_line.splitter.split(line).figures
            found |= {self.known.strips[at].column: figure.value for at, figure in figures.items()}
        return found

    @cached_property
    def meets_total(self) -> bool:
        """Whether the rows add up to one of the document's fields, or lead from one to another."""
        return any(relations.holds(relation, self.numbers, self.source.totals) for relation in self.ways_to_a_total)

    @property
    def ways_to_a_total(self) -> list[str]:
        """Priced rows are expected to add up, even if those of the example did not."""
        return [f"sum {self.source.rules.key}"] if self.source.rules.product else self.sums

    @cached_property
    def adds_up(self) -> bool:
        return self.meets_total or (bool(self.sums) and all(map(self._holds, self.sums)) and not self.left_out)

    @cached_property
    def left_out(self) -> list[KeyLine]:
        """The lines that look like rows and were not taken, beyond those that the example left out too."""
        taken = {row.key_line for row in self.rows}
        expected = SELECTIONS[self.known.selection](self.finder.key_lines)
        return [one for one in expected if one not in taken and one.is_full and not (one.is_late and self.sums)]

    @cached_property
    def breaches(self) -> set[int]:
        """The rows whose cells do not agree with each other."""
        of_cells = (relation for relation in self.known.relations if relation not in (*self.sums, "product"))
        broken = {number for relation in of_cells for number in relations.breaches(relation, self.numbers)}
        if "product" in self.known.relations:
            broken.update(number for number, row in enumerate(self.rows) if row.multiplies is False)
        return broken

    @cached_property
    def has_other_header(self) -> bool:
        """Whether the header is only like the taught one, as that of a changed layout or of another issuer is."""
        return any(is_rearranged(self.known.captions, header.captions) for header in self.finder.headers.values())

    @cached_property
    def is_sound(self) -> bool:
        """Whether nothing on the page speaks against these rows."""
        if self.breaches or not all(map(self._is_whole, self.rows)) or self._has_unexplained_words():
            return False
        if self.has_other_header:
            return False
        if self.sums or self.meets_total:
            is_all_guessed = all(any(cell.is_guessed for cell in row.cells.values()) for row in self.rows)
            others_hold = all(self._holds(relation) for relation in self.sums) or len(self.sums) < 2
            return self.adds_up and others_hold and not is_all_guessed
        is_plain = all(row.key_line.is_full and not row.key_line.is_late for row in self.rows)
        return is_plain and not self.left_out and not self.is_guess and bool(self.known.captions)

    def _holds(self, relation: str) -> bool:
        column = relation.split()[1]
        is_count = (
            column in self.source.rules.spec.columns and self.source.rules.spec.columns[column].kind is Kind.NUMBER
        )
        printed = [self.under.get(column, 0)] if is_count else [*self.printed, *self._end_balances()]
        return relations.holds(relation, self.numbers, printed)

    def _end_balances(self) -> list[float]:
        columns = [relation.split()[2] for relation in self.known.relations if relation.startswith("running")]
        return [row[name] for name in columns for row in (self.numbers[0], self.numbers[-1]) if name in row]

    def _is_whole(self, row: RowValues) -> bool:
        """Whether every cell could be read, and none is missing that the example always had."""
        summed = {name for relation in self.known.relations for name in relations.columns_in(relation)}
        if not row.key_line.figure and not row.key_line.is_full:
            return False
        for name, cell in row.cells.items():
            if cell.value is None or cell.is_ambiguous or (cell.is_guessed and name not in summed):
                return False
        columns, product = self.source.rules.spec.columns, self.source.rules.product
        for strip in self.known.strips:
            if not strip.column or strip.is_assumed or strip.column in row.cells:
                continue
            if strip.column == self.source.rules.prose or (
                strip.is_required and self.source.is_scanned and not product
            ):
                return False
            if strip.is_always_given and self.source.is_scanned and row.multiplies:
                return False
            if (strip.is_required or strip.is_always_given) and not (
                self.adds_up and (product or columns[strip.column].kind in NUMERIC)
            ):
                return False
        return not self._twins_differ(row)

    def _twins_differ(self, row: RowValues) -> bool:
        """Whether two strips that the example could not tell apart now differ, with no arithmetic to decide."""
        split, proven = row.key_line.split, {name for one in self.sums for name in relations.columns_in(one)}
        if row.multiplies and self.source.rules.product:
            proven.update(self.source.rules.product.of)
        for at, strip in enumerate(self.known.strips):
            cell = row.cells.get(strip.twin_of) if strip.twin_of not in proven else None
            if cell and at in split.words and split.text(at) != " ".join(word.text for word in cell.words):
                return True
        return False

    def _has_unexplained_words(self) -> bool:
        """Whether a column that no example showed may be filled here, or lines between the rows went to none."""
        rules, strips = self.source.rules, self.known.strips
        unplaced = rules.spec.columns.keys() - {strip.column for strip in strips} - rules.details.keys()
        for split in (row.key_line.split for row in self.rows) if unplaced and not self.meets_total else ():
            if any(strips[at].is_unseen for at in split.words) or any(len(word.text) > 2 for word in split.strays):
                return True
        return bool(self.stray_lines) and not (self.known.has_stray_lines or self.adds_up)

    @cached_property
    def stray_lines(self) -> list[TextLine]:
        """The lines between two rows of one page that belong to neither."""
        return [
            line
            for upper, lower in zip(self.rows, self.rows[1:], strict=False)
            for line in self.source.lines[upper.lines[-1].index + 1 : lower.lines[0].index]
            if upper.lines[-1].page == lower.lines[0].page and line.index not in self.finder.breaks
        ]


def read_by(known: TableKnowledge, source: TableSource) -> TaughtTable | None:
    """The first reading that is sound, else the first that adds up, else the layout's own. None if it does not fit."""
    fallback: TaughtTable | None = None
    for table in _readings(known, source):
        if table.is_sound:
            return table
        if not fallback or (table.adds_up and not fallback.adds_up):
            fallback = table
        if not table.sums and not table.breaches and not source.rules.product:
            break  # Nothing could show that another reading is better.
    return fallback if fallback and (known.captions or fallback.adds_up) else None


def read_as_taught(known: TableKnowledge, source: TableSource, headers: Sequence[FoundHeader]) -> TaughtTable | None:
    """The one reading that the layout gives, with no attempt to make it add up."""
    return next(_selections(known, source, headers, names=[known.selection], unknown_sign=1), None)


def _readings(known: TableKnowledge, source: TableSource) -> Iterator[TaughtTable]:
    headers = source.headers_of(known)
    if known.captions and not headers:
        return
    names = list(dict.fromkeys([known.selection, *SELECTIONS]))
    is_credit_only = all(sign > 0 for strip in known.strips for sign in strip.signs.values())
    signs = [1, -1] if any(strip.signs for strip in known.strips) else [1]
    for sign in signs[::-1] if is_credit_only and any(one.startswith("balance") for one in known.relations) else signs:
        yield from _selections(known, source, headers, names, sign)
    for _, strips in zip(range(MOST_GUESSES), _guessed_strips(known, source.rules), strict=False):
        for table in _selections(known.model_copy(update={"strips": strips}), source, headers, names[:2], signs[-1]):
            table.is_guess = True
            yield table


def _selections(
    known: TableKnowledge, source: TableSource, headers: Sequence[FoundHeader], names: Sequence[str], unknown_sign: int
) -> Iterator[TaughtTable]:
    day_first = source.conventions.day_first if known.day_first is None else known.day_first
    dates = DateReader(source.lines, replace(source.conventions, day_first=day_first), known.dates_lie_ahead)
    finder = RowFinder(source.rules, known, headers, dates, source.endings)
    reader, tried = ValueReader(source.rules, dates, source.is_scanned, unknown_sign), []

    def table_of(key_lines: list[KeyLine]) -> TaughtTable:
        return TaughtTable(source, known, finder, reader.rows(key_lines, finder.blocks(key_lines)))

    for pool in ([one for one in finder.key_lines if not one.is_late], finder.key_lines):
        for name in names:
            if (key_lines := SELECTIONS[name](pool)) and key_lines not in tried:
                tried.append(key_lines)
                yield (table := table_of(key_lines))
                # What follows the rows may look like more of them: payments, a tax summary, or a second copy.
                for relation in table.ways_to_a_total[:1]:
                    counts = relations.counts_that_hold(relation, table.numbers, source.totals, only_all=False)
                    yield from (table_of(key_lines[:count]) for count in counts[-1:] if count < len(key_lines))


def _guessed_strips(known: TableKnowledge, rules: TableRules) -> Iterator[list[Strip]]:
    """Other ways to name the strips, which only arithmetic can bear out: a twin, or a column that was empty."""
    strips = known.strips
    for twin in (strip for strip in strips if strip.twin_of):
        named, unnamed = {"column": twin.twin_of, "twin_of": ""}, {"column": "", "twin_of": twin.twin_of}
        changes = (named if one is twin else unnamed if one.column == twin.twin_of else {} for one in strips)
        yield [one.model_copy(update=change) for one, change in zip(strips, changes, strict=True)]
    summed = {
        name for one in known.relations if one.startswith(relations.OF_ALL_ROWS) for name in relations.columns_in(one)
    }
    if not (own := next((strip for strip in strips if strip.column in summed), None)):
        return
    unplaced = sorted(summed - {strip.column for strip in strips})
    meanings = [(name, 1) for name in unplaced] or [(own.column, 1), (own.column, -1)]
    optional = [one.model_copy(update={"is_required": False}) if one.column == own.column else one for one in strips]
    for empty in sorted(
        (one for one in strips if one.is_unseen and not one.column), key=lambda one: abs(one.left - own.left)
    ):
        for column, sign in meanings:
            guess = Strip(left=empty.left, right=empty.right, column=column, signs={"": sign}, has_cents=own.has_cents)
            yield [guess if one is empty else one for one in optional]
