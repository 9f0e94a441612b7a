"""Whose block of an invoice's head a line stands in: the seller's or the buyer's."""

from collections.abc import Iterator
from itertools import islice

from extraction.builtin.lexicon import LABEL, Hit
from extraction.einvoice.printed import Printed, PrintedMatch, PrintedText
from extraction.parsing import squash

PARTIES = ("seller_name", "buyer_name")
BLOCK_LINES = 10


def heading_of(printed: Printed, seen: PrintedMatch) -> str | None:
    """Return the party named by the nearest heading above a match, such as "Bill to". A blank line ends a block."""
    cell = seen.cell
    top, height = cell.box[1], cell.box[3] - cell.box[1]
    for line in printed.lines[max(cell.line - BLOCK_LINES, 0) : cell.line + 1][::-1]:
        column = [other for other in line if other.page == cell.page and _leads_to(other, cell)]
        if column and top - column[-1].box[3] > 1.7 * height:
            return None
        for other in reversed(column):
            top = other.box[1]
            levels = other.labels[0].levels if other.labels else {}
            party = next((name for name in PARTIES if levels.get(name) == LABEL), None)
            if party and _is_heading(other, other.labels[0], seen.start if other is cell else None):
                return party
    return None


def named_under(printed: Printed, party: str) -> Iterator[PrintedMatch]:
    """Yield the name that follows each heading of this party: the first words that are no label."""
    for cell, hit in printed.labelled(party, LABEL):
        start = len(cell.text) - len(cell.text[hit.end :].lstrip(" :"))
        if hit.start == 0 and ":" in cell.text[hit.end : start] and _is_wording(cell.text[start:]):
            yield PrintedMatch(cell, start, len(cell.text), [cell.text[start:]])
        elif _is_heading(cell, hit, None):
            below = (other for other in printed.under(cell, 2) if ":" not in other.text and _is_wording(other.text))
            yield from (PrintedMatch(other, 0, len(other.text), [other.text]) for other in islice(below, 1))


def _leads_to(other: PrintedText, cell: PrintedText) -> bool:
    """Return whether it is in the cell's column, or in that of the label to the cell's left."""
    labelled = cell.left and (cell.left.text.endswith(":") or cell.left.labels)
    left = cell.left.box[0] if cell.left and labelled else cell.box[0]
    return other.box[2] > left and other.box[0] < cell.box[2]


def _is_heading(cell: PrintedText, hit: Hit, limit: int | None) -> bool:
    """Return whether a label is all there is before `limit`."""
    return hit.end <= (len(cell.text) if limit is None else limit) and not squash(
        cell.text[: hit.start] + cell.text[hit.end : limit]
    )


def _is_wording(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 3 + 2 * sum(map(str.isdecimal, text))
