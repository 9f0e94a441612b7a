"""A table as it grows line by line: which lines are its rows, where it ends, and whether it adds up."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from extraction.builtin.tables.cells import Columns, Row
from extraction.builtin.tables.endings import Ending
from extraction.builtin.tables.figures import CENT, Figure, TextLine
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.weights import Proof

MOST_SUMS = 12
NEXT_ROW = 6  # The most text heights from one row to a next that nothing proves.
FLUSH = 0.02  # Of the page's width.


def is_among(value: float, amounts: Iterable[float]) -> bool:
    """Whether the value is one of the amounts, signs aside: a credit note may negate only its totals."""
    return any(abs(abs(value) - abs(amount)) < CENT for amount in amounts)


class PrintedTable:
    """Collects a table's rows. A sum or another table's header closes it; a proven row or its own header reopens it."""

    def __init__(self, columns: Columns, start: int, totals: Sequence[float] = ()) -> None:
        self.columns, self.totals = columns, totals
        self.start = start  # Its first line, after any header.
        self.rows: list[Row] = []
        self.breaks: set[int] = set()  # Lines within and after it that belong to no row.
        self.sums: list[float] = []  # Printed since the last row.
        self.running = 0.0  # The sum of its key column.
        self.is_open = True
        self.meets_total = self.meets_sum = False

    @property
    def adds_up(self) -> bool:
        return self.meets_total or self.meets_sum

    @property
    def is_complete(self) -> bool:
        return bool(self.rows) and is_among(self.running, self.totals)

    def meet_header(self, header: Header) -> None:
        self.is_open = bool(self.columns.header and header.repeats(self.columns.header))
        self.breaks.update(range(header.first, header.last + 1))
        if self.is_open:
            self.columns.header = header

    def starts_again(self, lines: list[TextLine]) -> bool:
        """Whether these lines under a repeated header begin a second copy of the document."""
        if not (self.is_open and self.rows and self.sums):
            return False
        return self.is_complete or (len(self.sums) > 1 and any(ln.tokens == self.rows[0].line.tokens for ln in lines))

    def turn_page(self) -> None:
        """Reopen the table on a new page if the last one ended with the sum so far, under any label."""
        if self.totals and self.sums and not self.is_complete:
            self.is_open = self.is_open or all(is_among(value, [self.running]) for value in self.sums)

    def meet_line(self, line: TextLine, row: Row | None, ending: Ending) -> None:
        if row and (self.columns.holds_key(row) or (row.proof and self.is_open)):
            if not row.key.value and not line.names_something:  # A row that nobody filled in.
                self.breaks.add(line.index)
            elif self._is_item(row, ending):
                self.rows.append(row)
                self.running, self.sums, self.is_open = self.running + row.key.value, [], True
            elif line.has_amount or ending.is_present:
                self._close(line, [row.key], ending)
        elif ending.is_all and (line.has_amount or len(line.segments) > 1):
            self._close(line, line.figures[-1:], ending)
        elif not self.is_open and line.has_amount:
            self._close(line, line.figures, ending)

    def _close(self, line: TextLine, sums: list[Figure], ending: Ending) -> None:
        self.breaks.add(line.index)
        self.sums += [figure.value for figure in sums if not figure.is_percent][: MOST_SUMS - len(self.sums)]
        is_overleaf = bool(self.rows) and line.page > self.rows[-1].line.page and not self.is_complete
        is_brought_forward = is_overleaf and any(is_among(figure.value, [self.running]) for figure in sums)
        self.is_open = self.is_open and (ending.is_carry or is_brought_forward or not self.rows)

    def _is_item(self, row: Row, ending: Ending) -> bool:
        in_place = sum(self.columns.holds(name, figure) for name, figure in row.cells.items())
        if row.proof and in_place >= 2:
            return not self.is_complete or (self.is_open and row.proof > Proof.ADJUSTED)
        if not self.is_open or ending.is_all:
            return False
        is_full = in_place == self.columns.count
        if in_place >= 3 and row.line.has_amount:
            return True
        if ending.is_present and not is_full:
            return False
        return not self.rows or self._carries_on(row, is_full, in_place)

    def _carries_on(self, row: Row, is_full: bool, in_place: int) -> bool:
        """Whether a row that nothing proves is one more, and not a number in the footer or an unknown sum."""
        previous, key, line = self.rows[-1], row.key, row.line
        is_bare = not (key.has_cents or key.is_money) and (self.columns.rules.product or previous.key.has_cents)
        is_next = len(line.segments) > 1 and line.steps_from(previous.line) < NEXT_ROW and not self.sums
        if (self.is_complete or is_bare) and not (is_next and (is_full or in_place > 1)):
            return False
        if abs(key.value - self.running) > CENT or (is_full and len(row.cells) > 1):
            return True
        is_flush = is_full and abs(line.box[0] - previous.line.box[0]) < FLUSH
        return is_flush and (not self.is_complete if self.totals else len(self.rows) == 1)

    def trim(self) -> None:
        """Keeps the rows that add up: all of them, or else the full ones."""
        full = [row for row in self.rows if row.proof or len(row.cells) >= self.columns.count]
        if not (self._keep_what_adds_up(self.rows) or self._keep_what_adds_up(full)):
            is_mostly_full = self.columns.count > 1 and len(full) * 2 >= len(self.rows)
            self.rows = [row for row in self.rows if len(row.cells) > 1 or not is_mostly_full]

    def _keep_what_adds_up(self, rows: list[Row]) -> bool:
        """Keep these rows if they add up, without any at their end that are really sums. Say whether they do."""
        values = [row.key.value for row in rows]
        for count, running in reversed(list(enumerate(accumulate(values), 1))):
            self.meets_total = is_among(running, self.totals)
            self.meets_sum = bool(running) and is_among(running, values[count : count + 1] or self.sums)
            if self.adds_up:
                self.breaks.update(row.line.index for row in rows[count:])
                self.rows = rows[:count]
                return True
            if rows[count - 1].proof or 1 < self.columns.count <= len(rows[count - 1].cells):
                break
        return False
