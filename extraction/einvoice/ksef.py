"""Completes the terms of a Polish KSeF invoice, so that they mean what those of EN 16931 mean."""

import re
from decimal import Decimal

from extraction.einvoice.terms import DECIMAL, EInvoice, Terms, negated, sum_of

# RodzajFaktury as UNTDID 1001. A correction states differences, and a final invoice (ROZ) only what is left.
TYPE_CODES = {"VAT": "380", "UPR": "380", "ROZ": "380", "ZAL": "386", "KOR": "384", "KOR_ZAL": "384", "KOR_ROZ": "384"}
PAYMENT_CODES = {"2": "48", "6": "30"}  # FormaPlatnosci as UNTDID 4461.
# The fields P_13_x hold the net amount of each band. These bands are taxed, at one of these rates.
RATES = {"1": ("23", "22"), "2": ("8", "7"), "3": ("5",), "4": ("4", "3"), "5": ()}
# The others as UNTDID 5305.
UNTAXED = {"6_1": "Z", "6_2": "K", "6_3": "G", "7": "E", "8": "O", "9": "AE", "10": "AE", "11": "E"}


def complete(invoice: EInvoice) -> None:
    terms, groups = invoice.terms, invoice.groups
    if code := TYPE_CODES.get(terms.get("national_type", "")):
        terms["type_code"] = "389" if code == "380" and "is_self_billed" in terms else code
    else:
        terms["has_unknown_type"] = "true"
    for party in (party for role in ("seller", "buyer", "payee", "recipient") for party in groups[role]):
        if "nip" in party:
            party["vat_id"] = f"PL{party['nip']}"
    for line in groups["lines"]:
        _complete_line(line)
    for tax in groups["taxes"]:
        _complete_tax(tax)
    for means in groups["means"]:
        means["code"] = PAYMENT_CODES.get(means.get("national_code", ""), "")
        if re.fullmatch(r"\d{26}", number := means.get("account", "").replace(" ", "")):
            means["account"] = f"PL{number}"  # A domestic account number is its IBAN without the country.
    if "gross_total" in invoice.first("totals"):
        _complete_totals(invoice)


def _complete_line(line: Terms) -> None:
    if rate := re.match(r"[\d.]+", line.get("national_rate", "")):
        line["rate"] = rate[0]
    if "is_before_correction" in line:  # The next line says how it should have been, so this one is taken back.
        line.update({key: negated(line[key]) for key in ("quantity", "amount") if key in line})


def _complete_tax(tax: Terms) -> None:
    if (band := tax.get("band", "")) not in RATES:
        tax.update(rate="0", tax="0", category_code=UNTAXED.get(band, ""))
        return
    tax["category_code"] = "S"
    if RATES[band] and all(DECIMAL.fullmatch(tax.get(column, "")) for column in ("net", "tax")):
        tax["rate"] = min(
            RATES[band], key=lambda rate: abs(Decimal(tax["net"]) * int(rate) / 100 - Decimal(tax["tax"]))
        )


def _complete_totals(invoice: EInvoice) -> None:
    totals, taxes = invoice.first("totals"), invoice.groups["taxes"]
    if taxes:  # A simplified invoice may have only its gross total.
        totals["net_total"], totals["tax_total"] = (sum_of(line.get(key) for line in taxes) for key in ("net", "tax"))
    owed = "0" if "overpaid" in totals else totals.get("amount_due", totals["gross_total"])
    payments = [owed] if "is_paid" in invoice.terms else [entry["amount"] for entry in invoice.groups["payments"]]
    if payments:
        totals["prepaid_amount"] = sum_of(payments)
    totals["amount_due"] = sum_of([owed, negated(sum_of(payments))])
