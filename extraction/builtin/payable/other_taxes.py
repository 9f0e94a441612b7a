"""Tells taxes that are no VAT, such as insurance tax, by the words beside or over their amounts."""

from decimal import Decimal

from extraction.builtin.payable.postings import Posting, size
from extraction.builtin.payable.wording import meanings_in

OTHER_TAX = "other_tax"


def other_taxes(postings: list[Posting]) -> set[Decimal]:
    """The amounts that such a tax's name stands with."""
    found = set()
    for posting in postings:
        for amount in posting.amounts:
            heading = amount.cell.above
            is_headed = heading and "cents" not in heading.traits and OTHER_TAX in meanings_in("totals", heading.tokens)
            if OTHER_TAX in posting.meanings or is_headed:
                found.add(size(amount))
    return found
