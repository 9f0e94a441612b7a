"""Turns what a person says about a voucher's coding into splits that add up to its total."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from booking.coding.charts import IMPORT_VAT, TAXES, Chart, in_cents, input_vat
from booking.coding.facts import VoucherFacts
from booking.coding.tax_shares import ROUNDING, ROUNDING_PER_LINE, ZERO, TaxShare

CENT = Decimal("0.01")
MOST_CHOICES = 200
Code = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{0,40}$")]


class Unsplittable(Exception):
    """Choices that do not fit the voucher. Its text gives the cause in the person's language."""


class Choice(BaseModel, extra="forbid", frozen=True, coerce_numbers_to_str=True):
    """Where a part of a voucher goes. Without `amount` and `lines`, that is all that the other choices leave."""

    account: Code = ""
    cost_centre: Code = ""
    tax: str = Field(default="", pattern=f"^({'|'.join(TAXES)})?$", description="Empty: as derived from the voucher")
    rate: Decimal | None = Field(default=None, ge=0, le=100, description="Only what is taxed at this rate")
    amount: Decimal | None = Field(default=None, max_digits=12, decimal_places=2, description="With tax")
    lines: tuple[int, ...] = Field(default=(), description="Positions of line items, from 1")


class Split(BaseModel):
    """One booking of a voucher. Its amount includes tax, and is positive in a credit note too."""

    amount: Decimal
    rate: Decimal | None
    tax: str
    account: str
    cost_centre: str
    lines: tuple[int, ...] = ()  # Those that the choice named.
    descriptions: list[str] = []  # Of all lines that are known to have gone here.
    derived_tax: str = ""

    @property
    def target(self) -> tuple[str, str]:
        return self.account, self.cost_centre


def split(facts: VoucherFacts, shares: Sequence[TaxShare], choices: Sequence[Choice], chart: Chart) -> list[Split]:
    """Return one split for each choice and tax share. Raises `Unsplittable` unless they take exactly the total."""
    left = {place: share.amount for place, share in enumerate(shares)}
    taken: list[tuple[Choice, int, Decimal]] = []
    _check_lines(facts, choices)
    if len(shares) > 1:
        choices = [each for choice in choices for each in _for_each_rate(facts, choice)]
    for choice in sorted(choices, key=lambda choice: (not _is_sized(choice), choice.rate is None)):
        places = _places(choice, shares)
        if _is_sized(choice):
            amount = _of_lines(facts, choice, shares, places) if choice.amount is None else choice.amount
            amounts = apportion(amount, [shares[place].amount for place in places])
        else:
            amounts = [left[place] for place in places]
        if not any(amounts) and not _is_sized(choice):
            raise Unsplittable(_("Nothing is left for one of the splits."))
        for place, amount in zip(places, amounts, strict=True):
            left[place] -= amount
            taken.append((choice, place, amount))
    _settle_rounding(taken, left, CENT * sum(bool(choice.lines) for choice in choices))
    if any(_is_overdrawn(choice, amount, shares[place], choices) for choice, place, amount in taken):
        raise Unsplittable(_("The splits take more than the voucher’s total."))
    return [_split(facts, choice, shares[place], amount, choices, chart) for choice, place, amount in taken if amount]


def check_tax(facts: VoucherFacts, splits: Sequence[Split]) -> None:
    """Raise `Unsplittable` if the splits claim more input VAT than the voucher states."""
    claimed = sum((input_vat(each.amount, each.tax) for each in splits), ZERO)
    tolerance = ROUNDING * 2 + CENT * len(splits) + ROUNDING_PER_LINE * len(facts.lines)
    stated = sum((line.tax or ZERO for line in facts.tax_lines), ZERO) if facts.tax_total is None else facts.tax_total
    if facts.rules.coding.tax and claimed > abs(stated) + tolerance:
        raise Unsplittable(_("This claims more input VAT than the voucher states."))


def apportion(amount: Decimal, weights: Sequence[Decimal]) -> list[Decimal]:
    """Divide an amount in proportion to the weights, in cents that add up to it."""
    whole = sum(weights, ZERO)
    portions = [in_cents(amount * weight / whole) if whole else ZERO for weight in weights]
    largest = max(range(len(weights)), key=lambda place: abs(weights[place]))
    portions[largest] += amount - sum(portions)
    return portions


def _is_sized(choice: Choice) -> bool:
    return choice.amount is not None or bool(choice.lines)


def _places(choice: Choice, shares: Sequence[TaxShare]) -> list[int]:
    """Return the shares that a choice takes from. An amount with a tax of its own takes from those that fit it."""
    places = [place for place, share in enumerate(shares) if choice.rate in (None, share.rate)]
    if not places:
        raise Unsplittable(_("The voucher has no amount at one of these tax rates."))
    if not _is_sized(choice):
        return places
    same_tax = [place for place in places if shares[place].tax == choice.tax]
    ordinary = [place for place in places if shares[place].tax != IMPORT_VAT]
    same_rate = [place for place in ordinary if choice.tax and shares[place].rate == TAXES[choice.tax].input_rate]
    return same_tax or same_rate or ordinary or places


def _for_each_rate(facts: VoucherFacts, choice: Choice) -> list[Choice]:
    """Divide a choice of lines by the tax rates that those lines state."""
    positions = defaultdict(list)
    for line in facts.lines:
        if line.position in choice.lines:
            positions[line.rate].append(line.position)
    if not positions or None in positions or choice.rate is not None or choice.amount is not None:
        return [choice]
    return [choice.model_copy(update={"rate": rate, "lines": tuple(own)}) for rate, own in positions.items()]


def _check_lines(facts: VoucherFacts, choices: Sequence[Choice]) -> None:
    named = [position for choice in choices for position in choice.lines]
    if len(set(named)) < len(named) or not set(named) <= {line.position for line in facts.lines}:
        raise Unsplittable(_("Name each line at most once, and only lines that are accepted and have an amount."))


def _of_lines(facts: VoucherFacts, choice: Choice, shares: Sequence[TaxShare], places: list[int]) -> Decimal:
    """Return the gross amount of a choice's lines. At a single rate they also bear their part of any discount."""
    chosen = sum((line.amount for line in facts.lines if line.position in choice.lines), ZERO)
    all_lines = sum((line.amount for line in facts.lines), ZERO)
    if len(shares) == 1 and all_lines:
        return in_cents(shares[0].amount * chosen / all_lines)
    if len(places) > 1:
        raise Unsplittable(_("The voucher has several tax rates. Give the rate of the lines that you name."))
    are_gross = all_lines == facts.total
    return in_cents(chosen if are_gross else chosen * (100 + (shares[places[0]].rate or 0)) / 100)


def _settle_rounding(taken: list[tuple[Choice, int, Decimal]], left: dict[int, Decimal], tolerance: Decimal) -> None:
    """Give the cents that rounding has left of a share to its last split. Raise if more is left."""
    for place, rest in left.items():
        own = [index for index, (_choice, source, _amount) in enumerate(taken) if source == place]
        if rest and (not own or abs(rest) > max(tolerance, CENT * len(own) if sum(left.values()) == 0 else ZERO)):
            raise Unsplittable(_("The splits do not add up to the voucher’s total. Leave one amount empty."))
        if rest:
            choice, _place, amount = taken[own[-1]]
            taken[own[-1]] = choice, place, amount + rest


def _is_overdrawn(choice: Choice, amount: Decimal, share: TaxShare, choices: Sequence[Choice]) -> bool:
    """Say whether typed amounts have left a negative rest. Lines may do that, since the rest may be a discount."""
    return not _is_sized(choice) and amount * share.amount < 0 and not any(each.lines for each in choices)


def _split(
    facts: VoucherFacts, choice: Choice, share: TaxShare, amount: Decimal, choices: Sequence[Choice], chart: Chart
) -> Split:
    is_swept_along = share.tax == IMPORT_VAT and choice.tax != IMPORT_VAT and not _is_sized(choice)
    tax = share.tax if is_swept_along else choice.tax or share.tax
    if share.is_not_deductible and TAXES[tax].key:
        raise Unsplittable(_("Insurance tax and foreign VAT take no tax key."))
    account, cost_centre = chart.spelt(choice.account.strip()), choice.cost_centre.strip()
    if tax == IMPORT_VAT and (not account or choice.tax != IMPORT_VAT):
        account, cost_centre = chart.import_vat_account, ""
    return Split(
        amount=amount,
        rate=share.rate,
        tax=tax,
        account=account,
        cost_centre=cost_centre,
        lines=choice.lines,
        descriptions=_descriptions(facts, choice, choices),
        derived_tax=share.derived_tax,
    )


def _descriptions(facts: VoucherFacts, choice: Choice, choices: Sequence[Choice]) -> list[str]:
    """Return the lines that went to a choice. A split by amount or rate does not show that."""
    if choice.lines:
        return [line.description for line in facts.lines if line.position in choice.lines]
    others = [each for each in choices if not each.lines and each.tax != IMPORT_VAT]
    if len({(each.account, each.cost_centre) for each in others}) > 1:
        return []
    named = {position for each in choices for position in each.lines}
    return [line.description for line in facts.lines if line.position not in named]
