"""The columns that booking rules add to a schema's tables. Each is a formula for `extraction.sql.tables.Table`."""

from psycopg import sql

from booking.keys import VOUCHER_ID_IN_SQL
from prompts.booking import BookingRules, rules_of
from prompts.catalog import Schema, SchemaError


def of_header(schema: Schema, own: dict[str, str]) -> dict[str, str]:
    if not (rules := rules_of(schema)):
        return {}
    added = {f"signed_{name}": _signed(rules, own[name], own[name]) for name in rules.signed if "." not in name}
    for name in (name for name in rules.netted if "." not in name):
        added[f"signed_{name}"] += f" - {_deducted(name, 'true')}"
    for name in rules.derivable:
        is_there = f"field = {_literal(name)} AND accepted AND value IS NOT NULL"
        added[f"{name}_derived"] = f"bool_or(derived) FILTER (WHERE {is_there})"
    entered = ["creditor_number", *(["iban_first_seen"] if rules.parts.iban else [])]
    added |= {name: f"(SELECT {name} FROM booking_entries WHERE filing_id = f.id)" for name in entered}
    return _beside(schema, own, added | {"voucher_id": VOUCHER_ID_IN_SQL})


def indexed(schema: Schema) -> dict[str, str]:
    return {"creditor_number": "booking_entries"} if rules_of(schema) else {}


def of_list(schema: Schema, field: str, own: dict[str, str]) -> dict[str, str]:
    """Return a list's signed columns. Its rows turn their sign together, so a discount keeps the opposite one."""
    if not (rules := rules_of(schema)):
        return {}
    names = [name.partition(".")[2] for name in rules.signed if name.startswith(f"{field}.")]
    added = {f"signed_{name}": _signed(rules, own[name], f"sum({own[name]}) OVER ()") for name in names}
    for name in (name for name in names if f"{field}.{name}" in rules.netted):
        rate = own[rules.netted_by[field]]
        is_first_at_its_rate = f"row_number() OVER (PARTITION BY {rate} ORDER BY row_index) = 1"
        deducted = _deducted(f"{field}.{name}", f"d.rate IS NOT DISTINCT FROM {rate}")
        added[f"signed_{name}"] += f" - CASE WHEN {is_first_at_its_rate} THEN {deducted} ELSE 0 END"
    return _beside(schema, own, added)


def _deducted(name: str, condition: str) -> str:
    """Return the formula for the sum that prepayment invoices have already counted of this amount."""
    return f"""(SELECT coalesce(sum(d.amount), 0) FROM booking_deductions d
                WHERE d.filing_id = f.id AND d.amount_name = {_literal(name)} AND {condition})"""


def _signed(rules: BookingRules, amount: str, whole: str) -> str:
    """Return the formula for an amount that is negative in a credit note, and NULL while the kind is in doubt."""
    if not rules.credits:
        return amount
    credits = ", ".join(map(_literal, rules.credits))
    kind = f"""SELECT CASE WHEN NOT accepted THEN 'unsure' WHEN value IN ({credits}) THEN 'credit' END
               FROM current_values WHERE record_id = r.id AND field = {_literal(rules.parts.kind)} LIMIT 1"""
    turned = f"CASE WHEN {whole} > 0 THEN -{amount} ELSE {amount} END"
    return f"CASE ({kind}) WHEN 'unsure' THEN NULL WHEN 'credit' THEN {turned} ELSE {amount} END"


def _beside(schema: Schema, own: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    if taken := own.keys() & added.keys():
        raise SchemaError(f"{schema.folder}: rename the field {min(taken)}; booking.toml adds a column of that name")
    return added


def _literal(text: str) -> str:
    return sql.Literal(text).as_string()
