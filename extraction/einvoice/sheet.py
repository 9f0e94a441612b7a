"""The content of an e-invoice's rendition, as HTML. Every text from the XML passes through `_text`."""

import html
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from extraction.einvoice.reader import EInvoice, Terms
from extraction.einvoice.statement import DOCUMENT_TYPES, NOT_INVOICES, canonical, statement_of
from prompts.fields import Kind

ROWS_PER_BLOCK = 40

_TITLES = {
    "credit_note": "Credit note",
    "corrective": "Corrective invoice",
    "self_billed": "Self-billed invoice",
    "prepayment": "Prepayment invoice",
}
_METHODS = {"transfer": "Bank transfer", "direct_debit": "Direct debit", "card": "By card", "paid": "Already paid"}
_CATEGORIES = {
    "S": "Standard rate", "Z": "Zero rated", "E": "Exempt", "AE": "Reverse charge", "K": "Intra-EU supply",
    "G": "Export", "O": "Outside the scope of VAT", "L": "IGIC", "M": "IPSI",
}  # fmt: skip
# UN/ECE Recommendation 20. Pieces need no unit, and a rarer code is shown as it is.
_UNITS = {
    "C62": "", "H87": "", "EA": "", "XPP": "", "NAR": "", "HUR": "h", "MIN": "min", "DAY": "d", "WEE": "wk",
    "MON": "mo", "ANN": "yr", "KGM": "kg", "GRM": "g", "TNE": "t", "LTR": "l", "MTR": "m", "KMT": "km", "MTK": "m²",
    "MTQ": "m³", "KWH": "kWh", "SET": "set", "LS": "flat",
}  # fmt: skip
_LINE_COLUMNS = {"Description": 210, "Quantity": 55, "Unit price": 68, "VAT": 35, "Amount": 72}
_TAX_COLUMNS = {"VAT category": 247, "Rate": 45, "Taxable amount": 80, "VAT amount": 78}
_LONG_WORD = re.compile(r"\S{36}(?=\S)")

Row = list[str]


def opening(invoice: EInvoice) -> str:
    terms, said = invoice.terms, statement_of(invoice)
    code = terms.get("type_code", "")
    title = NOT_INVOICES.get(code) or _TITLES.get(DOCUMENT_TYPES.get(code, ""), "Invoice")
    period = " to ".join(_date(terms[key]) for key in ("period_start", "period_end") if key in terms)
    left = {
        "Invoice number": terms.get("invoice_number"),
        "Invoice date": _date(terms.get("issue_date", "")),
        "Due date": said.get("due_date"),
        "Delivery date": _date(terms.get("service_date", "")),
        "Currency": terms.get("currency"),
    }
    right = {
        "Order number": terms.get("order_number"),
        "Original invoice": terms.get("preceding_invoice"),
        "Routing reference": terms.get("buyer_reference"),
        "Contract number": terms.get("contract"),
        "Billing period": period,
    }
    return (
        f"<h1>{title}</h1>{_side_by_side(_facts(left), _facts(right))}"
        + _side_by_side(_party("Seller", invoice.first("seller")), _party("Buyer", invoice.first("buyer")))
        + _side_by_side(_party("Payee", invoice.first("payee")), _party("Delivered to", invoice.first("recipient")))
    )


def tables(invoice: EInvoice) -> Iterator[tuple[str, list[str]]]:
    """Each table's head, and its rows in blocks."""
    lines = [*map(_line, invoice.groups["lines"]), *map(_adjustment, invoice.groups["adjustments"])]
    for columns, rows in ((_LINE_COLUMNS, lines), (_TAX_COLUMNS, list(map(_tax, invoice.groups["taxes"])))):
        if rows:
            blocks = (rows[start : start + ROWS_PER_BLOCK] for start in range(0, len(rows), ROWS_PER_BLOCK))
            yield _table(columns, [list(columns)], "th"), [_table(columns, block, "td") for block in blocks]


def ending(invoice: EInvoice) -> str:
    notes = [note["text"] for note in invoice.groups["notes"]]
    attachments = [attachment["name"] for attachment in invoice.groups["attachments"]]
    return (
        _totals(invoice) + _payment(invoice) + _section("Notes", notes) + _section("Attached to the XML", attachments)
    )


def _text(text: str | None) -> str:
    """A word that is wider than its column would push the others off the page."""
    lines = (_LONG_WORD.sub(r"\g<0> ", " ".join(line.split())) for line in (text or "").splitlines())
    return "<br/>".join(html.escape(line) for line in lines if line)


def _date(text: str) -> str:
    return canonical(Kind.DATE, text) or text


def _amount(text: str | None) -> str:
    value = canonical(Kind.AMOUNT, text or "")
    return f"{Decimal(value):,f}" if value else _text(text)


def _number(text: str | None, unit: str = "") -> str:
    return _text(f"{canonical(Kind.NUMBER, text) or text} {unit}") if text else ""


def _side_by_side(left: str, right: str) -> str:
    return f'<table><tr><td style="width:240pt">{left}</td><td style="width:230pt">{right}</td></tr></table>'


def _facts(facts: dict[str, str | None]) -> str:
    rows = (
        f'<tr><td class="quiet" style="width:82pt">{label}</td><td>{_text(value)}</td></tr>'
        for label, value in facts.items()
        if value
    )
    return f'<table style="width:auto">{"".join(rows)}</table>'


def _party(heading: str, party: Terms) -> str:
    if not party:
        return ""
    town = " ".join(party[key] for key in ("postcode", "city") if key in party)
    trading_name = party.get("trading_name") if party.get("trading_name") != party.get("name") else None
    address = [
        trading_name,
        party.get("street"),
        party.get("street_2"),
        ", ".join(filter(None, (town, party.get("country")))),
    ]
    numbers = [
        f"{label} {party[key]}" for key, label in (("vat_id", "VAT ID"), ("tax_number", "Tax no.")) if key in party
    ]
    contact = [party.get(key) for key in ("contact", "phone", "email")]
    name = f'<div class="name">{_text(party.get("name"))}</div>'
    return f'<h2>{heading}</h2>{name}<p>{_lines([*address, *numbers])}</p><p class="small">{_lines(contact)}</p>'


def _lines(texts: Iterable[str | None]) -> str:
    return _text("\n".join(filter(None, texts)))


def _line(line: Terms) -> Row:
    details = [line.get(key) for key in ("details", "note") if line.get(key) != line.get("description")]
    article = [f"Article {line['article']}"] if "article" in line else []
    base = _number(line.get("base_quantity"))
    return [
        f'{_text(line.get("description"))}<div class="small">{_lines(details + article)}</div>',
        _number(line.get("quantity"), _UNITS.get(line.get("unit", ""), line.get("unit", ""))),
        _amount(line.get("unit_price")) + (f'<div class="small">per {base}</div>' if base not in ("", "1") else ""),
        _number(line.get("rate"), "%"),
        _amount(line.get("amount")),
    ]


def _adjustment(adjustment: Terms) -> Row:
    allowance = adjustment.get("is_charge", "true").lower() in ("false", "0")
    amount = _amount(adjustment.get("amount"))
    label = ": ".join(filter(None, ("Allowance" if allowance else "Charge", adjustment.get("reason"))))
    return [_text(label), "", "", "", f"-{amount}".removeprefix("--") if allowance and amount.strip("0.") else amount]


def _tax(tax: Terms) -> Row:
    code = tax.get("category_code", "")
    category = f'{_text(_CATEGORIES.get(code, code))}<div class="small">{_text(tax.get("reason"))}</div>'
    return [category, _number(tax.get("rate"), "%"), _amount(tax.get("net")), _amount(tax.get("tax"))]


def _table(columns: dict[str, int], rows: list[Row], tag: str) -> str:
    def cells(row: Row) -> Iterator[str]:
        for index, (content, width) in enumerate(zip(row, columns.values(), strict=True)):
            yield f'<{tag} class="{"figure" if index else ""}" style="width:{width}pt">{content}</{tag}>'

    return '<table class="rows">' + "".join(f"<tr>{''.join(cells(row))}</tr>" for row in rows) + "</table>"


def _totals(invoice: EInvoice) -> str:
    totals, currency = invoice.first("totals"), _text(invoice.terms.get("currency"))
    labels = {
        "net_total": "Net total",
        "tax_total": "Total VAT",
        "gross_total": "Gross total",
        "prepaid_amount": "Prepaid amount",
        "rounding": "Rounding",
        "amount_due": "Amount due",
    }
    rows = (
        f'<tr><td style="width:262pt"></td><td class="{style}" style="width:95pt">{label}</td>'
        f'<td class="figure {style}">{_amount(totals[key])} {currency}</td></tr>'
        for key, label in labels.items()
        if key in totals
        for style in ["sum" if key in ("gross_total", "amount_due") else ""]
    )
    return f'<table style="margin-top:14pt">{"".join(rows)}</table>'


def _payment(invoice: EInvoice) -> str:
    said = statement_of(invoice)
    percent = said.get("discount_percent")
    facts = _facts(
        {
            "Method": _METHODS.get(said.get("payment_method") or ""),
            "Payment reference": invoice.terms.get("payment_reference"),
            "Mandate": invoice.terms.get("mandate"),
            "Cash discount": percent and f"{percent} %",
            "Discount until": said.get("discount_date"),
            "Terms": said.payment_terms,
        }
    )
    accounts = (
        _facts(
            {
                "IBAN" if iban in said.ibans else "Account": account,
                "BIC": means.get("bic"),
                "Account holder": means.get("holder"),
            }
        )
        for means in invoice.groups["means"]
        if (account := means.get("account"))
        for iban in [canonical(Kind.IBAN, account)]
    )
    content = facts + "".join(accounts)
    return f"<h2>Payment</h2>{content}" if "<tr>" in content else ""


def _section(heading: str, paragraphs: list[str]) -> str:
    return f"<h2>{heading}</h2>" + "".join(f"<p>{_text(text)}</p>" for text in paragraphs) if paragraphs else ""
