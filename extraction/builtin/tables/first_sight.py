"""Reads a table that nobody has taught, by its headings, its geometry and its arithmetic."""

from collections.abc import Sequence

from documents.appliances.layout import union
from documents.appliances.results import PageReading, Word
from extraction.builtin.tables.cells import Columns, Row, lost_count
from extraction.builtin.tables.figures import TextLine
from extraction.builtin.tables.headers import Header, find_headers
from extraction.builtin.tables.legibility import legibility
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.search import Search
from extraction.builtin.tables.table import PrintedTable
from extraction.builtin.tables.texts import Prose, words_under
from extraction.builtin.tables.weights import Chance, Proof
from extraction.findings import Finding
from extraction.parsing import Conventions, parse, squash
from prompts.catalog import FieldSpec

END_OF_TEXT_TABLE = 5  # A gap, in text heights.


def read_on_first_sight(
    rules: TableRules,
    pages: Sequence[PageReading],
    lines: list[TextLine],
    conventions: Conventions,
    totals: Sequence[float],
) -> list[Finding]:
    """The cells that are printed, row by row. `totals` are the amounts that the rows may add up to."""
    spec, headers = rules.spec, find_headers(lines, rules.headings)
    table = Search(rules, lines, headers, list(totals)).best() if rules.key else _table_of_text(rules, lines, headers)
    if not table:
        return []
    header = table.columns.header
    prose = Prose(table, lines, header.of(rules.prose) if header else None).cells() if rules.prose else []
    amounts = {row.key.quote for row in table.rows if row.cells and row.key.has_cents}
    findings = []
    for number, row in enumerate(table.rows):
        is_scanned = pages[row.line.page - 1].source == "ocr"
        for name in (name for name in spec.columns if name not in rules.details):
            finding = Finding(field=spec.name, row=number, column=name)
            finding.signals["probability"] = _probability(rules, table, row, name)
            if name in rules.numeric:
                cell = _number_cell(finding, table, row) or (_lost_count(finding, table, row) if is_scanned else None)
            else:
                words = prose[number] if name == rules.prose else words_under(header, name, row)
                if not row.proof and any(word.text in amounts for _, word in words):  # It has swallowed a price.
                    finding.signals["probability"] = min(finding.signals["probability"], Chance.LIKELY)
                cell = _text_cell(finding, spec.columns[name], words, conventions)
                if not cell and words and any(squash(word.text) for _, word in words):
                    cell = Finding(field=spec.name, row=number, column=name, signals={"probability": Chance.EVEN})
            findings += [cell] if cell else []
    if not rules.product and len(findings) < len(table.rows) * len(spec.columns):
        for finding in findings:  # With no product to show that a row is whole, an empty cell may have been missed.
            finding.signals["probability"] = min(finding.signals["probability"], Chance.LIKELY)
    return findings


def _table_of_text(rules: TableRules, lines: list[TextLine], headers: list[Header]) -> PrintedTable | None:
    """Read a table without numbers. A row is a line under the header that fills two columns."""
    if not headers:
        return None
    header = max(headers, key=lambda header: len(header.names))
    table, previous = PrintedTable(Columns(rules, header), header.last + 1), lines[header.last]
    repeats = {other.last: other.first for other in headers if other.repeats(header)}
    table.breaks = {index for last, first in repeats.items() for index in range(first, last + 1)}
    is_open = True
    for line in lines[table.start :]:
        is_open = line.index in repeats or (is_open and line.steps_from(previous) < END_OF_TEXT_TABLE)
        if is_open and line.index not in table.breaks and len({header.over(s.box).box for s in line.segments}) > 1:
            table.rows.append(Row(line, {}, lines=[line]))
        previous = line
    return table if table.rows else None


def _number_cell(finding: Finding, table: PrintedTable, row: Row) -> Finding | None:
    if not (figure := row.cells.get(finding.column)):
        return None
    finding.signals["settled"] = float(bool(row.proof) or (table.adds_up and figure is row.key))
    return figure.finding(finding.field, finding.row or 0, finding.column, finding.signals)


def _lost_count(finding: Finding, table: PrintedTable, row: Row) -> Finding | None:
    """Derive a count from price and amount, where a heading shows that OCR missed a lone digit."""
    product, header = table.columns.rules.product, table.columns.header
    if not (product and header and finding.column == product.of[0] and header.of(finding.column)):
        return None
    price = row.cells.get(product.of[1])
    if not price or not (count := lost_count(price.value, row.key.value)):
        return None
    derived = row.key.finding(finding.field, finding.row or 0, finding.column, {"probability": Chance.LIKELY})
    return derived.model_copy(update={"value": str(count), "derived": True})


def _text_cell(
    finding: Finding, column: FieldSpec, words: list[tuple[int, Word]], conventions: Conventions
) -> Finding | None:
    quote = " ".join(word.text for _, word in words)
    values = [value for value in parse(column.kind, quote, conventions) if value in (column.choices or [value])]
    if not values:
        return None
    finding.value, finding.quote, finding.page = values[0], quote, words[0][0]
    finding.box = union(word.box for page, word in words if page == finding.page)
    finding.signals["probability"] *= legibility(column.kind, [word for _, word in words])
    return finding


def _probability(rules: TableRules, table: PrintedTable, row: Row, name: str) -> float:
    """The chance that a cell is right: high if the rows add up, and a heading or a product confirms the column."""
    header = table.columns.header
    is_headed = bool(header and name in header.names)
    is_named = bool(header and rules.prose in header.names and row.line.names_something)
    is_confirmed = table.adds_up and (len(table.rows) > 1 or bool(row.proof) or (table.meets_total and is_named))
    if name not in row.cells:
        return (
            Chance.CONFIRMED_TEXT
            if is_confirmed and is_headed
            else Chance.LIKELY
            if is_confirmed or is_headed
            else Chance.GUESSED
        )
    if not is_confirmed:
        return Chance.HALF_PROVEN if row.proof or (table.adds_up and name == rules.key) else Chance.GUESSED
    if name == rules.key:
        return Chance.PROVEN if row.proof or is_headed else Chance.HALF_PROVEN
    if row.proof and (is_headed or _is_plain_which_factor(rules, table, row)):
        return Chance.PROVEN
    return Chance.HALF_PROVEN if row.proof == Proof.EXACT or is_headed else Chance.GUESSED


def _is_plain_which_factor(rules: TableRules, table: PrintedTable, row: Row) -> bool:
    """Whether count and price are in their columns, and a heading or their cents tell which is which."""
    if not rules.product or not all(table.columns.holds(name, row.cells[name]) for name in rules.product.of):
        return False
    header, (count, price) = table.columns.header, (row.cells[name] for name in rules.product.of)
    return bool(header and header.names & set(rules.product.of)) or count.decimals < price.decimals
