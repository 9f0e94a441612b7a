"""The content of an e-invoice's rendition, as HTML. Every text from the XML is escaped by `_text`."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from extraction.einvoice.statement import DOCUMENT_TYPES, NOT_INVOICES, canonical, is_a_test, statement_of
from extraction.einvoice.terms import UNITS, EInvoice, Terms
from prompts.fields import Kind

PIECE = 500  # Characters.
_LONGEST_NAME = 200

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
_LINE_COLUMNS = {"Description": 210, "Quantity": 55, "Unit price": 68, "VAT": 35, "Amount": 72}
_TAX_COLUMNS = {"VAT category": 247, "Rate": 45, "Taxable amount": 80, "VAT amount": 78}
_CODED = re.compile(
    r"(?m)^\s*#(?:SKONTO#.*#|[A-Z]{3}#)"
)  # XRechnung's discount, which has a line of its own, and a note's subject.

Row = list[str]


class Block(NamedTuple):
    """HTML that stays together on one page. No block is taller than a page."""

    html: str
    head: str = ""  # Goes before it when it opens a page.


def blocks(invoice: EInvoice) -> Iterator[Block]:
    lines = [row for line in invoice.groups["lines"] for row in _line(line)]
    yield Block(_opening(invoice))
    yield Block(_side_by_side(_party("Seller", invoice.first("seller")), _party("Buyer", invoice.first("buyer"))))
    yield Block(
        _side_by_side(_party("Payee", invoice.first("payee")), _party("Delivered to", invoice.first("recipient")))
    )
    yield from _table(_LINE_COLUMNS, [*lines, *map(_adjustment, invoice.groups["adjustments"])])
    yield from _table(_TAX_COLUMNS, list(map(_tax, invoice.groups["taxes"])))
    yield Block(_totals(invoice))
    yield from _section("Payment", _payment(invoice))
    for heading, group in {"Terms": "payment_terms", "Notes": "notes", "Attached to the XML": "attachments"}.items():
        pieces = _pieces(_CODED.sub("", entry.get("text", "")) for entry in invoice.groups[group])
        yield from _section(heading, [f"<div>{piece}</div>" for piece in pieces])


def _section(heading: str, parts: list[str]) -> Iterator[Block]:
    return (Block(part if index else f"<h2>{heading}</h2>{part}") for index, part in enumerate(parts))


def _opening(invoice: EInvoice) -> str:
    terms, statement = invoice.terms, statement_of(invoice)
    code = terms.get("type_code", "")
    title = NOT_INVOICES.get(code) or _TITLES.get(DOCUMENT_TYPES.get(code, ""), "Invoice")
    title += " (test)" if is_a_test(invoice) else ""
    period = " to ".join(_date(terms[key]) for key in ("period_start", "period_end") if key in terms)
    left = {
        "Invoice number": terms.get("invoice_number"),
        "Invoice date": _date(terms.get("issue_date", "")),
        "Due date": statement.get("due_date"),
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
    return f"<h1>{title}</h1>{_side_by_side(_facts(left), _facts(right))}"


def _text(text: str | None) -> str:
    lines = (" ".join(line.split()) for line in (text or "").splitlines())
    return "<br/>".join(html.escape(line) for line in lines if line)


def _pieces(texts: Iterable[str | None]) -> list[str]:
    """Each line of each text, in pieces that are far shorter than a page."""
    paragraphs = (paragraph for text in texts for paragraph in (text or "").splitlines())
    return [
        _text(piece) for paragraph in paragraphs for piece in textwrap.wrap(paragraph, PIECE, break_on_hyphens=False)
    ]


def _short(text: str | None) -> str:
    """Escape a name or a number on one line, and cut it off if it is too long to be one."""
    text = " ".join((text or "").split())
    return _text(text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…")


def _date(text: str) -> str:
    return canonical(Kind.DATE, text) or text


def _amount(text: str | None) -> str:
    value = canonical(Kind.AMOUNT, text or "")
    return f"{Decimal(value):,f}" if value else _short(text)


def _number(text: str | None, unit: str = "") -> str:
    return _short(f"{canonical(Kind.NUMBER, text) or text} {unit}") if text else ""


def _side_by_side(left: str, right: str) -> str:
    return f'<table><tr><td style="width:240pt">{left}</td><td style="width:230pt">{right}</td></tr></table>'


def _facts(facts: dict[str, str | None], width: int = 130) -> str:
    rows = (
        f'<tr><td class="quiet" style="width:82pt">{label}</td><td style="width:{width}pt">{_short(value)}</td></tr>'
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
    name = f'<div class="name">{_short(party.get("name"))}</div>'
    return f'<h2>{heading}</h2>{name}<p>{_lines([*address, *numbers])}</p><p class="small">{_lines(contact)}</p>'


def _lines(texts: Iterable[str | None]) -> str:
    return "<br/>".join(map(_short, filter(None, texts)))


def _line(line: Terms) -> Iterator[Row]:
    details = [line.get(key) for key in ("details", "note") if line.get(key) != line.get("description")]
    article = [f"Article {line['article']}"] if "article" in line else []
    wording = _pieces([line.get("description")]) + [
        f'<span class="small">{p}</span>' for p in _pieces(details + article)
    ]
    first, *rest = ["<br/>".join(wording[start : start + 2]) for start in range(0, len(wording), 2)] or [""]
    base = _number(line.get("base_quantity"))
    yield [
        first,
        _number(line.get("quantity"), UNITS.get(line.get("unit", ""), line.get("unit", ""))),
        _amount(line.get("unit_price")) + (f'<div class="small">per {base}</div>' if base not in ("", "1") else ""),
        _number(line.get("rate"), "%"),
        _amount(line.get("amount")),
    ]
    yield from ([more, "", "", "", ""] for more in rest)


def _adjustment(adjustment: Terms) -> Row:
    allowance = adjustment.get("is_charge", "true").lower() in ("false", "0")
    amount = _amount(adjustment.get("amount"))
    label = ": ".join(filter(None, ("Allowance" if allowance else "Charge", adjustment.get("reason"))))
    return [_short(label), "", "", "", f"-{amount}".removeprefix("--") if allowance and amount.strip("0.") else amount]


def _tax(tax: Terms) -> Row:
    code = tax.get("category_code", "")
    category = f'{_short(_CATEGORIES.get(code, code))}<div class="small">{_short(tax.get("reason"))}</div>'
    return [category, _number(tax.get("rate"), "%"), _amount(tax.get("net")), _amount(tax.get("tax"))]


def _table(columns: dict[str, int], rows: list[Row]) -> Iterator[Block]:
    """Yield a table as one block for each row. A row without figures continues the one before, with no rule."""
    head = _row(columns, list(columns), "th")
    for index, row in enumerate(rows):
        goes_on = index + 1 < len(rows) and not any(rows[index + 1][1:])
        markup = _row(columns, row, "td", "joined" * goes_on)
        yield Block(markup, head) if index else Block(f'<div style="padding-top:16pt">{head}</div>{markup}')


def _row(columns: dict[str, int], row: Row, tag: str, style: str = "") -> str:
    cells = (
        f'<{tag} class="{"figure" if index else ""}" style="width:{width}pt">{content}</{tag}>'
        for index, (content, width) in enumerate(zip(row, columns.values(), strict=True))
    )
    return f'<table class="rows"><tr class="{style}">{"".join(cells)}</tr></table>'


def _totals(invoice: EInvoice) -> str:
    totals, currency = invoice.first("totals"), _short(invoice.terms.get("currency"))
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
    return f'<div style="padding-top:14pt"><table>{"".join(rows)}</table></div>'


def _payment(invoice: EInvoice) -> list[str]:
    statement = statement_of(invoice)
    percent = statement.get("discount_percent")
    facts = {
        "Method": _METHODS.get(statement.get("payment_method") or ""),
        "Payment reference": invoice.terms.get("payment_reference"),
        "Mandate": invoice.terms.get("mandate"),
        "Cash discount": f"{percent} %" if percent else statement.partial_discount,
        "Discount until": statement.get("discount_date"),
    }
    groups = [facts, *(_account(means, statement.ibans) for means in invoice.groups["means"])]
    return [_facts(group, 380) for group in groups if any(group.values())]


def _account(means: Terms, ibans: list[str]) -> dict[str, str | None]:
    code = canonical(Kind.IBAN, means.get("account", ""))
    account = (
        {"IBAN": " ".join(textwrap.wrap(code, 4))} if code and code in ibans else {"Account": means.get("account", "")}
    )
    return {**account, "BIC": means.get("bic"), "Account holder": means.get("holder")}
