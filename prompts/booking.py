"""Reads a schema's `booking.toml`, which names the fields that the rules of docs/clerks/booking.md work on."""

import tomllib
from functools import cache

from pydantic import BaseModel, ValidationError

from prompts.catalog import Schema, SchemaError
from prompts.fields import Kind


class Parts(BaseModel, extra="forbid"):
    """The field that plays each part. A rule whose part is empty does not apply."""

    total: str
    date: str
    currency: str = ""
    number: str = ""
    kind: str = ""
    preceding: str = ""
    prepaid: str = ""
    due: str = ""
    seller_name: str = ""
    seller_vat_id: str = ""
    iban: str = ""
    buyer_name: str = ""
    buyer_vat_id: str = ""


class CodingFields(BaseModel, extra="forbid"):
    """The fields that coding reads. Without `tax`, a person chooses the tax of every voucher."""

    net: str = ""
    tax: str = ""
    due_date: str = ""
    tax_lines: str = ""  # A list with the columns `rate`, `net`, `tax` and perhaps `category`.
    lines: str = ""  # A list with the columns `description`, `amount` and perhaps `tax_rate`.
    by_person: list[str] = []  # The choices of `parts.kind` that are never coded unseen.


class BookingRules(BaseModel, extra="forbid"):
    parts: Parts
    coding: CodingFields = CodingFields()
    credits: list[str] = []  # The choices of `parts.kind` that mean money coming back.
    signed: list[str] = []  # Amounts that get a `signed_` column. In a list of rows: `list.column`.
    correctives: list[str] = []  # The choices that replace or adjust an earlier document.
    prepayments: list[str] = []  # The choices that a final invoice may include.
    netted: list[str] = []  # The signed amounts from which a final invoice's prepayments are deducted.
    netted_by: dict[str, str] = {}  # For each list among them, the number by which its rows are matched.
    derivable: list[str] = []  # Fields that get a `_derived` column.


@cache
def rules_of(schema: Schema | None) -> BookingRules | None:
    """None for documents that are no vouchers."""
    if not schema or not (path := schema.folder / "booking.toml").is_file():
        return None
    try:
        rules = BookingRules.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except tomllib.TOMLDecodeError as error:
        raise SchemaError(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise SchemaError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if misfit := _misfit(schema, rules):
        raise SchemaError(f"{path}: the schema has no {misfit}")
    return rules


def _misfit(schema: Schema, rules: BookingRules) -> str:
    single = {name: spec for name, spec in schema.fields.items() if not spec.many}
    cells = {f"{name}.{c.name}": c for name, spec in schema.fields.items() for c in spec.columns.values()}
    amounts = {name for name, spec in (single | cells).items() if spec.kind is Kind.AMOUNT}
    parts, named_choices = rules.parts, [*rules.credits, *rules.correctives, *rules.prepayments]
    coding = rules.coding
    coded_amounts = [coding.net, coding.tax, coding.lines and f"{coding.lines}.amount"]
    coded_amounts += [f"{coding.tax_lines}.{column}" for column in ("net", "tax") if coding.tax_lines]
    netted_lists = [name.partition(".")[0] for name in rules.netted if "." in name]
    wanted = {
        "single field": (filter(None, [*dict(parts).values(), *rules.derivable]), single),
        "amount": (filter(None, [parts.total, parts.prepaid, parts.due, *rules.signed, *coded_amounts]), amounts),
        "signed amount": (rules.netted, rules.signed),
        "key in netted_by for the list": (netted_lists, rules.netted_by),
        "number": (map(".".join, rules.netted_by.items()), [n for n, c in cells.items() if c.kind is Kind.NUMBER]),
        "date": (
            filter(None, [parts.date, coding.due_date]),
            [name for name, spec in single.items() if spec.kind is Kind.DATE],
        ),
        "choice": ([*named_choices, *coding.by_person], single[parts.kind].choices if parts.kind in single else ()),
    }
    return next((f"{what} {name!r}" for what, (names, had) in wanted.items() for name in names if name not in had), "")
