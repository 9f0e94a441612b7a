"""Tries the places where a table could start, and keeps the most convincing one."""

from collections.abc import Iterator

from documents.appliances.results import Box
from extraction.builtin.tables.cells import EXACT, Columns, Row
from extraction.builtin.tables.endings import Endings
from extraction.builtin.tables.figures import TextLine, overlap
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.table import PrintedTable, is_among

MOST_STARTS = 6  # Of each sort, with and without a header. Each is followed to the end of the document.
SAMPLE_LINES = 80
LEAST_MERIT, AMPLE_MERIT = 1.5, 5


def merit(table: PrintedTable) -> float:
    """Points for adding up, for products that hold, and for headings; fewer where the rows name nothing."""
    header, rows = table.columns.header, table.rows
    names = header.names if header else frozenset()
    has_prose = table.columns.rules.prose in names
    # With few headings, a product that holds only after some adjustment is likely a line of tax.
    proven = sum((row.proof / EXACT) ** (1 if len(names) > 2 else 4) for row in rows) / len(rows)
    confirmed = 3 * table.meets_total or 2.5 * table.meets_sum
    if not (header or proven or len(rows) > 1):
        confirmed *= 0.55 * table.meets_sum
    nameless = 0 if has_prose else sum(not row.line.names_something for row in rows) / len(rows)
    return confirmed + 2.5 * proven + 0.6 * len(names) + 0.9 * has_prose - 1.5 * nameless


class Search:
    def __init__(self, rules: TableRules, lines: list[TextLine], headers: list[Header], totals: list[float]) -> None:
        self.rules, self.lines, self.totals = rules, lines, totals
        self.headers = {header.first: header for header in headers}
        self.endings = Endings(rules.endings)

    def best(self) -> PrintedTable | None:
        tables = [table for header in self._headers() if (table := self._read(header, header.last + 1))]
        if not any(table.adds_up and merit(table) > AMPLE_MERIT for table in tables):
            tables += [table for start in self._bare_starts() if (table := self._read(None, start))]
        return max((table for table in tables if merit(table) > LEAST_MERIT), key=merit, default=None)

    def _headers(self) -> list[Header]:
        distinct: dict[tuple[frozenset[str], int], Header] = {}
        for header in self.headers.values():
            if any(line.figures for line in self.lines[header.last + 1 : header.last + 9]):
                distinct.setdefault((header.names, len(header.headings)), header)
        return sorted(distinct.values(), key=lambda header: -len(header.names))[:MOST_STARTS]

    def _bare_starts(self) -> Iterator[int]:
        """The first line of each run of lines with amounts."""
        starts, last = 0, None
        for line in self.lines:
            if not line.has_amount or len(line.segments) < 2 or starts == MOST_STARTS:
                continue
            is_sum = self.endings[line].is_all
            if not is_sum and (last is None or line.index - last > 4):
                starts += 1
                yield line.index
            last = None if is_sum else line.index

    def _read(self, header: Header | None, start: int, key_place: Box | None = None) -> PrintedTable | None:
        columns = Columns(self.rules, header, key_place)
        if not (sample := self._sample(columns, start)):
            return None
        columns.settle(sample)
        table = PrintedTable(columns, start, self.totals)
        self._follow(table)
        table.trim()
        if not key_place and not table.meets_total and (place := self._column_that_adds_up(table)):
            other = self._read(header, start, place)
            table = other if other and other.meets_total else table
        return table if table.rows else None

    def _sample(self, columns: Columns, start: int) -> list[Row]:
        """The first rows, read before anything is known about where the columns lie."""
        rows: list[Row] = []
        for line in self.lines[start : start + SAMPLE_LINES]:
            if line.index in self.headers and (rows or line.index > start + 1):
                break
            if not (row := self._row(columns, line)):
                continue
            if not row.proof and self.endings[line].is_all:
                break
            rows.append(row)
            if is_among(sum(row.key.value for row in rows if row.line.has_amount), self.totals):
                break
        return [row for row in rows if row.line.has_amount] or rows

    def _follow(self, table: PrintedTable) -> None:
        for line in self.lines[table.start :]:
            if table.rows and line.page > self.lines[line.index - 1].page:
                table.turn_page()
            if header := self.headers.get(line.index):
                table.meet_header(header)
                if table.starts_again(self.lines[header.last + 1 : header.last + 5]):
                    return
            if line.index not in table.breaks:
                table.meet_line(line, self._row(table.columns, line), self.endings[line])

    def _column_that_adds_up(self, table: PrintedTable) -> Box | None:
        """Of the many amounts in a wide table, the key is the one that the totals are made of."""
        figures = [figure for row in table.rows for figure in row.line.figures if not figure.is_fragment]
        for total in self.totals if len(table.rows) > 1 else ():
            for top in reversed(table.rows[0].line.figures):
                if is_among(sum(figure.value for figure in figures if overlap(figure.box, top.box) > 0), [total]):
                    return top.box
        return None

    def _row(self, columns: Columns, line: TextLine) -> Row | None:
        """Where the cells of a row are not level, its factors stand on a line next to its key."""
        row = columns.read(line) if line.figures else None
        if not row or row.proof or not self.rules.product or len(row.cells) >= 3:
            return row
        for index in (line.index - 1, line.index + 1, line.index - 2):
            if not 0 <= index < len(self.lines) or not (other := self.lines[index]).figures:
                continue
            steps = abs(line.steps_from(other))
            if steps < 3.2 and all(figure.box[2] < row.key.box[0] for figure in other.figures):
                joined = columns.read(line, other)
                is_better = joined and (joined.proof or (steps < 1.1 and joined.score > row.score + 1))
                is_a_row_itself = (own := columns.read(other)) and own.proof
                if joined and is_better and joined.key.box == row.key.box and not is_a_row_itself:
                    return joined
        return row
