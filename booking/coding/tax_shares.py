"""Divides a voucher's total by tax rate, and derives how each share is taxed."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal

from booking.coding import reasons
from booking.coding.charts import BASE_CURRENCY, HOME_COUNTRY, IMPORT_VAT, NO_TAX, TAXES, WORDS, in_cents
from booking.coding.facts import StatedTax, VoucherFacts
from runtime.reasons import Reason

ZERO = Decimal(0)
ROUNDING = Decimal("0.05")  # By which a printed tax may differ from the one computed.
ROUNDING_PER_LINE = Decimal("0.005")  # More of that, for a seller who rounds the tax of each line.
INPUT_VAT = {Decimal(tax.input_rate): name for name, tax in TAXES.items() if tax.input_rate}
EU = frozenset(WORDS["eu"].split())


@dataclass(frozen=True)
class TaxShare:
    """The part of a voucher's total, tax included, that one rate applies to."""

    amount: Decimal
    rate: Decimal | None  # None: the voucher does not show it.
    tax: str
    doubt: Reason | None = None  # With one, `tax` is only a proposal.
    is_not_deductible: bool = False  # Its tax is insurance tax or foreign VAT, so nobody may claim it.
    derived_tax: str = ""  # `tax` before anything that was learned replaced it.


def shares_of(facts: VoucherFacts) -> list[TaxShare]:
    """Return shares that add up to the total. Where the amounts do not explain it, that is one share with a doubt."""
    total = facts.total or ZERO
    if (by_rate := _amounts_by_rate(facts, total)) is None:
        shares = [_unexplained(facts, total)]
    else:
        untaxed = total - sum(by_rate.values())
        if by_rate and abs(untaxed) <= ROUNDING:
            by_rate[max(by_rate, key=lambda taxed: abs(by_rate[taxed]))] += untaxed
            untaxed = ZERO
        shares = [_taxed(facts, amount, rate, category) for (rate, category), amount in by_rate.items()]
        shares += _untaxed(facts, untaxed, is_whole=not by_rate)
    return [replace(share, derived_tax=share.tax) for share in shares if share.amount]


def _amounts_by_rate(facts: VoucherFacts, total: Decimal) -> dict[tuple[Decimal, str | None], Decimal] | None:
    """Return the gross amount of each rate above zero and its category, or None if they do not explain the tax."""
    if not facts.rules.coding.tax:
        return None
    tolerance = ROUNDING + ROUNDING_PER_LINE * len(facts.lines)
    stated = [line for line in facts.tax_lines if line.tax]
    tax_total = sum((line.tax or ZERO for line in stated), ZERO) if facts.tax_total is None else facts.tax_total
    if facts.tax_total is None and not stated and _net_differs(facts, total):
        return None
    if tax_total and not stated:
        fitting = [rate for rate in INPUT_VAT if abs((total - tax_total) * rate / 100 - tax_total) <= tolerance]
        stated = [StatedTax(fitting[0], total - tax_total, tax_total, None)] if len(fitting) == 1 else []
    if abs(sum((line.tax or ZERO for line in stated), ZERO) - tax_total) > ROUNDING:
        return None
    amounts: dict[tuple[Decimal, str | None], Decimal] = defaultdict(Decimal)
    for rate, net, tax, category in stated:
        if not (rate and tax):
            return None
        if net is None:
            net = total - tax if len(stated) == 1 else in_cents(tax * 100 / rate)
        if abs(net * rate / 100 - tax) > tolerance:
            return None
        amounts[rate, category] += in_cents(net + tax)
    return amounts


def _net_differs(facts: VoucherFacts, total: Decimal) -> bool:
    """Say whether a voucher that states no tax still shows that there is some."""
    net = facts.snapshot.row.get(facts.rules.coding.net)
    gross = facts.snapshot.part("total") or total
    return any(line.rate for line in facts.tax_lines) or (net is not None and abs(abs(net) - abs(gross)) >= 1)


def _unexplained(facts: VoucherFacts, total: Decimal) -> TaxShare:
    """Return the one share of a voucher whose tax fits no German rate. From a foreign seller, that is foreign VAT."""
    is_foreign = bool(facts.vat_id and facts.tax_total) and facts.country not in ("", HOME_COUNTRY)
    doubt = reasons.UNCLEAR_ORIGIN if is_foreign else reasons.UNCLEAR_TAX
    return TaxShare(total, None, NO_TAX, doubt)


def _taxed(facts: VoucherFacts, amount: Decimal, rate: Decimal, category: str | None) -> TaxShare:
    is_abroad = _is_abroad(facts)
    if category == "other_tax" or (is_abroad and rate not in INPUT_VAT):
        return TaxShare(amount, rate, NO_TAX, is_not_deductible=True)
    if "insurance_tax" in facts.mentions or (category is None and "other_tax" in facts.categories_read):
        return TaxShare(amount, rate, NO_TAX, reasons.INSURANCE_TAX)
    if is_abroad:  # Other countries have Germany's rates too, and foreign sellers may charge German VAT.
        return TaxShare(amount, rate, NO_TAX, reasons.UNCLEAR_ORIGIN)
    if rate not in INPUT_VAT:
        return TaxShare(amount, rate, NO_TAX, reasons.UNCLEAR_TAX)
    return TaxShare(amount, rate, INPUT_VAT[rate])


def _untaxed(facts: VoucherFacts, amount: Decimal, *, is_whole: bool) -> list[TaxShare]:
    """Return the shares of what bears no tax: import VAT that was laid out, and the rest."""
    if "import_vat" in facts.mentions and amount:
        lines = [line for line in facts.lines if re.search(WORDS["import_vat"], line.description, re.IGNORECASE)]
        laid_out = sum((line.amount for line in lines), ZERO)
        if not 0 < laid_out <= amount:
            return [TaxShare(amount, ZERO, NO_TAX, reasons.IMPORT_VAT)]
        return [TaxShare(amount - laid_out, ZERO, NO_TAX), TaxShare(laid_out, ZERO, IMPORT_VAT)]
    if amount < 0:  # Such as a deposit that is refunded, or a payment that the tax lines leave out.
        return [TaxShare(amount, ZERO, NO_TAX, reasons.UNCLEAR_TAX)]
    return [TaxShare(amount, ZERO, *_owed_by_the_buyer(facts, is_whole=is_whole))]


def _owed_by_the_buyer(facts: VoucherFacts, *, is_whole: bool) -> tuple[str, Reason | None]:
    """Return the treatment of an untaxed amount. A note that was read with doubt counts if the seller's id fits it."""
    noted = facts.categories_read & {"intra_eu", "reverse_charge"}
    is_in_eu = facts.country in EU
    if not _is_abroad(facts):
        return ("reverse_charge_building", reasons.UNCLEAR_TAX) if noted else (NO_TAX, None)
    if noted == {"intra_eu"} and is_in_eu:
        return "intra_eu", None
    if noted == {"reverse_charge"}:
        return "reverse_charge_eu" if is_in_eu else "reverse_charge_abroad", None
    if not is_whole and not noted:
        return NO_TAX, None
    return "intra_eu" if is_in_eu else NO_TAX, reasons.UNCLEAR_ORIGIN


def _is_abroad(facts: VoucherFacts) -> bool:
    if facts.country:
        return facts.country != HOME_COUNTRY
    return facts.currency != BASE_CURRENCY or "reverse_charge" in facts.categories_read
