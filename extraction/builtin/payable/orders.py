"""Tells the buyer's purchase order from the seller's own order number, where an invoice prints both."""

from extraction.builtin.joint import Choices
from extraction.builtin.lexicon import LONGEST_CAPTION
from extraction.builtin.options import Option
from extraction.builtin.payable.preferring import prefer
from extraction.builtin.payable.wording import meanings_in


def choose_buyers_order(choices: Choices) -> None:
    options = choices.get("order_number", [])
    buyers = [option for option in options if _is_the_buyers(option)]
    if buyers and options[0].candidate and options[0] is not buyers[0]:
        prefer(choices, "order_number", buyers[0].candidate, options[0].probability)


def _is_the_buyers(option: Option) -> bool:
    """Say whether the order's label before the value, in its cell or else in the one to the left, is the buyer's."""
    if not option.candidate or option.label < 0.5:
        return False
    cell, start, _ = option.candidate.parts[0]
    caption = [token for token in cell.tokens if token[1] <= start] or (cell.before.tokens if cell.before else [])
    return "buyers" in meanings_in("orders", caption[-LONGEST_CAPTION:])
