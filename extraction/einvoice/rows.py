"""Finds an e-invoice's rows on its pages."""

from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal

from rapidfuzz import fuzz

from extraction import doubts
from extraction.einvoice.printed import Printed, PrintedMatch
from extraction.findings import Finding
from extraction.parsing import squash
from prompts.catalog import FieldSpec
from prompts.fields import Kind

WORDING_REACH = 3  # Lines above and below a row's amount that may hold its description,
FIGURE_REACH = 1  # and its other figures.
TRIES = 4  # Occurrences of an amount that are considered.
CENT = Decimal("0.01")

Row = dict[str, str]
Placement = dict[str, PrintedMatch]


def locate_rows(spec: FieldSpec, rows: list[Row], printed: Printed, *, in_order: bool, bare: bool) -> Iterator[Finding]:
    line = 0
    for index, row in enumerate(rows):
        main = {column: value for column, value in row.items() if spec.columns[column].blocking}
        anchor, placed = _place(spec, main, printed, line)
        if anchor and in_order and (len(placed) > 2 or "description" in placed):
            line = anchor.cell.line + 1
        if anchor and len(main) < len(row):
            placed = _with_details(spec, row, printed, anchor, placed)
        for column, cell in spec.columns.items():
            finding = Finding(field=spec.name, row=index, column=column, value=row.get(column))
            if not cell.blocking and column not in placed and not (bare and finding.value):
                continue  # The pages need not print a detail, and one that they do not show is not taken.
            if finding.value is None:
                yield finding
            elif column in placed:
                yield finding.model_copy(update=dict(placed[column].reading(finding.value)))
            elif anchor and cell.blocking and _goes_without_saying(column, cell.kind, row, placed):
                yield finding.model_copy(update=dict(anchor.reading(finding.value), derived=True))
            else:
                yield finding.model_copy(update={"doubt": doubts.NOT_LOCATED})


def _goes_without_saying(column: str, kind: Kind, row: Row, placed: Placement) -> bool:
    """Return whether a cell need not be printed: a code, a zero tax, a quantity of one or an implied price."""
    if kind in (Kind.CHOICE, Kind.TEXT):
        return kind is Kind.CHOICE
    if column in ("rate", "tax"):
        return not Decimal(row[column])
    quantity, price = (Decimal(row.get(name, 0)) for name in ("quantity", "unit_price"))
    multiplies = "amount" in placed and abs(quantity * price - Decimal(row["amount"])) <= CENT
    return multiplies and (quantity == 1 or (column == "unit_price" and "quantity" in placed))


def _place(spec: FieldSpec, row: Row, printed: Printed, first_line: int) -> tuple[PrintedMatch | None, Placement]:
    """Find a row: of the next places that show one of its amounts, the one with most of its other cells nearby."""
    tried = []
    for column, cell in spec.columns.items():
        if cell.kind is Kind.AMOUNT and column in row:
            occurrences = printed.numbers(row[column])
            start = bisect_left(occurrences, first_line, key=lambda seen: seen.cell.line)
            anchors = (seen for seen in occurrences[start : start + TRIES] if not seen.is_percentage)
            tried += [(seen, _around(spec, row, printed, column, seen)) for seen in anchors]
    tried = [(anchor, placed) for anchor, placed in tried if "description" not in row or _is_a_row(anchor, placed)]
    return max(reversed(tried), key=lambda pair: _closeness(*pair), default=(None, {}))


def _is_a_row(anchor: PrintedMatch, placed: Placement) -> bool:
    """Return whether another of the row's cells stands beside the amount. A lone amount may as well be a total."""
    return any(
        seen is not anchor and abs(seen.cell.line - anchor.cell.line) <= FIGURE_REACH for seen in placed.values()
    )


def _closeness(anchor: PrintedMatch, placed: Placement) -> tuple[float, int, bool]:
    """Rank a placement by how close its cells are, then by the earliest line, then by a rightmost amount."""
    together = sum(1 / (1 + abs(seen.cell.line - anchor.cell.line)) ** 0.5 for seen in placed.values())
    rightmost = max(placed, key=lambda column: (placed[column].cell.box[0], placed[column].start))
    return round(together, 3), -anchor.cell.line, rightmost == "amount"


def _around(spec: FieldSpec, row: Row, printed: Printed, column: str, anchor: PrintedMatch) -> Placement:
    placed, line = {column: anchor}, anchor.cell.line
    for name, cell in spec.columns.items():
        if name in placed or name not in row or cell.kind is Kind.CHOICE:
            continue
        find = _wording_near if cell.kind is Kind.TEXT else _numbers_near
        free = (seen for seen in find(row[name], printed, line) if all(seen is not taken for taken in placed.values()))
        if best := min(
            free, key=lambda seen: (abs(seen.cell.line - line), seen.start > 0, -seen.cell.box[0]), default=None
        ):
            placed[name] = best
    return placed


def _with_details(spec: FieldSpec, row: Row, printed: Printed, anchor: PrintedMatch, placed: Placement) -> Placement:
    """Add the places of the columns that only describe the row, such as its article number."""
    placed, line = dict(placed), anchor.cell.line
    for name in (name for name in row if not spec.columns[name].blocking):
        find = _numbers_near if spec.columns[name].kind is Kind.NUMBER else _word_near
        free = (seen for seen in find(row[name], printed, line) if all(seen is not taken for taken in placed.values()))
        if best := min(free, key=lambda seen: abs(seen.cell.line - line), default=None):
            placed[name] = best
    return placed


def _word_near(value: str, printed: Printed, line: int) -> Iterator[PrintedMatch]:
    for cells in printed.lines[max(line - FIGURE_REACH, 0) : line + WORDING_REACH + 1]:
        for cell in cells[:50]:
            start = f" {cell.text} ".find(f" {value} ")
            if start >= 0:
                yield PrintedMatch(cell, start, start + len(value), [value])


def _numbers_near(value: str, printed: Printed, line: int) -> list[PrintedMatch]:
    occurrences = printed.numbers(value)
    start, end = (
        bisect_left(occurrences, edge, key=lambda seen: seen.cell.line)
        for edge in (line - FIGURE_REACH, line + FIGURE_REACH + 1)
    )
    return occurrences[start:end][:50]


def _wording_near(value: str, printed: Printed, line: int) -> Iterator[PrintedMatch]:
    """Yield the cells near a line that hold the text, or one of the lines that it is wrapped into."""
    wanted = squash(value)[:300]
    for cells in printed.lines[max(line - WORDING_REACH, 0) : line + WORDING_REACH + 1]:
        for cell in cells[:50]:
            text = squash(cell.text)
            if len(text) >= min(len(wanted), 4) and not text.isdecimal() and fuzz.partial_ratio(text, wanted) >= 90:
                yield PrintedMatch(cell, 0, len(cell.text), [value])
