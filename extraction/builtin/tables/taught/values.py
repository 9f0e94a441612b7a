"""Turns the lines of a taught table's rows into the values of their cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from documents.appliances.results import Word
from extraction.builtin.tables.cells import lost_count, prove
from extraction.builtin.tables.figures import Figure, TextLine
from extraction.builtin.tables.knowledge import Strip
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.short_dates import DateReader
from extraction.builtin.tables.taught.rows import KeyLine
from extraction.builtin.tables.texts import LONGEST
from extraction.parsing import parse, squash
from prompts.fields import NUMERIC, Kind

FULL_LINE = 0.8  # Of a strip's width. With the next word a line must be this long to have wrapped.


@dataclass
class CellValue:
    value: str | None  # None: something is printed there that cannot be read.
    words: list[Word]
    page: int
    figure: Figure | None = None
    is_derived: bool = False
    is_assumed: bool = False
    is_guessed: bool = False  # Its sign, or its being the same as the cell above.
    is_ambiguous: bool = False


@dataclass
class RowValues:
    key_line: KeyLine
    lines: list[TextLine]
    cells: dict[str, CellValue] = field(default_factory=dict)
    multiplies: bool | None = None  # None: it has no count and price.

    @property
    def numbers(self) -> dict[str, float]:
        return {name: float(cell.value) for name, cell in self.cells.items() if cell.figure and cell.value}


@dataclass
class ValueReader:
    rules: TableRules
    dates: DateReader
    is_scanned: bool
    unknown_sign: int = 1  # For a mark that no example had.

    def rows(self, key_lines: Sequence[KeyLine], blocks: Sequence[list[TextLine]]) -> list[RowValues]:
        rows: list[RowValues] = []
        for key_line, lines in zip(key_lines, blocks, strict=True):
            rows.append(self._row(RowValues(key_line, lines), rows[-1] if rows else None))
        return rows

    def _row(self, row: RowValues, previous: RowValues | None) -> RowValues:
        splitter = row.key_line.splitter
        taken: set[int] = set()
        named = [at for at, strip in enumerate(splitter.strips) if strip.column]
        for at in sorted(named, key=lambda at: at in splitter.texts):
            strip, kind = splitter.strips[at], self.rules.spec.columns[splitter.strips[at].column].kind
            cell = self._number(row, at) if kind in NUMERIC else self._worded(row, at, kind, taken)
            if not cell and (strip.repeats or (kind is Kind.DATE and strip.is_always_given)):
                cell = self._repeated(row, previous, at, kind)
            if not cell or (strip.is_assumed and not cell.value):
                continue
            cell.is_assumed = strip.is_assumed
            taken.update(map(id, cell.words))
            if not (other := row.cells.get(strip.column)) or not _is_something(other):
                row.cells[strip.column] = cell
            elif _is_something(cell):
                other.is_guessed = True  # Two strips of one column are filled.
        self._multiply(row)
        return row

    def _number(self, row: RowValues, at: int) -> CellValue | None:
        splitter = row.key_line.splitter
        strip = splitter.strips[at]
        for line in self._lines_for(row, strip):
            split = splitter.split(line, is_key_line=strip.on_key_line)
            figure = split.figures.get(at)
            if not strip.on_key_line:
                figure = figure or _figure_off_line(line, strip)
            if figure:
                mark = splitter.mark_of(split, figure)
                is_unknown = bool(strip.signs) and mark not in strip.signs
                guess = -1 if mark in self.rules.debit_marks and not self.rules.product else self.unknown_sign
                sign = guess if is_unknown else strip.signs.get(mark, 1)
                words = [word for word in line.words if id(word) in figure.words]
                is_crowded = any(w not in words and any(map(str.isdecimal, w.text)) for w in split.words.get(at, ()))
                value = _signed(figure.readings[0], sign)
                return CellValue(value, words, line.page, figure, is_guessed=is_unknown or is_crowded)
            if strip.on_key_line and at in split.words:
                return CellValue(None, split.words[at], line.page)
        return None

    def _worded(self, row: RowValues, at: int, kind: Kind, taken: set[int]) -> CellValue | None:
        splitter, page = row.key_line.splitter, row.key_line.line.page
        strip = splitter.strips[at]
        if strip.prefix:
            words = _after_prefix(row.lines, strip, taken)
        elif at in splitter.texts:
            words = self._text(row, at, taken)
        elif strip.on_key_line:
            words = row.key_line.split.words.get(at, [])
        else:
            found = (_words_off_line(line, strip) for line in self._lines_for(row, strip))
            words = next((words for words in found if self._values(kind, strip, words)), [])
        if not words or not any(squash(word.text) or strip.meanings for word in words):
            return None
        values = self._values(kind, strip, words)
        lacks_year = kind is Kind.DATE and not parse(kind, _joined(words), self.dates.conventions)
        return CellValue(next(iter(values), None), words, page, is_derived=lacks_year, is_ambiguous=len(values) > 1)

    def _values(self, kind: Kind, strip: Strip, words: list[Word]) -> list[str]:
        text, choices = _joined(words), self.rules.spec.columns[strip.column].choices
        if meant := strip.meanings.get(squash(text) or text):
            return [meant]
        values = self.dates.read(text) if kind is Kind.DATE else parse(kind, text, self.dates.conventions)
        return [value for value in values if value in (choices or [value])]

    def _lines_for(self, row: RowValues, strip: Strip) -> list[TextLine]:
        """The lines that may hold a cell of one line, likeliest first. Wrapped text pushes it further down."""
        key = row.key_line.line
        if strip.on_key_line:
            return [key]
        beside = [line for line in row.lines if (line.index - key.index) * strip.line > 0]
        return sorted(beside, key=lambda line: abs(line.index - key.index - strip.line))

    def _text(self, row: RowValues, at: int, taken: set[int]) -> list[Word]:
        splitter, key = row.key_line.splitter, row.key_line.line
        strip, reach = splitter.strips[at], splitter.reach[at]
        room = reach[2] - reach[0]
        words: list[Word] = []
        for line in row.lines:
            if strip.line > 0 and line.index < key.index + strip.line:
                continue
            more = splitter.split(line, is_key_line=line is key).words.get(at, [])
            if not (more := [word for word in more if id(word) not in taken]):
                continue
            if words:
                would_end = words[-1].box[2] + more[0].box[2] - more[0].box[0]
                has_wrapped = would_end - reach[0] > min(
                    FULL_LINE * room, max(FULL_LINE * (strip.right - strip.left), room / 2)
                )
                has_wrapped = has_wrapped or more[0].text[:1].islower()
                is_over = strip.extent == "first" or (strip.extent == "wrapped" and not has_wrapped)
                if is_over or len(squash(_joined(words + more))) > LONGEST:
                    break
            words += more
        return words

    def _repeated(self, row: RowValues, previous: RowValues | None, at: int, kind: Kind) -> CellValue | None:
        """The value that stands over several rows: on a line of its own, or in the first of them."""
        splitter, key = row.key_line.splitter, row.key_line.line
        strip = splitter.strips[at]
        start = previous.lines[-1].index + 1 if previous else max(row.lines[0].index - 2, 0)
        for line in [*row.lines, *reversed(self.dates.lines[start : row.lines[0].index])]:
            words = _words_off_line(line, strip) if line.page == key.page and kind is Kind.DATE else []
            if values := self._values(kind, strip, words):
                return CellValue(values[0], words, line.page, is_derived=True, is_guessed=not strip.repeats)
        above = previous.cells.get(strip.column) if previous else None
        return replace(above, is_derived=True, is_guessed=not strip.repeats) if above else None

    def _multiply(self, row: RowValues) -> None:
        """Check count times price, which also settles their separators and a lone digit that OCR lost."""
        if not (product := self.rules.product):
            return
        count, price, amount = (row.cells.get(name) for name in (*product.of, product.gives))
        if not (price and price.figure and amount and amount.figure):
            return
        if count and count.figure:
            figures = [figure for line in row.lines for figure in line.figures]
            proof, proven = prove(count.figure, price.figure, amount.figure, figures)
            row.multiplies = bool(proof) or not (amount.figure.value or count.figure.value * price.figure.value)
            for cell, figure in zip((count, price, amount), proven, strict=True):
                if cell.figure and cell.value and figure.readings != cell.figure.readings:
                    cell.value = _signed(figure.readings[0], 1 if cell.value == cell.figure.readings[0] else -1)
        elif self.is_scanned and any(strip.column == product.of[0] for strip in row.key_line.splitter.strips):
            lost = lost_count(price.figure.value, amount.figure.value)
            if lost:
                row.cells[product.of[0]] = replace(amount, value=str(lost), is_derived=True)
                row.multiplies = True


def _is_something(cell: CellValue) -> bool:
    return bool(cell.value) and not (cell.figure and not cell.figure.value)


def _signed(value: str, sign: int) -> str:
    return value if sign > 0 else format(-Decimal(value), "f")


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _after_prefix(lines: Sequence[TextLine], strip: Strip, taken: set[int]) -> list[Word]:
    for words in (segment.words for line in lines for segment in line.segments):
        for at, word in enumerate(words[:-1]):
            if squash(word.text) == strip.prefix:
                taken.add(id(word))
                return words[at + 1 : at + 2 if strip.is_one_word else None]
    return []


def _figure_off_line(line: TextLine, strip: Strip) -> Figure | None:
    whole = (figure for figure in line.figures if not figure.is_fragment and figure.has_cents >= strip.has_cents)
    return next((figure for figure in whole if figure.box[0] < strip.right and strip.left < figure.box[2]), None)


def _words_off_line(line: TextLine, strip: Strip) -> list[Word]:
    """The run of words that lies in the strip, unless it is longer than its cells are."""
    inside = (one.words for one in line.segments if one.box[0] < strip.right and strip.left < one.box[2])
    return next((words for words in inside if len(words) == 1 or not strip.is_one_word), [])
