"""Settles what is left to pay: nothing once the total is paid, and the total itself when nothing is deducted."""

from decimal import Decimal

from extraction.builtin.joint import Choices
from extraction.builtin.payable.postings import Posting, size
from extraction.builtin.payable.preferring import STATED, best_amount, best_value, prefer
from extraction.builtin.payable.reckoning import SETTLING

CHANGING = SETTLING | {"old_balance", "earlier"}  # A line of these kinds can part the amount due from the total.


def choose_amount_due(postings: list[Posting], choices: Choices) -> None:
    gross = best_amount(choices, "gross_total")
    if not gross or "amount_due" not in choices:
        return
    if _is_only_the_net_total(postings, choices, gross):
        mistaken = choices["amount_due"].pop(0)
        prefer(choices, "amount_due", choices["gross_total"][0].candidate, mistaken.probability)
    if not _choose_when_paid(postings, choices, gross) and _nothing_is_deducted(postings, choices, gross):
        total = choices["gross_total"][0]
        rivals = (one for one in choices["amount_due"] if one.value is not None and Decimal(one.value) != gross)
        doubt = sum(rival.probability for rival in rivals if rival.label)
        ranked = choices["amount_due"][0]
        prefer(choices, "amount_due", ranked.candidate or total.candidate, min(total.probability, STATED, 1 - doubt))


def _is_only_the_net_total(postings: list[Posting], choices: Choices, gross: Decimal) -> bool:
    """Say whether the ranker took a plain "Total" before tax for the amount due. A caption may still demand it."""
    net = best_amount(choices, "net_total")
    if not net or net == gross or best_amount(choices, "amount_due") != net:
        return False
    return not any(posting.amount_of(net) and posting.is_captioned_as_due for posting in postings)


def _choose_when_paid(postings: list[Posting], choices: Choices, gross: Decimal) -> bool:
    """Choose a balance of zero that follows a payment of the whole total, as on a hotel's bill."""
    for at, posting in enumerate(postings):
        if "payment" in posting.meanings and "old_balance" not in posting.meanings and posting.amount_of(gross):
            balances = [one for one in postings[at + 1 :] if one.has_label_of("amount_due")]
            zero = next((one.amounts[-1] for one in balances if not one.largest), None)
            if zero and all(one.largest in (0, abs(gross)) or one.has_label_of("gross_total") for one in balances):
                prefer(choices, "amount_due", zero, STATED)
                prefer(choices, "prepaid_amount", posting.amount_of(gross), STATED)
                return True
    return False


def _nothing_is_deducted(postings: list[Posting], choices: Choices, gross: Decimal) -> bool:
    if best_amount(choices, "amount_due") not in (None, gross) or best_amount(choices, "prepaid_amount"):
        return False
    if best_value(choices, "payment_method") in ("paid", "card"):
        return False
    return not any(posting.meanings & CHANGING and _may_change_total(posting, gross) for posting in postings)


def _may_change_total(posting: Posting, gross: Decimal) -> bool:
    """A sentence that only asks for the total does not."""
    amount = size(posting.amounts[-1])
    return bool(amount) and (amount != abs(gross) or "deduction" in posting.meanings or len(posting.cells) > 1)
