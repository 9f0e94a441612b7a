"""The two notations in which OCR models write tables, as rows of cells. A merged cell's text stands once."""

import re

import lxml.html

from documents.appliances import reasons
from documents.appliances.protocol import Failure

Rows = list[list[str]]

_OTSL_CELL = re.compile(r"<(?:fcel|ecel|lcel|ucel|xcel|ched|rhed|srow)>")
_WIDEST_SPAN = 100
_MOST_COLUMNS = 300


def from_otsl(otsl: str) -> Rows:
    return _rectangular([_within_limit(_OTSL_CELL.split(line)[1:]) for line in otsl.split("<nl>")])


def from_html(html: str) -> Rows:
    rows: Rows = []
    covered_until: dict[int, int] = {}  # For each column, the row at which a cell from above ends.
    for number, line in enumerate(lxml.html.fromstring(html).iter("tr")):
        row: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while covered_until.get(len(row), 0) > number:
                row.append("")
            for line_break in cell.iter("br"):
                line_break.tail = f" {line_break.tail or ''}"
            for text in ["".join(map(str, cell.itertext())), *[""] * (_span(cell.get("colspan", "")) - 1)]:
                covered_until[len(row)] = number + _span(cell.get("rowspan", ""))
                row.append(text)
        rows.append(_within_limit(row))
    return _rectangular(rows)


def _within_limit(row: list[str]) -> list[str]:
    """Return the row, or raise if it is too wide, since every other row is padded to the widest."""
    if len(row) > _MOST_COLUMNS:
        raise Failure("output", reasons.MODEL_TABLE_TOO_WIDE.format(limit=_MOST_COLUMNS))
    return row


def _span(attribute: str) -> int:
    return min(int(attribute[:9]), _WIDEST_SPAN) if attribute.isdecimal() else 1


def _rectangular(rows: Rows) -> Rows:
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows if any(row)]
