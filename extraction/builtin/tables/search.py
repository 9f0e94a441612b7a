"""Tries the places where a table could start, and keeps the most convincing one."""

from collections.abc import Iterator

from documents.appliances.results import Box
from extraction.builtin.tables.cells import Columns, Row
from extraction.builtin.tables.endings import Endings
from extraction.builtin.tables.figures import TextLine, overlap
from extraction.builtin.tables.headers import Header
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.table import PrintedTable, is_among
from extraction.builtin.tables.weights import Merit, Proof

MOST_STARTS = 6  # Of each sort, with and without a header. Each is followed to the end of the document.
SAMPLE_LINES = 80
LINES_TO_FIRST_ROW = 8
LINES_BETWEEN_RUNS = 4
LINES_TO_SUM = 5
LINES_THAT_SHOW_A_COPY = 4
NEXT_LINE, SAME_LINE = 3.2, 1.1  # The most text heights between the cells of one row, with and without proof.
FEW_HEADINGS, DISTRUST_OF_ADJUSTED = 2, 4  # The latter is an exponent.


def merit(table: PrintedTable) -> float:
    """Points for adding up, for products that hold, and for headings; fewer where the rows name nothing."""
    header, rows = table.columns.header, table.rows
    names = header.names if header else frozenset()
    has_prose = table.columns.rules.prose in names
    # With few headings, a product that holds only after some adjustment is likely a line of tax.
    proven = sum(
        (row.proof / Proof.EXACT) ** (1 if len(names) > FEW_HEADINGS else DISTRUST_OF_ADJUSTED) for row in rows
    ) / len(rows)
    confirmed = Merit.MEETS_TOTAL * table.meets_total or Merit.MEETS_PRINTED_SUM * table.meets_sum
    if not (header or proven or len(rows) > 1):
        confirmed *= Merit.LONE_BARE_ROW * table.meets_sum
    nameless = 0 if has_prose else sum(not row.line.names_something for row in rows) / len(rows)
    headed = Merit.PER_KNOWN_HEADING * len(names) + Merit.HEADING_FOR_TEXT * has_prose
    return confirmed + Merit.ALL_ROWS_PROVEN * proven + headed + Merit.ALL_ROWS_NAMELESS * nameless


class Search:
    def __init__(self, rules: TableRules, lines: list[TextLine], headers: list[Header], totals: list[float]) -> None:
        self.rules, self.lines, self.totals = rules, lines, totals
        self.headers = {header.first: header for header in headers}
        self.endings = Endings(rules.endings)

    def best(self) -> PrintedTable | None:
        tables = [table for header in self._headers() if (table := self._read(header, header.last + 1))]
        if not any(table.adds_up and merit(table) > Merit.AMPLE for table in tables):
            tables += [table for start in self._bare_starts() if (table := self._read(None, start))]
        return max((table for table in tables if merit(table) > Merit.LEAST), key=merit, default=None)

    def _headers(self) -> list[Header]:
        distinct: dict[tuple[frozenset[str], int], Header] = {}
        for header in self.headers.values():
            if any(line.figures for line in self.lines[header.last + 1 : header.last + 1 + LINES_TO_FIRST_ROW]):
                distinct.setdefault((header.names, len(header.headings)), header)
        return sorted(distinct.values(), key=lambda header: -len(header.names))[:MOST_STARTS]

    def _bare_starts(self) -> Iterator[int]:
        """The first line of each run of lines with amounts."""
        starts, last = 0, None
        for line in self.lines:
            if not line.has_amount or len(line.segments) < 2 or starts == MOST_STARTS:
                continue
            is_sum = self.endings[line].is_all
            if not is_sum and (last is None or line.index - last > LINES_BETWEEN_RUNS):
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
        table.meets_sum = table.meets_sum or self._is_summed_below(table)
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
                if table.starts_again(self.lines[header.last + 1 : header.last + 1 + LINES_THAT_SHOW_A_COPY]):
                    return
            if line.index not in table.breaks:
                table.meet_line(line, self._row(table.columns, line), self.endings[line])

    def _is_summed_below(self, table: PrintedTable) -> bool:
        """Whether rows that all multiply out have their sum printed under them, in whichever column."""
        if table.meets_total or not table.rows or not all(row.proof for row in table.rows):
            return False
        below = self.lines[table.rows[-1].line.index + 1 :][:LINES_TO_SUM]
        amounts = (figure.value for line in below for figure in line.figures if figure.has_cents)
        return is_among(sum(row.key.value for row in table.rows), amounts)

    def _column_that_adds_up(self, table: PrintedTable) -> Box | None:
        """Find the column of a wide table whose amounts add up to one of the totals."""
        figures = [figure for row in table.rows for figure in row.line.figures if not figure.is_fragment]
        for total in self.totals if len(table.rows) > 1 else ():
            for top in reversed(table.rows[0].line.figures):
                if is_among(sum(figure.value for figure in figures if overlap(figure.box, top.box) > 0), [total]):
                    return top.box
        return None

    def _row(self, columns: Columns, line: TextLine) -> Row | None:
        """Read the row whose key is on this line. Its count and price may stand on a line next to it."""
        row = columns.read(line) if line.figures else None
        if not row or row.proof or not self.rules.product or len(row.cells) >= 3:
            return row
        for index in (line.index - 1, line.index + 1, line.index - 2):
            if not 0 <= index < len(self.lines) or not (other := self.lines[index]).figures:
                continue
            steps = abs(line.steps_from(other))
            if steps < NEXT_LINE and all(figure.box[2] < row.key.box[0] for figure in other.figures):
                joined = columns.read(line, other)
                is_better = joined and (
                    joined.proof or (steps < SAME_LINE and joined.score > row.score + Proof.GAIN_FROM_A_NEIGHBOUR)
                )
                is_a_row_itself = (own := columns.read(other)) and own.proof
                if joined and is_better and joined.key.box == row.key.box and not is_a_row_itself:
                    return joined
        return row
