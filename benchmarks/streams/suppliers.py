"""Invents suppliers, each with habits that stay the same from one invoice to the next."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from stdnum import iban
from stdnum.util import get_cc_module

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
LANGUAGES = ("de", "en", "de", "fr", "nl", "de", "it", "en", "pl", "de", "fi")
COLUMNS = ("article_number", "description", "quantity", "unit", "unit_price", "discount", "tax_rate", "amount")
_STEMS = ("Al", "Bren", "Cor", "Dal", "Ek", "Fal", "Gun", "Hov", "Ilm", "Jor", "Kes", "Lum", "Mor", "Nev", "Ost", "Pir")
_ENDINGS = ("berg", "tano", "wick", "mark", "lino", "vaara", "dorf", "mont", "stra", "kow")
_TRADES = ("Technik", "Logistic", "Metal", "Service", "Industrial", "Pack", "Hydro", "Elektro")
_NUMBER_FORMS = ("{n}", "R{year}-{n}", "{year}/{n}", "F-{n}", "{n}-{year}", "INV{n}", "{year}{n}", "AR {n}")
_ACCOUNTS = {"DE": "#" * 18, "GB": "BARC" + "#" * 14, "FR": "#" * 23, "NL": "RABO" + "#" * 10, "IT": "X" + "#" * 22}
_ACCOUNTS |= {"PL": "#" * 24, "FI": "#" * 14}
_VAT_IDS = {"DE": 9, "GB": 9, "FR": 11, "NL": 9, "IT": 11, "PL": 10, "FI": 8}  # Digits.


@dataclass(frozen=True)
class SupplierHabits:
    group: str
    language: str
    words: dict[str, str]
    name: str
    vat_id: str
    iban: str | None
    currency: str
    rates: list[int]
    number_form: str
    first_number: int
    customer_number: str
    date_form: str
    days: int
    states_due: str  # As a `date`, as `terms`, or `never`.
    head: str  # Captions stand `beside` their values, `over` them, or run on in a `line`.
    totals: str  # A `column` of lines, one `row` under headings, or a `summary` by rate with no total of net or tax.
    columns: list[str]
    font: str
    size: float
    is_name_at_the_foot: bool
    wraps: bool
    most_rows: int
    is_scanned: bool


def invent(index: int, random: Random) -> SupplierHabits:
    language = LANGUAGES[index % len(LANGUAGES)]
    wording: dict[str, Any] = WORDING[language]
    words = {key: random.choice(text.split("|")) for key, text in wording.items() if isinstance(text, str)}
    stem = _STEMS[index % len(_STEMS)] + _ENDINGS[(index // len(_STEMS) + index) % len(_ENDINGS)]
    country, has_two_rates = words["country"], random.random() < 0.35
    optional = {"article_number": 0.6, "unit": 0.5, "discount": 0.25, "tax_rate": 1 if has_two_rates else 0.2}
    return SupplierHabits(
        group=f"supplier-{index:02}",
        language=language,
        words=words,
        name=f"{stem} {random.choice(_TRADES)} {words['forms']}",
        vat_id=_vat_id(country, random),
        iban=_iban(country, random) if random.random() < 0.85 else None,
        currency={"GB": "GBP", "PL": "PLN"}.get(country, "EUR"),
        rates=wording["rates"][: 1 + has_two_rates],
        number_form=random.choice(_NUMBER_FORMS),
        first_number=random.randrange(1000, 80000),
        customer_number=str(random.randrange(10000, 99999)),
        date_form=random.choice(["%d/%m/%Y", "%d %b %Y"] if language == "en" else ["%d.%m.%Y", "%d.%m.%y", "%Y-%m-%d"]),
        days=random.choice([10, 14, 21, 30, 45]),
        states_due=random.choice(["date", "date", "terms" if words["terms"] else "date", "never"]),
        head=random.choice(["beside", "beside", "over", "line"]),
        totals=random.choice(["column", "summary"] if has_two_rates else ["column", "column", "row"]),
        columns=[column for column in COLUMNS if random.random() < optional.get(column, 1)],
        font=random.choice(["helv", "helv", "tiro", "cour"]),
        size=random.choice([8.0, 8.5, 9.0]),
        is_name_at_the_foot=random.random() < 0.25,
        wraps=random.random() < 0.4,
        most_rows=random.choice([3, 6, 10, 45]),
        is_scanned=index % 4 == 3,
    )


def _digits(form: str, random: Random) -> str:
    return "".join(str(random.randrange(10)) if sign == "#" else sign for sign in form)


def _iban(country: str, random: Random) -> str:
    account = _digits(_ACCOUNTS[country], random)
    return country + iban.calc_check_digits(f"{country}00{account}") + account


def _vat_id(country: str, random: Random) -> str:
    validator = get_cc_module(country.lower(), "vat")
    while True:
        number = _digits("#" * _VAT_IDS[country] + "B01" * (country == "NL"), random)
        if validator.is_valid(number):
            return country + number
