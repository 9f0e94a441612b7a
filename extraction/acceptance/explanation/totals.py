"""Checks the totals: they are where the page's sums lead, and every other total on the page is explained."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import takewhile

from extraction.acceptance.explanation import reasons
from extraction.acceptance.explanation.found_values import FoundValues
from extraction.builtin.document_text import DocumentText
from extraction.builtin.payable.postings import Posting, is_about, size
from extraction.builtin.payable.reckoning import SETTLING, Reckoning, reckon
from extraction.builtin.payable.tax_lines import OTHER_TAX, other_taxes
from extraction.builtin.payable.wording import meanings_in
from extraction.builtin.surroundings import surroundings_of
from prompts.fields import Kind

CAPTIONED = 0.5  # The least strength of a caption that makes an amount a total.
ROUNDED_OFF = 1  # A total may be rounded to whole units.
RUN_ON = 6  # Lines under the gross total, in which a sum may carry on.
MOST_POSTINGS = 300  # That are searched for further totals, from both ends of the document.


def doubt_about_total(document: DocumentText, postings: list[Posting], answer: FoundValues) -> str:
    if not (gross := abs(answer.amount("gross_total") or Decimal(0))):
        return ""
    reckoning = reckon(postings)
    if reckoning and (doubt := _against_reckoning(reckoning, answer, gross)):
        return doubt
    if reckoning and reckoning.has_taxed_payments and not _is_metered(document):
        return reasons.EARLIER_INVOICES
    used = reckoning.used if reckoning else []
    places = [at for at, posting in enumerate(postings) if posting.amount_of(gross)]
    following = [posting for posting in postings[places[-1] + 1 :] if posting not in used] if places else []
    if any({"earlier", "deduction"} <= posting.meanings for posting in following):
        return reasons.EARLIER_INVOICES
    explained = _explained(answer, reckoning, postings, gross)
    items = {abs(amount) for amount in answer.amounts("line_items", "amount")} - {0}
    runs = (takewhile(lambda one: not _is_item(one, items), postings[at + 1 : at + 1 + RUN_ON]) for at in places[-3:])
    carried_on = any(_sum_carries_on(run, gross, explained) for run in runs)
    return reasons.FURTHER_TOTAL if carried_on or _has_further_total(document, postings, answer, explained) else ""


def doubt_about_tax(postings: list[Posting], answer: FoundValues) -> str:
    """An insurance tax within the tax total needs a tax line that says so."""
    categories, taxes = answer.column("tax_lines", "category"), answer.column("tax_lines", "tax")
    charged = {abs(Decimal(tax)) for row, tax in taxes.items() if categories.get(row) != OTHER_TAX}
    if OTHER_TAX not in categories.values():
        charged.add(abs(answer.amount("tax_total") or Decimal(0)))
    return reasons.NOT_VAT if (charged - {0}) & other_taxes(postings) else ""


def _against_reckoning(reckoning: Reckoning, answer: FoundValues, gross: Decimal) -> str:
    own = {size(one) for one in (reckoning.net, reckoning.tax, reckoning.gross) if one}
    given = {abs(amount) for name in ("net_total", "tax_total") if (amount := answer.amount(name))} | {gross}
    is_what_is_left = reckoning.due is not None and gross == size(reckoning.due) != size(reckoning.gross)
    if (given & reckoning.superseded) - own or is_what_is_left:
        return reasons.SUMS_DIFFER
    if reckoning.tax and reckoning.due and gross not in own | reckoning.superseded:
        return reasons.FURTHER_TOTAL  # Another total has its own net, tax, payments and remainder.
    return "" if reckoning.is_proven else reasons.EARLIER_INVOICES


def _is_metered(document: DocumentText) -> bool:
    return any("metered" in meanings_in("totals", cell.tokens) for cell in document.cells)


def _explained(
    answer: FoundValues, reckoning: Reckoning | None, postings: list[Posting], gross: Decimal
) -> set[Decimal]:
    """The amounts that follow from the totals."""
    amounts = {abs(answer.amount(name) or Decimal(0)) for name in ("net_total", "tax_total", "prepaid_amount")}
    amounts |= {gross, Decimal(0), abs(gross - abs(answer.amount("prepaid_amount") or Decimal(0)))}
    if reckoning:
        amounts |= reckoning.superseded | {size(amount) for posting in reckoning.used for amount in posting.amounts}
    settlements = [size(posting.amounts[-1]) for posting in postings if posting.meanings & SETTLING]
    settlements = [amount for amount in settlements if amount < gross]
    amounts |= {gross - amount for amount in settlements} | {abs(gross - sum(settlements))}
    amounts |= set(settlements) | {gross + one.largest for one in postings if "old_balance" in one.meanings}
    nets, taxes = answer.column("tax_lines", "net"), answer.column("tax_lines", "tax")
    for row, net in nets.items():
        amounts |= {abs(Decimal(net)), abs(Decimal(net) + Decimal(taxes.get(row, 0)))}
    return amounts


def _is_among(amount: Decimal, explained: set[Decimal]) -> bool:
    return amount in explained or any(abs(amount - known) < ROUNDED_OFF and amount % 1 == 0 for known in explained)


def _is_item(posting: Posting, items: set[Decimal]) -> bool:
    """The billed lines may follow a total that heads the page."""
    return any(size(amount) in items for amount in posting.amounts) and "deduction" not in posting.meanings


def _sum_carries_on(following: Iterable[Posting], gross: Decimal, explained: set[Decimal]) -> bool:
    """Whether the lines under the gross total add to it or take from it and end in a new total, in any language."""
    change = Decimal(0)
    for posting in following:
        amount = size(posting.amounts[-1])
        is_a_result = change >= ROUNDED_OFF and (is_about(amount, gross + change) or is_about(amount, gross - change))
        if is_a_result and amount not in explained:
            return True
        if amount in explained - {0} or posting.meanings & {"alternative", "old_balance"}:
            return False
        change += amount
    return False


def _has_further_total(
    document: DocumentText, postings: list[Posting], answer: FoundValues, explained: set[Decimal]
) -> bool:
    """Whether an amount with the caption of a total is neither explained, nor a part that leads up to the total."""
    gross, net = (abs(answer.amount(name) or Decimal(0)) for name in ("gross_total", "net_total"))
    last_place = max((at for at, posting in enumerate(postings) if posting.amount_of(gross)), default=0)
    for at, posting in enumerate(postings):
        amount = posting.amounts[-1]
        is_far_inside = MOST_POSTINGS // 2 <= at < len(postings) - MOST_POSTINGS // 2
        if is_far_inside or _is_among(size(amount), explained) or _is_otherwise_meant(document, posting, answer):
            continue
        around = surroundings_of(document, amount, Kind.AMOUNT)
        if max(around.strength("gross_total"), around.strength("amount_due")) < CAPTIONED:
            continue
        is_a_demand = around.left.get("amount_due", 0) > max(around.left.get("gross_total", 0), CAPTIONED)
        is_on_the_way = _leads_on(size(amount), postings[at + 1 : at + 1 + RUN_ON], {gross, net})
        is_a_part = size(amount) < gross and (at < last_place or around.strength("net_total") >= CAPTIONED)
        if not is_on_the_way and (is_a_demand or not is_a_part):
            return True
    return False


def _is_otherwise_meant(document: DocumentText, posting: Posting, answer: FoundValues) -> bool:
    """Whether the line is in another currency, or speaks of a discount, an old balance or a later instalment."""
    currencies = [span.values for cell in posting.cells for span in document.find(Kind.CURRENCY, cell)]
    is_converted = bool(currencies) and answer.value("currency") not in (None, *currencies[-1])
    return is_converted or bool(posting.meanings & {"alternative", "old_balance"})


def _leads_on(amount: Decimal, following: list[Posting], totals: set[Decimal]) -> bool:
    """Whether the next lines, such as discounts and charges, turn the amount into one of the totals."""
    reached = {amount}
    for posting in following:
        change = size(posting.amounts[-1])
        if change in totals and any(is_about(value, change) for value in reached):
            return True
        reached |= {value + sign * change for value in reached for sign in (1, -1)}
    return False
