"""Finds the table: where it starts, which lines are its rows, and where it ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from extraction.builtin.tables.cells import EXACT, Columns, Row
from extraction.builtin.tables.figures import TextLine
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.rules import CARRY, END, Rules

MOST_STARTS = 6  # Of each sort, with and without a header. Each is followed to the end of the document.
SAMPLE_LINES = 80
CENT = 0.0151


@dataclass
class Table:
    columns: Columns
    start: int  # Its first line, after any header.
    rows: list[Row] = field(default_factory=list)
    breaks: set[int] = field(default_factory=set)  # Lines within and after it that belong to no row.
    sums: list[float] = field(default_factory=list)  # Printed under its key column, after the last row.
    meets_total: bool = False
    meets_sum: bool = False

    @property
    def adds_up(self) -> bool:
        return self.meets_total or self.meets_sum

    @property
    def merit(self) -> float:
        header, rows = self.columns.header, self.rows
        proven = sum(row.proof for row in rows) / EXACT / len(rows)
        named = len(header.names) + 1.5 * (self.columns.rules.prose in header.names) if header else 0
        confirmed = 3 * self.meets_total or 2.5 * self.meets_sum
        return confirmed * (1 if header or proven or len(rows) > 1 else 0.3) + 2.5 * proven + 0.6 * named


class Search:
    def __init__(self, rules: Rules, lines: list[TextLine], headers: list[Header], totals: list[float]) -> None:
        assert rules.key
        self.rules, self.key, self.lines, self.totals = rules, rules.key, lines, totals
        self.headers = {header.first: header for header in headers}
        self._endings: dict[int, tuple[str, bool]] = {}

    def best(self) -> Table | None:
        best = None
        for header, start in self._starts():
            if not header and best and best.adds_up and best.merit > 5:
                break
            table = self._read(header, start)
            if table and (not best or table.merit > best.merit + 0.01):
                best = table
        return best if best and best.merit > 1.5 else None

    def _starts(self) -> Iterator[tuple[Header | None, int]]:
        distinct: dict[frozenset[str], Header] = {}
        for header in self.headers.values():
            if any(line.figures for line in self.lines[header.last + 1 : header.last + 9]):
                distinct.setdefault(header.names, header)
        for header in sorted(distinct.values(), key=lambda header: -len(header.names))[:MOST_STARTS]:
            yield header, header.last + 1
        starts, last = 0, -99
        for line in self.lines:
            if line.has_amount and len(line.segments) > 1:
                if self._ending(line)[1]:
                    last = -99
                    continue
                if line.index - last > 4 and starts < MOST_STARTS:
                    starts += 1
                    yield None, line.index
                last = line.index

    def _ending(self, line: TextLine) -> tuple[str, bool]:
        """Whether a line is labelled as a sum or a carry, and whether that label is most of what it says."""
        if line.index not in self._endings:
            tokens = [token for token in line.tokens if token[2][0] > "9"]
            hits = self.rules.endings.find([(s, e, self.rules.endings.respell(token)) for s, e, token in tokens[:12]])
            spelled = [token for token in tokens if len(token[2]) > 3]
            unlabelled = [t for t in spelled if not any(hit.start <= t[0] < hit.end for hit in hits)]
            kind = "" if not hits else CARRY if CARRY in hits[0].levels else END
            self._endings[line.index] = kind, bool(hits) and not unlabelled
        return self._endings[line.index]

    def _read(self, header: Header | None, start: int) -> Table | None:
        columns = Columns(self.rules, header)
        sample = []
        for line in self.lines[start : start + SAMPLE_LINES]:
            row = self._row(columns, line)
            if (line.index in self.headers and sample) or (row and not row.proof and self._ending(line)[1]):
                break
            sample += [row] if row else []
        if not sample:
            return None
        with_amounts = [row for row in sample if row.line.has_amount]
        columns.settle(with_amounts or sample)
        table = Table(columns, start)
        self._follow(table)
        self._trim(table)
        return table if table.rows else None

    def _row(self, columns: Columns, line: TextLine) -> Row | None:
        """Where the cells of a row are not level, its factors stand on the lines next to its key."""
        row = columns.read(line) if line.figures else None
        if not row or row.proof or not self.rules.product or len(row.cells) >= 3:
            return row
        for index in (line.index - 1, line.index + 1, line.index - 2):
            other = self.lines[index] if 0 <= index < len(self.lines) else line
            is_near = other is not line and other.page == line.page and abs(line.steps_from(other)) < 3.2
            if is_near and other.figures and all(f.box[2] < row.cells[self.key].box[0] for f in other.figures):
                joined = columns.read(line, other)
                if joined and joined.proof and joined.cells[self.key].box == row.cells[self.key].box:
                    return joined
        return row

    def _follow(self, table: Table) -> None:
        """After a sum or another table's header, only a proven row or the table's own header takes it up again."""
        columns, is_open, running, resume = table.columns, True, 0.0, 0
        for line in self.lines[table.start :]:
            if header := self.headers.get(line.index):
                is_open, resume = bool(columns.header and header.repeats(columns.header)), header.last + 1
                table.breaks.update(range(header.first, resume))
                if is_open and self._meets_total(running) and len(table.sums) > 0:
                    return  # A second copy of the document.
                columns.header = header if is_open else columns.header
            row = self._row(columns, line) if line.index >= resume else None
            if not row or not (columns.holds(self.key, row.cells[self.key]) or (row.proof and is_open)):
                if line.has_amount and self._ending(line)[1]:
                    table.breaks.add(line.index)
                    table.sums += [figure.value for figure in line.figures[-1:]]
                    is_open = is_open and self._ending(line)[0] == CARRY
                continue
            value = row.cells[self.key].value
            if self._is_item(row, table, is_open, running):
                table.rows.append(row)
                table.sums.clear()
                is_open, running = True, running + value
            else:
                table.breaks.add(line.index)
                table.sums.append(value)
                is_open = is_open and (self._ending(line)[0] == CARRY or not table.rows)

    def _is_item(self, row: Row, table: Table, is_open: bool, running: float) -> bool:
        columns, (ending, is_mostly_label) = table.columns, self._ending(row.line)
        in_place = sum(columns.holds(name, figure) for name, figure in row.cells.items())
        if row.proof and in_place >= 2:
            return is_open or not self._meets_total(running)
        if in_place >= 3 and not is_mostly_label:
            return is_open
        key = row.cells[self.key]
        is_full = in_place == len(columns.places or ())
        if not is_open or is_mostly_label or (ending and not is_full):
            return False
        if (
            table.rows
            and table.rows[-1].cells[self.key].has_cents
            and not (key.has_cents or key.is_money or in_place > 1)
        ):
            return False
        repeats_sum = abs(key.value - running) < CENT and (len(table.rows) > 1 or not is_full or row.line.box[0] > 0.4)
        return not (table.rows and repeats_sum)

    def _meets_total(self, running: float) -> bool:
        return any(abs(abs(running) - total) < CENT for total in self.totals)

    def _trim(self, table: Table) -> None:
        """Keeps the rows that add up: all of them, or the fuller ones, or those before a sum that we cannot name."""
        width = len(table.columns.places or ())
        full = [row for row in table.rows if row.proof or len(row.cells) >= width]
        for rows in (table.rows, full):
            values = [row.cells[self.key].value for row in rows]
            for count, running in reversed(list(enumerate(accumulate(values), 1))):
                following = values[count : count + 1] or table.sums[:3]
                table.meets_total = self._meets_total(running)
                table.meets_sum = bool(running) and any(abs(abs(running) - abs(value)) < CENT for value in following)
                if table.adds_up:
                    table.breaks.update(row.line.index for row in rows[count:])
                    table.rows = rows[:count]
                    return
                if rows[count - 1].proof:
                    break
        if width > 1 and len(full) * 2 >= len(table.rows):
            table.rows = [row for row in table.rows if len(row.cells) > 1 or row.proof]
