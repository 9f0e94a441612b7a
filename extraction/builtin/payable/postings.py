"""An invoice's lines that hold amounts, each with what its words say about them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from extraction.builtin.candidates import Candidate, typed_candidates
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import LABEL
from extraction.builtin.payable.wording import meanings_in
from extraction.memo import once_per_document
from prompts.fields import Kind

ROUNDING = Decimal("0.02")
SMALLEST_WHOLE_AMOUNT = 100  # Where no amount has cents, smaller numbers are counts and days.
_MASKED_CARD = re.compile(r"(?:\*|[Xx]{4} ?)\d{4}(?![\d.,])")


def size(candidate: Candidate) -> Decimal:
    return abs(Decimal(candidate.value))


def is_about(first: Decimal, second: Decimal) -> bool:
    return abs(first - second) <= ROUNDING


def has_price(document: DocumentText, cell: TextCell) -> bool:
    """Whether the cell holds an amount with cents. A date such as 04.03.26 only looks like one."""
    if "cents" not in cell.traits:
        return False
    dates = document.find(Kind.DATE, cell)
    amounts = (span for span in document.find(Kind.AMOUNT, cell) if "." in span.values[0])
    return any(not any(date.start <= span.start < date.end for date in dates) for span in amounts)


def is_an_item(document: DocumentText, cell: TextCell) -> bool:
    """Whether the cell describes an amount on its line. A total with a caption of its own only shares the line."""
    row = document.rows[cell.row]
    rest = row[row.index(cell) :]
    labels = (hit.levels for other in rest[1:] for hit in other.hits)
    is_beside_a_total = any(LABEL in (levels.get("amount_due"), levels.get("gross_total")) for levels in labels)
    return not is_beside_a_total and any(has_price(document, other) for other in rest)


@dataclass(eq=False)
class Posting:
    cells: list[TextCell]
    amounts: list[Candidate]  # From left to right.
    heading: list[TextCell]  # The line before, if it has no amount.

    @cached_property
    def meanings(self) -> set[str]:
        """The word lists of `[totals]` that the line has a phrase of."""
        found = _meanings(self.cells)
        if self.is_captioned_as_due:
            found -= {"payment", "advance", "withheld"}  # As in "payment due" and "due after retention".
        if any(_MASKED_CARD.search(cell.text) for cell in self.cells):
            found.add("payment")
        if self.cells[0].text.startswith(("./.", "- ", "– ")) or self.amounts[-1].value.startswith("-"):
            found.add("deduction")
        return found

    @cached_property
    def heading_meanings(self) -> set[str]:
        """Those of the heading, for a line that is no sum itself."""
        is_a_sum = self.has_label_of("net_total") or self.has_label_of("gross_total")
        return set() if is_a_sum else _meanings(self.heading)

    @property
    def page(self) -> int:
        return self.cells[0].page

    @property
    def largest(self) -> Decimal:
        return max(map(size, self.amounts))

    @property
    def is_tax(self) -> bool:
        return self.has_label_of("tax_total") or "other_tax" in self.meanings

    @property
    def is_only_tax(self) -> bool:
        is_a_total = self.has_label_of("gross_total") or self.has_label_of("amount_due")
        return self.is_tax and len(self.amounts) == 1 and not is_a_total

    @property
    def is_captioned_as_due(self) -> bool:
        """Whether it has a full label of the amount due, and no mere hint."""
        return any(hit.levels.get("amount_due") == LABEL for cell in self.cells for hit in cell.hits)

    def has_label_of(self, name: str) -> bool:
        return any(hit.levels.get(name, 0) > 0 for cell in self.cells for hit in cell.hits)

    def amount_of(self, value: Decimal) -> Candidate | None:
        return next((amount for amount in reversed(self.amounts) if is_about(size(amount), abs(value))), None)


def _meanings(cells: list[TextCell]) -> set[str]:
    found = meanings_in("totals", [token for cell in cells for token in cell.tokens])
    if "invoice" in found and ("advance" in found or ("deduction" in found and "payment" not in found)):
        found.add("earlier")
    elif "earlier" in found and "payment" in found:  # A payment on an earlier invoice.
        found.remove("earlier")
    return found - {"earlier", "outlay"} if "old_balance" in found else found


@once_per_document
def postings_of(document: DocumentText) -> list[Posting]:
    candidates = typed_candidates(document, Kind.AMOUNT)
    amounts = [candidate for candidate in candidates if "." in candidate.value]
    by_row = defaultdict(list)
    for amount in amounts or [candidate for candidate in candidates if size(candidate) >= SMALLEST_WHOLE_AMOUNT]:
        by_row[amount.cell.row].append(amount)
    return [
        Posting(document.rows[row], own, document.rows[row - 1] if row and row - 1 not in by_row else [])
        for row, own in by_row.items()
    ]
