"""Turns an e-invoice's business terms into the invoice schema's values."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from extraction import doubts
from extraction.einvoice import reasons
from extraction.einvoice.terms import DECIMAL, UNITS, EInvoice, Terms, by_code, days_after
from extraction.findings import Place
from extraction.parsing import Conventions, find_all, squash
from prompts.fields import Kind

_PRODUCT = ("quantity", "unit_price", "amount")
_ROUNDING = Decimal("0.02")
# UNTDID 1001, 4461 and 5305.
DOCUMENT_TYPES = by_code(
    credit_note="81 83 261 262 296 308 381 396 420 458 502 503 532",
    corrective="384 471 472 473",
    self_billed="389 501 527",
    prepayment="386 500",
)
NOT_INVOICES = {"325": "Pro forma invoice", "310": "Quotation", "220": "Purchase order", "231": "Order confirmation"}
PAYMENT_METHODS = by_code(transfer="15 30 31 42 45 50 58 93 94 95", direct_debit="49 59", card="48 54 55")
TAX_CATEGORIES = by_code(standard="S AA H L M B", exempt="E Z G O", intra_eu="K IC", reverse_charge="AE")
TOTALS = ("net_total", "tax_total", "gross_total", "amount_due", "prepaid_amount")
REQUIRED = ("invoice_number", "issue_date", "currency", "seller_name", "buyer_name", "gross_total")

_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[TZ+-].*|\d{4,6})?")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_XRECHNUNG_DISCOUNT = re.compile(r"#SKONTO#TAGE=(\d{1,3})#PROZENT=(\d{1,2}(?:\.\d{1,4})?)#(?:BASISBETRAG=([^#\n]*))?")
_DISCOUNT_WORD = re.compile(r"(?i)skonto|discount|escompte|korting|descuento|pronto pago|sconto")
_CLAUSE_END = re.compile(r"[,;.]\s+(?=\D|\d+(?:[.,]\d+)? ?%)|\n")
_PERCENT = re.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,3})?) ?%")


@dataclass
class Statement:
    """What the XML says, by place. A place that it says nothing about is missing."""

    values: dict[Place, str] = field(default_factory=dict)
    doubts: dict[Place, str] = field(default_factory=dict)
    ibans: list[str] = field(default_factory=list)  # The seller may offer several.
    payment_terms: str = ""
    line_total: str | None = None
    partial_discount: str = ""  # In words, since the schema has a place only for a discount on the whole.
    problems: list[str] = field(default_factory=list)

    def get(self, name: str) -> str | None:
        return self.values.get((name, None, ""))

    def rows(self, name: str) -> list[dict[str, str]]:
        rows: dict[int, dict[str, str]] = {}
        for (field_name, row, column), value in self.values.items():
            if field_name == name and row is not None:
                rows.setdefault(row, {})[column] = value
        return [rows.get(row, {}) for row in range(max(rows, default=-1) + 1)]

    def put(self, name: str, kind: Kind, text: str | None, row: int | None = None, column: str = "") -> None:
        if text and (value := canonical(kind, text)):
            self.values[name, row, column] = value
        elif text:
            self.doubts[name, row, column] = doubts.UNPARSABLE


def statement_of(invoice: EInvoice) -> Statement:
    terms, totals, statement = invoice.terms, invoice.first("totals"), Statement()
    statement.put("document_type", Kind.CHOICE, DOCUMENT_TYPES.get(terms.get("type_code", ""), "invoice"))
    statement.put("currency", Kind.CURRENCY, terms.get("currency"))
    for name in ("invoice_number", "order_number", "preceding_invoice", "payment_reference"):
        statement.put(name, Kind.IDENTIFIER, terms.get(name))
    for name in ("issue_date", "service_date"):
        statement.put(name, Kind.DATE, terms.get(name))
    for party in ("seller", "buyer"):
        statement.put(f"{party}_name", Kind.NAME, invoice.first(party).get("name"))
        statement.put(f"{party}_vat_id", Kind.VAT_ID, invoice.first(party).get("vat_id"))
    for name in TOTALS:
        statement.put(name, Kind.AMOUNT, totals.get(name))
    statement.line_total = canonical(Kind.AMOUNT, totals.get("line_total", ""))
    _put_payment(statement, invoice)
    _put_terms(statement, invoice)
    _put_rows(statement, invoice)
    for name in REQUIRED:
        if not statement.get(name):
            statement.doubts.setdefault((name, None, ""), doubts.UNSURE_ABSENT)
    statement.problems = _problems(statement, invoice)
    return statement


def is_a_test(invoice: EInvoice) -> bool:
    return invoice.terms.get("test_indicator", "").lower() in ("true", "1")


def _problems(statement: Statement, invoice: EInvoice) -> list[str]:
    """Return the reasons why the e-invoice as a whole needs a person.

    Some senders give a credit note minus signs as on paper. By the standard, those make it a demand.
    """
    totals = (Decimal(statement.get(name) or 0) for name in ("gross_total", "amount_due"))
    found = {
        reasons.IS_A_TEST: is_a_test(invoice),
        reasons.NEGATIVE_CREDIT: statement.get("document_type") == "credit_note" and min(totals) < 0,
        reasons.ONLY_FOR_TAX: "is_only_for_tax" in invoice.terms,
        reasons.UNKNOWN_TYPE: "has_unknown_type" in invoice.terms,
        reasons.HOLDS_MORE: "second_invoice" in invoice.terms,
    }
    return [reason for reason, applies in found.items() if applies]


def canonical(kind: Kind, text: str) -> str | None:
    """Convert XML text to a stored value, or None if it is not of its kind. XML has one notation for each kind."""
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        return _decimal(text, places=2 if kind is Kind.AMOUNT else 0) if DECIMAL.fullmatch(text) else None
    if kind is Kind.DATE:
        with suppress(ValueError):
            return datetime.date(*map(int, match.groups())).isoformat() if (match := _DATE.fullmatch(text)) else None
        return None
    if kind is Kind.CURRENCY:
        return text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None
    if kind in (Kind.IBAN, Kind.VAT_ID):
        return squash(text).upper() or None
    return " ".join(text.split())


def _decimal(text: str, places: int) -> str:
    whole, _, fraction = format(Decimal(text) or Decimal(0), "f").partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(places, '0')}".rstrip(".")


def _put_payment(statement: Statement, invoice: EInvoice) -> None:
    means = invoice.groups["means"]
    accounts = (squash(group.get("account", "")).upper() for group in means)
    statement.ibans = list(dict.fromkeys(filter(_IBAN.fullmatch, accounts)))
    statement.put("iban", Kind.IBAN, next(iter(statement.ibans), None))
    methods = (PAYMENT_METHODS.get(group.get("code", "")) for group in means)
    settled = statement.get("amount_due") == "0.00" and statement.get("prepaid_amount") not in (None, "0.00")
    statement.put("payment_method", Kind.CHOICE, "paid" if settled else next(filter(None, methods), None))


def _put_terms(statement: Statement, invoice: EInvoice) -> None:
    """Enter the due date and the first discount. A discount's last day may be listed as a due date of its own."""
    groups = invoice.groups["payment_terms"]
    statement.payment_terms = "\n".join(group["text"] for group in groups if "text" in group)
    discounts = [(group, found) for group in groups if (found := _discount(group, statement.get("issue_date")))]
    plain = [group for group in groups if len(groups) == 1 or not _discount(group, None)]
    due_dates = [invoice.terms["due_date"]] if "due_date" in invoice.terms else _due_dates(plain)
    statement.put("due_date", Kind.DATE, next(iter(due_dates), None))
    if len(due_dates) > 1:
        statement.doubts["due_date", None, ""] = doubts.SEVERAL_VALUES
    if discounts:
        group, (percent, last_day) = discounts[0]
        own_date = group.get("due_date") if len(groups) > 1 else None
        _put_discount(statement, percent, own_date or last_day, _discount_base(group))


def _put_discount(statement: Statement, percent: str, last_day: str | None, base: str | None) -> None:
    whole = {None, statement.get("gross_total"), statement.get("amount_due")}
    if (base and (canonical(Kind.AMOUNT, base) or base)) in whole:
        statement.put("discount_percent", Kind.NUMBER, percent)
        statement.put("discount_date", Kind.DATE, last_day)
    else:
        statement.doubts["discount_percent", None, ""] = reasons.PARTIAL_DISCOUNT
        until = canonical(Kind.DATE, last_day or "")
        statement.partial_discount = f"{percent} % of {base}" + (f" until {until}" if until else "")


def _discount_base(group: Terms) -> str | None:
    """Return the amount that a discount is taken from, if the terms name one."""
    coded = _XRECHNUNG_DISCOUNT.search(group.get("text", ""))
    return group.get("discount_base") or (coded and coded[3]) or None


def _due_dates(groups: list[Terms]) -> list[str]:
    return sorted({group["due_date"] for group in groups if "due_date" in group})


def _discount(group: Terms, issue_date: str | None) -> tuple[str, str | None] | None:
    """The percentage and last day, from the elements for them, XRechnung's code, or the wording of the terms."""
    text = group.get("text", "")
    if "discount_percent" in group:
        start = canonical(Kind.DATE, group.get("counted_from", "")) or issue_date
        return group["discount_percent"], group.get("discount_date") or days_after(start, group.get("discount_days"))
    if coded := _XRECHNUNG_DISCOUNT.search(text):
        return (coded[2], days_after(issue_date, coded[1])) if Decimal(coded[2]) else None
    for clause in _CLAUSE_END.split(text):
        if _DISCOUNT_WORD.search(clause) and (percent := _PERCENT.search(clause)):
            dates = [span.values[0] for span in find_all(Kind.DATE, clause, Conventions()) if len(span.values) == 1]
            spans = [span.values[0] for span in find_all(Kind.DURATION, clause, Conventions())]
            days = next((span.split()[0] for span in spans if "day" in span), None)
            return percent[1].replace(",", "."), min(dates, default=None) or days_after(issue_date, days)
    return None


def _details(line: Terms) -> dict[str, str]:
    """The columns that only describe a line. One that cannot be read is left out, and raises no doubt."""
    line = line | {"unit": UNITS.get(line.get("unit", ""), line.get("unit", ""))}
    terms = {
        "article_number": (Kind.IDENTIFIER, "article"),
        "unit": (Kind.TEXT, "unit"),
        "price_unit": (Kind.NUMBER, "base_quantity"),
        "discount": (Kind.NUMBER, "discount"),
        "tax_rate": (Kind.NUMBER, "rate"),
    }
    found = {column: value for column, (kind, term) in terms.items() if (value := canonical(kind, line.get(term, "")))}
    per = Decimal(found.get("price_unit", 1)) or Decimal(1)
    if per == 1:
        found.pop("price_unit", None)
    count, price, amount = (Decimal(canonical(Kind.NUMBER, line.get(term, "")) or 0) for term in _PRODUCT)
    # The same element holds surcharges, and a line may have several. It is the discount if it gives the amount.
    percent = Decimal(found.get("discount", 0))
    if not percent or abs(count * price / per * (1 - percent / 100) - amount) > _ROUNDING:
        found.pop("discount", None)
    return found


def _put_rows(statement: Statement, invoice: EInvoice) -> None:
    billed = (line for line in invoice.groups["lines"] if "amount" in line)
    for row, line in enumerate(billed):
        columns = {"description": Kind.TEXT, "quantity": Kind.NUMBER, "unit_price": Kind.AMOUNT, "amount": Kind.AMOUNT}
        for column, kind in columns.items():
            statement.put("line_items", kind, line.get(column), row, column)
        statement.values |= {("line_items", row, column): value for column, value in _details(line).items()}
    for row, tax in enumerate(invoice.groups["taxes"]):
        for column, kind in {"rate": Kind.NUMBER, "net": Kind.AMOUNT, "tax": Kind.AMOUNT}.items():
            statement.put("tax_lines", kind, tax.get(column), row, column)
        statement.put("tax_lines", Kind.CHOICE, TAX_CATEGORIES.get(tax.get("category_code", "")), row, "category")
