"""How one issuer writes: its language, its words for things, and its way with numbers and dates."""

import datetime
import re
import tomllib
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits
from typing import Any, TypeVar

from babel.dates import format_date

from extraction.training.generator.marks import Marks, plain

Option = TypeVar("Option")
WILDCARDS = {"#": digits, "!": digits[1:], "?": ascii_uppercase, "^": digits + "ABCDEF"}
SYMBOLS = {"EUR": "€", "GBP": "£", "USD": "$", "CAD": "$", "AUD": "$", "SGD": "$", "INR": "Rs.", "MYR": "RM"}
OTHER_CURRENCIES = "DKK|PLN|AED|ZAR|NZD|HKD|RON|ILS|SAR|MXN|BRL|KES"


@cache
def wording(name: str) -> dict[str, Any]:
    """A file of the wording folder. In its texts a bar separates alternatives, the commonest first."""
    return tomllib.loads((Path(__file__).parent / "wording" / f"{name}.toml").read_text("utf-8"))


@cache
def alternatives(text: str) -> list[str]:
    return re.split(r"\s*\|\s*", text.strip())


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[Option, float]) -> Option:
        return self.choices(list(weights), list(weights.values()))[0]

    def one_of(self, text: str) -> str:
        """One of the alternatives, an early one more often."""
        options = alternatives(text)
        return options[int(len(options) * self.random() ** 1.4)]

    def code(self, patterns: str) -> str:
        """One of the patterns, with a digit for #, a digit but 0 for !, a letter for ? and a hex digit for ^."""
        return "".join(self.choice(WILDCARDS[c]) if c in WILDCARDS else c for c in self.one_of(patterns))


class Voice:
    def __init__(self, dice: Dice, country: dict[str, Any], words: Mapping[str, str], language: str) -> None:
        self.dice, self.country, self.words, self.language = dice, country, words, language
        self.mark = Marks()
        self.currency = dice.one_of(country["currency"] if dice.chance(0.94) else OTHER_CURRENCIES)
        self.sign = SYMBOLS.get(self.currency, self.currency) if dice.chance(0.72) else self.currency
        self.money_form = dice.one_of(country["money"])
        if self.sign.isalpha() and len(self.sign) == 3:
            self.money_form = dice.choice(["{sign} {number}", "{number} {sign}"])
        self.names_currency = dice.chance(0.96)
        self.drops_cents = dice.chance(0.06)
        self.separators = dice.one_of(country["numbers"]).replace("_", " ")
        self.minus = dice.weighted({"-{}": 20, "{}-": 2, "({})": 2 if language == "en" else 0})
        self.sign_follows_minus = dice.chance(0.8)
        self.date_form = dice.one_of(country["dates"])
        self.percent_form = dice.weighted({"{}%": 3, "{} %": 1 if language == "en" else 3})
        self.rate_places = dice.weighted({0: 7, 1: 1, 2: 2})
        self.is_bilingual = language != "en" and dice.chance(0.05)
        self._chosen: dict[str, str] = {}

    def say(self, key: str, **values: object) -> str:
        """The issuer's own phrase for something: the same each time it is asked for."""
        if key not in self._chosen:
            self._chosen[key] = self.dice.one_of(self.words[key])
        return self._chosen[key].format_map(values)

    def label(self, key: str, **values: object) -> str:
        """A label, which an exporter follows with its English."""
        own = self.say(key, **values)
        english = alternatives(wording("en")[key])[0] if self.is_bilingual else ""
        return f"{own} / {english}" if english and "{" not in english else own

    def any(self, key: str, **values: object) -> str:
        """Another phrase each time, with its wildcards filled."""
        return self.dice.code(self.dice.choice(alternatives(self.words[key]))).format_map(values)

    def number(self, value: Decimal, places: int = 2) -> str:
        """With at least this many decimal places."""
        needed = -int(value.normalize().as_tuple().exponent)
        places = 0 if self.drops_cents and needed <= 0 else max(places, needed)
        written = f"{abs(value):,.{places}f}"
        if self.country.get("lakhs"):
            written = re.sub(r"(\d)(?=(\d\d)*\d{3}(?!\d))", r"\1,", written.replace(",", "")) if places < 4 else written
        written = written.translate({ord(","): self.separators[:-1], ord("."): self.separators[-1]})
        return self.minus.format(written) if value < 0 else written

    def money(self, written: str) -> str:
        if self.money_form == "{sign}{number}" and plain(written)[0] in "-(" and self.sign_follows_minus:
            return re.sub(r"[-(]", lambda minus: minus[0] + self.currency_sign(), written, count=1)
        return self.money_form.format(sign=self.currency_sign(), number=written).strip()

    def currency_sign(self) -> str:
        return self.mark(self.sign, "currency", self.currency) if self.names_currency else ""

    def percent(self, written: str) -> str:
        return self.percent_form.format(written)

    def date(self, day: datetime.date, field: str = "") -> str:
        locale = self.country["locale"] if self.language == self.country["language"] else self.language
        suffix = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        written = format_date(day, self.date_form, locale).replace("~", suffix)
        return self.mark(written, field, day) if field else written
