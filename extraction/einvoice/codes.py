"""Compares the values that XML gives as codes with how a page spells them."""

from decimal import Decimal

from babel.numbers import get_currency_name

from extraction.builtin.lexicon import LABEL, choice_lexicon, tokens_of
from extraction.einvoice.header import Comparison, disputed, found_at
from extraction.einvoice.printed import Printed, PrintedMatch
from extraction.findings import Finding
from extraction.parsing import squash
from prompts.catalog import Schema
from prompts.fields import Kind

_SHARED_SIGNS = {"$": ("Dollar", "Peso"), "kr": ("Kron", "Krón"), "£": ("Pound",), "rs": ("Rupee",)}
_TITLE_LINES = 40


def currency(value: str, comparison: Comparison, total: PrintedMatch | None) -> Finding:
    """Compare the XML's currency with the page's. One beside the total or under a label outranks any other."""
    shown = comparison.printed.of_kind(Kind.CURRENCY)
    beside = [seen for seen in shown if total and seen.cell.line == total.cell.line and _is_close(seen, total)]
    decisive = beside or [seen for seen in shown if seen.level("currency") == LABEL] or shown
    if match := next((seen for seen in decisive if _can_mean(seen, value)), None):
        return found_at("currency", value, match, derived=match.quote != value)
    return _unspelled("currency", value, decisive, total)


def document_type(value: str, schema: Schema, comparison: Comparison, total: PrintedMatch | None) -> Finding:
    """Compare the XML's kind of invoice with the page's title.

    Pages call most kinds just "Invoice", so only the direction of the money can be contradicted.
    """
    titles = _choices(schema, "document_type", comparison.printed, _TITLE_LINES)
    heading = max(titles, key=_prominence, default=None)
    if match := max((seen for seen in titles if value in seen.values), key=_prominence, default=None):
        headed_as_credit = heading and "credit_note" in heading.values and _prominence(heading) > _prominence(match)
        if not (value == "invoice" and headed_as_credit and _is_owed(comparison)):
            return found_at("document_type", value, match, derived=True)
    printed_negative = bool(total and total.values[0].startswith("-"))
    says = set(heading.values) if heading else set()
    if value == "credit_note":
        contradicted = (
            says == {"invoice"} and not printed_negative and not any("corrective" in t.values for t in titles)
        )
    else:  # In German a self-billed invoice has the name of a credit note, and a correction often is one.
        contradicted = value in ("invoice", "prepayment") and "credit_note" in says and _is_owed(comparison)
    return _unspelled("document_type", value, [heading] if heading and contradicted else [], heading or total)


def payment_method(value: str, schema: Schema, comparison: Comparison, total: PrintedMatch | None) -> Finding:
    words = _choices(schema, "payment_method", comparison.printed, len(comparison.printed.lines))
    if match := next((seen for seen in words if value in seen.values), None):
        return found_at("payment_method", value, match, derived=True)
    # To transfer what is also debited is to pay twice. Other words for payment turn up on any invoice.
    opposite = {"transfer": "direct_debit", "direct_debit": "transfer"}.get(value)
    return _unspelled("payment_method", value, [seen for seen in words if opposite in seen.values], total)


def _unspelled(name: str, value: str, rivals: list[PrintedMatch], basis: PrintedMatch | None) -> Finding:
    if basis and not rivals:
        return found_at(name, value, basis, derived=True)
    return disputed(Finding(field=name, value=value), rivals)


def _is_owed(comparison: Comparison) -> bool:
    return Decimal(comparison.statement.get("gross_total") or 0) > 0


def _is_close(sign: PrintedMatch, amount: PrintedMatch) -> bool:
    """Return whether a currency sign belongs to the amount.

    In the same cell only a neighbour counts: a total may be followed by its worth in another currency.
    """
    if sign.cell is amount.cell:
        return max(sign.start - amount.end, amount.start - sign.end) <= 2
    return sign.cell is amount.cell.left or sign.cell.left is amount.cell


def _can_mean(seen: PrintedMatch, code: str) -> bool:
    names = _SHARED_SIGNS.get(seen.quote.lower(), ())
    return code in seen.values or any(name in get_currency_name(code, locale="en") for name in names)


def _choices(schema: Schema, name: str, printed: Printed, line_count: int) -> list[PrintedMatch]:
    lexicon = choice_lexicon(schema, name)
    cells = (cell for line in printed.lines[:line_count] for cell in line)
    return [
        PrintedMatch(cell, hit.start, hit.end, list(hit.levels))
        for cell in cells
        for hit in lexicon.find(tokens_of(cell.text))
    ]


def _prominence(title: PrintedMatch) -> tuple[bool, float, bool]:
    """Rank a possible title. A title opens its cell, is printed large, and stands alone."""
    alone = squash(title.quote) == squash(title.cell.text)
    return title.start == 0, round(title.cell.box[3] - title.cell.box[1], 3), alone
