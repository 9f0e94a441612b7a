"""Made-up companies and people, with the numbers that identify them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from stdnum import iban, vatin

from extraction.training.generator.voice import Dice, wording

if TYPE_CHECKING:
    from faker import Faker

VAT_IDS_PER_COUNTRY = 50  # Finding a valid one takes many tries, so they are shared between documents.


@dataclass
class Party:
    name: str
    brand: str
    contact: str
    address: list[str]
    phone: str
    domain: str
    vat_id: str  # As printed; empty where the country has none.
    iban: str
    bic: str
    bank: str
    is_person: bool


@cache
def _faker(locale: str) -> Faker:
    from faker import Faker  # Here, since it is optional and `sample` does without it.

    return Faker(locale, use_weighting=False)


def faker_for(country: dict[str, Any], dice: Dice) -> Faker:
    faker = _faker(country.get("faker", country["locale"]))
    faker.seed_instance(dice.getrandbits(32))
    return faker


def compact(identifier: str) -> str:
    return re.sub(r"[\W_]", "", identifier)


def make_party(dice: Dice, country: dict[str, Any], person_share: float) -> Party:
    faker, is_person = faker_for(country, dice), dice.chance(person_share)
    brand = _brand(dice, country, faker)
    name = f"{brand} {dice.one_of(country['legal_forms'])}".replace(" ,", ",") if dice.chance(0.68) else brand
    if dice.chance(0.04):  # A branch.
        name += dice.choice([" {}", " ({})"]).format(make_city(dice, country, faker))
    if is_person:
        name = brand = f"{faker.first_name()} {faker.last_name()}"
    return Party(
        name=name.upper() if dice.chance(0.12) else name,
        brand=brand,
        contact=f"{faker.first_name()} {faker.last_name()}",
        address=make_address(dice, country, faker),
        phone=dice.code(country["phone"]),
        domain=re.sub(r"[^a-z]", "", brand.lower())[:16] + dice.one_of(country["domains"]),
        vat_id=_vat_id(dice, country),
        iban=_iban(dice, country["iban"]) if "iban" in country else "",
        bic=dice.code(
            f"????{country['locale'][-2:]}?#XXX|????{country['locale'][-2:]}2?|????{country['locale'][-2:]}#?###"
        ),
        bank=dice.one_of(country["banks"]).format(city=make_city(dice, country, faker), name=faker.last_name()),
        is_person=is_person,
    )


def coined_word(dice: Dice) -> str:
    syllables = wording("countries")["syllables"]
    return (dice.code(syllables["first"]) + dice.code(syllables["middle"]) + dice.code(syllables["last"])).title()


def _brand(dice: Dice, country: dict[str, Any], faker: Faker) -> str:
    words = wording(country["language"])
    forms = {wording("countries")["syllables"]["brands"]: 80, words["organisations"]: 15, words["placeholders"]: 5}
    form = dice.one_of(dice.weighted(forms))
    makers = {
        "coined": lambda: coined_word(dice),
        "lower": lambda: coined_word(dice).lower(),
        "name": faker.last_name,
        "first": faker.first_name,
        "city": lambda: make_city(dice, country, faker),
        "trade": lambda: dice.one_of(words["trades"]),
        "letters": lambda: dice.code("???|??|????|?&?|?.?.|?#"),
    }
    return re.sub(r"\{(\w+)}", lambda match: makers[match[1]](), form)


def make_city(dice: Dice, country: dict[str, Any], faker: Faker) -> str:
    return dice.one_of(country["city"]) if "city" in country else faker.city()


def make_address(dice: Dice, country: dict[str, Any], faker: Faker) -> list[str]:
    """The country's address patterns name Faker's providers, or lists of the country's own."""

    def part(match: re.Match[str]) -> str:
        own = country.get(match[1])
        return dice.code(own) if own else str(getattr(faker, match[1])()).strip()

    return re.sub(r"\{(\w+)}", part, dice.code(country["address"])).split("//")


def _vat_id(dice: Dice, country: dict[str, Any]) -> str:
    if "vat_id" not in country:
        return ""
    if dice.chance(0.12) or not country.get("vat_check", True):  # Specimens and typing errors fail their check.
        written = dice.code(country["vat_id"])
    else:
        written = _valid_vat_id(country["vat_id"], country["locale"][-2:], dice.randrange(VAT_IDS_PER_COUNTRY))
    return written if dice.chance(0.3) else written.replace(" ", "")


@cache
def _valid_vat_id(pattern: str, country_code: str, serial: int) -> str:
    dice = Dice(serial)
    while True:
        written = dice.code(pattern)
        number = compact(written)
        if country_code == "FR":  # Its two checks together would pass once in a thousand tries.
            written = f"FR{(12 + 3 * int(number[4:])) % 97:02}{written[4:]}"
            number = compact(written)
        if vatin.is_valid(number if number.startswith(country_code) else country_code + number):
            return written


def _iban(dice: Dice, pattern: str) -> str:
    number = dice.code(pattern)
    number = number[:2] + (iban.calc_check_digits(number) if dice.chance(0.93) else dice.code("!#")) + number[4:]
    return iban.format(number) if dice.chance(0.65) else number
