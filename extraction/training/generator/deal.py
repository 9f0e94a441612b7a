"""What was sold and what is owed, before any of it is put into words."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from extraction.training.generator.voice import Dice, Voice, alternatives, cents

ZERO = Decimal("0.00")


@dataclass
class Item:
    name: str
    details: list[str]
    quantity: Decimal
    unit: str
    price: Decimal
    discount: Decimal  # In percent.
    rate: Decimal

    @cached_property
    def amount(self) -> Decimal:
        return cents(self.quantity * self.price * (100 - self.discount) / 100)


@dataclass
class TaxLine:
    rate: Decimal
    net: Decimal
    tax: Decimal


class Deal:
    def __init__(self, voice: Voice, kind: str) -> None:
        dice = voice.dice
        self.kind = kind
        self.trade = dice.weighted({"goods": 40, "services": 30, "software": 18, "hotel": 6, "utility": 6})
        self.category = dice.weighted(
            {"standard": 76, "none": 8, "exempt": 5, "reverse_charge": 7, "intra_eu": 4}
            if "iban" in voice.country
            else {"standard": 62, "none": 36, "exempt": 2}
        )
        self.gross_prices = self.category == "standard" and dice.chance(0.7 if self.trade == "hotel" else 0.12)
        self.sign = -1 if kind == "credit_note" and dice.chance(0.5) else 1
        self.issued = datetime.date(2012, 1, 1) + datetime.timedelta(dice.randrange(5600))
        self.days = dice.choice([7, 8, 10, 14, 14, 15, 20, 21, 28, 30, 30, 30, 45, 60, 90])
        self.due = self.issued + datetime.timedelta(0 if dice.chance(0.1) else self.days)
        self.served = self.issued - datetime.timedelta(dice.choice([0, 0, 1, 2, 3, 5, 9, 17, 30]))
        self.items = self._items(voice)
        self.subtotal = sum((item.amount for item in self.items), ZERO)
        self.rebate_percent = Decimal(dice.choice([2, 3, 5, 10, 15, 20]))
        self.has_commission = "commission" in voice.words and self.category == "none" and dice.chance(0.35)
        has_rebate = self.has_commission or dice.chance(0.11)
        self.rebate = cents(self.subtotal * self.rebate_percent / 100) if has_rebate else ZERO
        is_charged = dice.chance(0.25 if self.trade == "goods" else 0.08)
        self.shipping = self.sign * _price(dice, 0.5, 1.6) if is_charged else ZERO
        self.tax_lines = self._tax_lines()
        self.net = sum((line.net for line in self.tax_lines), ZERO)
        self.tax = sum((line.tax for line in self.tax_lines), ZERO)
        self._add_up(voice)
        self._settle(dice)

    def _add_up(self, voice: Voice) -> None:
        """Some totals hold more than net and tax: untaxed shipping, rounding, or a slip of the pen."""
        dice, step = voice.dice, Decimal(voice.country.get("rounds_to", "0.01"))
        is_possible = self.category == "standard" and not self.gross_prices and not self.shipping and self.sign > 0
        self.late_shipping = _price(dice, 0.5, 1.6) if is_possible and dice.chance(0.05) else ZERO
        exact = self.net + self.tax + self.late_shipping
        self.rounding = cents(round(exact / step) * step - exact) + ZERO if is_possible and dice.chance(0.6) else ZERO
        self.gross = exact + self.rounding + (_price(dice, 0, 2) if is_possible and dice.chance(0.025) else ZERO)

    def _settle(self, dice: Dice) -> None:
        methods = {"transfer": 66, "direct_debit": 9, "card": 6, "paid": 50 if self.trade == "software" else 8}
        self.method = dice.weighted(methods) if self.kind not in ("credit_note", "self_billed") else "refund"
        self.prepaid = self.old_balance = ZERO
        if self.method == "paid":
            self.prepaid = self.gross if dice.chance(0.6) else ZERO
        elif self.method != "refund" and dice.chance(0.1):
            self.prepaid = cents(round(self.gross * dice.choice([1, 2, 3, 5]) / 10, dice.choice([0, 2])))
        elif self.method != "refund" and dice.chance(0.3 if self.trade == "utility" else 0.04):
            self.old_balance = cents(self.gross * dice.randint(20, 160) / 100)
        self.owed = self.gross - self.prepaid + self.old_balance

    def _items(self, voice: Voice) -> list[Item]:
        dice = voice.dice
        count = dice.weighted({1: 28, 2: 22, 3: 16, 4: 10, 5: 7, 7: 7, 11: 5, 20: 3, 38: 2})
        count = min(count, 3) if self.trade == "software" else count
        rates = [Decimal(rate) for rate in alternatives(voice.country["rates"])]
        rates = rates[:1] if dice.chance(0.45) else dice.sample(rates, min(len(rates), dice.choice([1, 1, 2, 2, 3])))
        rates = rates if self.category == "standard" else [Decimal(0)]
        detail_share, discount_share = dice.choice([0, 0, 0.3, 0.9]), dice.choice([0, 0, 0, 0, 0, 0.6])
        dearest, single = dice.uniform(1.3, 3.7), dice.chance(0.8 if self.trade == "software" else 0.15)
        negative_prices = dice.chance(0.5)
        items: list[Item] = []
        for _ in range(count):
            quantity, price = Decimal(1) if single else self._quantity(dice), _price(dice, dearest - 1.6, dearest)
            if self.trade == "utility" and quantity > 50:
                price = Decimal(dice.randint(150, 4500)) / 10_000
            if items and dice.chance(0.02):
                price = -cents(abs(items[0].amount) / 10)
                quantity = Decimal(1)
            quantity, price = (quantity, price * self.sign) if negative_prices else (quantity * self.sign, price)
            dates = {"start": voice.date(self.served - datetime.timedelta(30)), "end": voice.date(self.served)}
            details = [voice.any("details", **dates) for _ in range(2) if dice.chance(detail_share * 0.7)]
            name = voice.any(self.trade)
            if self.trade == "goods" and dice.chance(0.5):
                name += " " + voice.any("variants")
            discount = Decimal(dice.choice([3, 5, 10, 15, 20, 25]) if dice.chance(discount_share) else 0)
            unit = voice.any(f"{self.trade}_units")
            items.append(Item(name, details, quantity, unit, price, discount, dice.choice(rates)))
        return items

    def _quantity(self, dice: Dice) -> Decimal:
        if self.trade == "utility":
            return Decimal(dice.choice([1, 12, 30, dice.randint(60, 9000)]))
        if self.trade == "services" and dice.chance(0.35):
            return Decimal(dice.randint(1, 160)) / 4
        return Decimal(
            dice.choice([1, 1, 2, 2, 3, 4, 5, 10, 12, 20, 50, 100, dice.randint(1, 99), dice.randint(1, 99)])
        )

    def _tax_lines(self) -> list[TaxLine]:
        bases: dict[Decimal, Decimal] = {}
        for item in self.items:
            bases[item.rate] = bases.get(item.rate, ZERO) + item.amount
        bases[max(bases, key=lambda rate: abs(bases[rate]))] += self.shipping - self.rebate
        lines = []
        for rate, base in sorted(bases.items()):
            tax = cents(base * rate / (100 + rate if self.gross_prices else 100)) + ZERO
            lines.append(TaxLine(rate, base - tax if self.gross_prices else base, tax))
        return lines


def _price(dice: Dice, lowest_power: float, highest_power: float) -> Decimal:
    price = Decimal(10 ** dice.uniform(lowest_power, highest_power))
    whole = Decimal(int(price) + 1)
    return cents(dice.choice([price, price, whole, whole, whole * 5, whole - Decimal("0.01"), whole - Decimal("0.1")]))
