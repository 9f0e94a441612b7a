"""Lets a match with the order stand as evidence that an invoice's values were read correctly."""

from booking.models import Policy
from booking.orders import bills, matching
from booking.orders.comparison import ComparedLine
from booking.orders.matching import Match
from booking.rules import voucher_keys
from documents.models import Filing
from extraction import doubts
from extraction.findings import JudgedValue, Place
from extraction.models import Value
from prompts.booking import rules_of
from prompts.catalog import Schema

CONFIDENCE = 0.99
# Only these doubts are lifted. Any other says that something on the page speaks against the value.
MERELY_UNSURE = (doubts.UNSURE, doubts.HARD_TO_READ)


def with_order_evidence(filing: Filing, schema: Schema, values: list[JudgedValue]) -> list[JudgedValue]:
    """Return the values, with those accepted that were merely unsure and are exactly what the order says."""
    unsure = {value.place for value in values if value.doubt in MERELY_UNSURE}
    rules = rules_of(schema)
    if not unsure or not rules or not (settings := matching.settings_if_on(filing.collection_id)):
        return values
    header = {value.field: value for value in values if value.row is None and value.value is not None}
    parts = {
        part: Value(**Value.columns_for(header[field], schema.fields[field].kind), accepted=header[field].accepted)
        for part, field in rules.parts
        if field in header
    }
    keys = voucher_keys.of_values(filing, rules, Policy(), parts)
    number = header[bills.ORDER_NUMBER].value if bills.ORDER_NUMBER in header else ""
    match = Match(settings, keys, bills.bill_of(keys, values), number or "", [])
    witnessed = unsure & _witnessed(match, bills.rows_of(values, bills.LINES))
    return [_accepted(value) if value.place in witnessed else value for value in values]


def _witnessed(match: Match, rows: dict[int, dict[str, str]]) -> set[Place]:
    """Return the places that the order bears out. Without any difference, the lines must add up to the net total."""
    comparison = match.comparison
    if not comparison or not comparison.lines or match.differences or match.bill.is_credit:
        return set()
    exact = [line for line in comparison.lines if _is_exact(line, rows[line.billed.row])]
    places: set[Place] = {(bills.ORDER_NUMBER, None, "")} if exact else set()
    if len(exact) == len(comparison.lines) and sum(line.billed.amount for line in exact) == match.bill.net:
        places.add((bills.NET, None, ""))
        for line in exact:
            is_named_alike = line.ordered and line.ordered.line.description == line.billed.description
            columns = ["quantity", "unit_price", "amount", *(["description"] if is_named_alike else [])]
            places |= {(bills.LINES, line.billed.row, column) for column in columns}
    return places


def _is_exact(line: ComparedLine, cells: dict[str, str]) -> bool:
    """Say whether the cells, as they were read, give the order's price and multiply to the amount."""
    quantity, price, amount = (bills.number(cells.get(name)) for name in ("quantity", "unit_price", "amount"))
    if not (line.ordered and quantity and price and amount):
        return False
    return price == line.ordered.line.unit_price and abs(quantity * price - amount) < bills.CENT


def _accepted(value: JudgedValue) -> JudgedValue:
    return value.model_copy(update={"accepted": True, "doubt": "", "confidence": max(value.confidence, CONFIDENCE)})
