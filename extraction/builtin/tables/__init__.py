"""Reads a list of rows from the geometry of its table."""

from collections.abc import Iterator, Sequence

from documents.appliances.layout import union
from documents.appliances.results import PageReading, Word
from extraction.builtin.tables.cells import EXACT, Columns, Row
from extraction.builtin.tables.figures import TextLine, text_lines
from extraction.builtin.tables.headers import Header, find_headers
from extraction.builtin.tables.percentages import Breakdown
from extraction.builtin.tables.rules import Rules, rules_of
from extraction.builtin.tables.search import Search
from extraction.builtin.tables.table import Table
from extraction.builtin.tables.texts import Prose, words_under
from extraction.findings import Finding, Reading
from extraction.parsing import Conventions, parse
from prompts.catalog import FieldSpec, Schema


def read_rows(
    spec: FieldSpec, schema: Schema, pages: Sequence[PageReading], conventions: Conventions, totals: dict[str, str]
) -> list[Finding]:
    """The cells that are printed, row by row. `totals` are the single values already read, for checking sums."""
    rules, lines = rules_of(schema, spec.name), text_lines(pages, conventions)
    if rules.percentages:
        return Breakdown(rules, rules.percentages, lines, totals).findings()
    headers = find_headers(lines, rules.headings)
    if rules.key:
        sums = [abs(float(totals[name])) for name in rules.totals if float(totals.get(name) or 0)]
        table = Search(rules, lines, headers, sums).best()
    else:
        table = _table_of_text(rules, lines, headers)
    return list(_findings(rules, table, lines, conventions)) if table else []


def _table_of_text(rules: Rules, lines: list[TextLine], headers: list[Header]) -> Table | None:
    """With no figure to go by, a row is a line under the header that fills two columns."""
    if not headers:
        return None
    header = max(headers, key=lambda header: len(header.names))
    table, previous = Table(Columns(rules, header), header.last + 1), lines[header.last]
    repeats = {other.last: other.first for other in headers if other.repeats(header)}
    table.breaks = {index for last, first in repeats.items() for index in range(first, last + 1)}
    is_open = True
    for line in lines[table.start :]:
        is_open = line.index in repeats or (is_open and line.steps_from(previous) < 5)
        if is_open and line.index not in table.breaks and len({header.over(s.box).box for s in line.segments}) > 1:
            table.rows.append(Row(line, {}, lines=[line]))
        previous = line
    return table if table.rows else None


def _findings(rules: Rules, table: Table, lines: list[TextLine], conventions: Conventions) -> Iterator[Finding]:
    header = table.columns.header
    prose = Prose(table, lines, header.of(rules.prose) if header else None).cells() if rules.prose else []
    for number, row in enumerate(table.rows):
        for name, column in rules.spec.columns.items():
            signals = {"probability": _probability(rules, table, row, name)}
            if name in row.cells:
                signals["settled"] = float(bool(row.proof) or (table.adds_up and name == rules.key))
                yield row.cells[name].finding(rules.spec.name, number, name, signals)
                continue
            words: list[tuple[int, Word]] = prose[number] if name == rules.prose else []
            if name not in (rules.prose, *rules.numeric) and header and (heading := header.of(name)):
                words = [(row.line.page, word) for word in words_under(header, heading, row)]
            quote = " ".join(word.text for _, word in words)
            values = [value for value in parse(column.kind, quote, conventions) if value in (column.choices or [value])]
            if values:
                signals["probability"] *= min(word.confidence or 1 for _, word in words)
                box = union(word.box for page, word in words if page == words[0][0])
                reading = Reading(value=values[0], quote=quote, page=words[0][0], box=box)
                yield Finding(field=rules.spec.name, row=number, column=name, signals=signals, **dict(reading))


def _probability(rules: Rules, table: Table, row: Row, name: str) -> float:
    """High only where a sum bears out the list, and a heading or a product the column."""
    header = table.columns.header
    is_headed = bool(header and name in header.names)
    is_confirmed = table.adds_up and (len(table.rows) > 1 or bool(row.proof))
    if name not in row.cells:
        return 0.95 if is_confirmed and is_headed else 0.85 if is_confirmed or is_headed else 0.6
    if not is_confirmed:
        return 0.9 if row.proof or (table.adds_up and name == rules.key) else 0.6
    if name == rules.key:
        return 0.99 if row.proof or is_headed else 0.9
    return 0.99 if row.proof and is_headed else 0.9 if row.proof == EXACT or is_headed else 0.6
