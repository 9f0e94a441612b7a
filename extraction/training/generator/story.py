"""Everything that one invoice or look-alike could say, as marked text."""

import datetime
import re
from collections import ChainMap
from decimal import Decimal

from extraction.training.generator.deal import Deal
from extraction.training.generator.parties import Party, compact, make_party
from extraction.training.generator.stationery import Pair, Stationery
from extraction.training.generator.voice import Dice, Voice, cents, wording

INVOICE_KINDS = {"invoice": 80, "credit_note": 9, "corrective": 3, "self_billed": 4, "prepayment": 4}
LOOK_ALIKES = [
    "reminder",
    "statement",
    "proforma",
    "quote",
    "confirmation",
    "purchase_order",
    "delivery_note",
    "letter",
]


class Story:
    def __init__(self, dice: Dice, kind: str) -> None:
        countries, self.codes = wording("countries")["invoicing"], wording("countries")["codes"]
        home = countries[dice.weighted({code: country["weight"] for code, country in countries.items()})]
        language = "en" if dice.chance(0.08) else home["language"]
        local_words = home.get("words", {}) if language == home["language"] else {}
        self.dice, self.kind = dice, kind
        self.voice = voice = Voice(dice, home, ChainMap(local_words, wording(language), self.codes), language)
        self.paper = Stationery(dice, home.get("letter_size", False), language)
        self.deal = deal = Deal(voice, kind)
        abroad = deal.category in ("reverse_charge", "intra_eu") or dice.chance(
            0.5 if deal.trade == "software" else 0.1
        )
        self.buyer_country = dice.choice(list(countries.values())) if abroad else home
        self.seller, self.buyer = make_party(dice, home, 0.14), make_party(dice, self.buyer_country, 0.3)
        self.names_countries = abroad or dice.chance(0.2)
        self.seller_name = voice.mark(self.seller.name, "seller_name", self.seller.name)
        self.buyer_name = voice.mark(self.buyer.name, "buyer_name", self.buyer.name)
        self.title = voice.mark(voice.say(kind), "document_type", kind)
        number = self.code("invoice_number")
        self.number = voice.mark(number, "invoice_number", number)
        self.date = voice.date(deal.issued, "issue_date")
        self.due_date = voice.date(deal.due, "due_date")
        self.order_number = self.identifier("order_number", "order_code")
        self.preceding = self.identifier("preceding_invoice", "invoice_number")
        self.reference = self.identifier("payment_reference")
        if dice.chance(0.35):  # Many sellers ask for the invoice's own number.
            self.reference = voice.mark(number, "payment_reference", number)
        self.iban = voice.mark(self.seller.iban, "iban", compact(self.seller.iban))
        self.signs_totals = dice.chance(0.8)
        self.is_listing = "iban" in home and dice.chance(0.09)  # As viewers of electronic invoices print them.

    def identifier(self, field: str, patterns: str = "") -> str:
        written = self.code(patterns or field)
        return self.voice.mark(written, field, written)

    def code(self, patterns: str) -> str:
        day = self.deal.issued
        return self.voice.any(patterns, year=day.year, yy=f"{day:%y}", month=f"{day:%m}", day=f"{day:%d}")

    def amount(self, value: Decimal, *fields: str, signed: bool | None = None) -> str:
        """An amount of the totals, which is the value of these fields."""
        written = self.voice.number(value)
        for field in fields:
            written = self.voice.mark(written, field, value)
        return self.voice.money(written) if (self.signs_totals if signed is None else signed) else written

    def gross(self, signed: bool | None = None) -> str:
        also_due = self.deal.owed == self.deal.gross and self.deal.method != "paid"
        return self.amount(self.deal.gross, "gross_total", *["amount_due"] * also_due, signed=signed)

    def owed(self, signed: bool | None = None) -> str:
        if self.deal.owed == self.deal.gross:
            return self.gross(signed)
        return self.amount(self.deal.owed, "amount_due", signed=signed)

    def vat_id(self, party: Party) -> str:
        field = "seller_vat_id" if party is self.seller else "buyer_vat_id"
        without_swiss_suffix = re.sub(r"(?<=^CHE\d{9})\D+", "", compact(party.vat_id))
        return self.voice.mark(party.vat_id, field, without_swiss_suffix)

    def address(self, party: Party) -> list[str]:
        country = self.voice.country if party is self.seller else self.buyer_country
        lines = party.address + [self.dice.one_of(country["name"])] * self.names_countries
        mailbox = compact(party.name.lower()) if party.is_person else self.voice.any("mailbox")
        mail = f"{mailbox}@{'mail.com' if party.is_person else party.domain}"
        ways = [lines, [", ".join(lines)], [party.phone, *lines], [mail], [party.phone, mail], lines[-1:]]
        return self.dice.choices(ways, [80, 7, 3, 5, 3, 2])[0]

    def earlier(self, most_days: int = 40) -> str:
        return self.voice.date(self.deal.issued - datetime.timedelta(self.dice.randint(1, most_days)))

    def days(self) -> str:
        """The time allowed for payment, from which the due date follows."""
        if self.deal.due == self.deal.issued:
            self.deal.days = 0
        return self.voice.mark(str(self.deal.days), "due_date", self.deal.due, derived=True)

    def early_payment(self) -> dict[str, str]:
        """The parts of a sentence that offers a discount for paying early."""
        mark, percent = self.voice.mark, Decimal(self.dice.choice(["2", "2", "3", "1", "1.5", "2.5", "5"]))
        days = self.dice.choice([days for days in (5, 7, 8, 10, 14) if days < self.deal.days] or [5])
        last_day, saving = self.deal.issued + datetime.timedelta(days), cents(self.deal.owed * percent / 100)
        return {
            "percent": self.voice.percent(mark(self.voice.number(percent, 0), "discount_percent", percent)),
            "early_days": mark(str(days), "discount_date", last_day, derived=True),
            "early_date": self.voice.date(last_day, "discount_date"),
            "saving": self.amount(saving, signed=True),
            "reduced": self.amount(self.deal.owed - saving, signed=True),
        }

    def contacts(self) -> list[Pair]:
        say, chance, seller = self.voice.say, self.dice.chance, self.seller
        pairs = [
            (say("phone"), seller.phone),
            (say("fax"), seller.phone[:-2] + self.dice.code("##")) if chance(0.4) else None,
            (say("email") if chance(0.5) else "", f"{self.voice.any('mailbox')}@{seller.domain}"),
            (say("web") if chance(0.3) else "", f"www.{seller.domain}"),
        ]
        return [pair for pair in pairs if pair and chance(0.7)]

    def registration(self) -> list[Pair]:
        say, chance = self.voice.say, self.dice.chance
        pairs = [(say("vat_id"), self.vat_id(self.seller))] if self.seller.vat_id and chance(0.85) else []
        pairs += [("", self.dice.code(self.voice.country["register"])) for _ in range(2) if chance(0.45)]
        pairs += [(say("director"), self.seller.contact)] * chance(0.3)
        return list(dict.fromkeys(pairs if chance(0.6) else pairs[::-1]))

    def bank_account(self) -> list[Pair]:
        say, chance, seller = self.voice.say, self.dice.chance, self.seller
        pairs = [(say("bank") if chance(0.6) else "", seller.bank)] * chance(0.75)
        pairs += [(say("account_holder"), self.seller_name)] * chance(0.25)
        if not seller.iban or chance(0.2):
            pairs += [(say("account_number"), self.code("account")), (say("bank_code"), self.code("bank_number"))]
        if seller.iban:
            pairs += [(say("iban"), self.iban)] + [(say("bic"), seller.bic)] * chance(0.8)
        return pairs
