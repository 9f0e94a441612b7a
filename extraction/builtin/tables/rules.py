"""What a schema says about its tables in columns.toml, or else what its fields imply."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from extraction.builtin.lexicon import HINT, LABEL, OTHER, Lexicon, Phrases, expand
from extraction.memo import loaded_once
from prompts.catalog import BUILT_IN, FieldSpec, Schema, SchemaError, read_toml
from prompts.fields import NUMERIC, Kind

END, CARRY = "~end", "~carry"
DetailRole = Literal["code", "unit", "price_unit", "discount", "tax_rate"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Product(_Strict):
    of: tuple[str, str]
    gives: str


class Sum(_Strict):
    of: str
    gives: list[str]


class Reason(_Strict):
    column: str
    charged: str
    phrases: dict[str, Phrases]


class Percentages(_Strict):
    """Rows that each take a percentage of a base, as a tax summary does."""

    rate: str
    base: str
    share: str
    base_total: str
    share_total: str
    names: Phrases
    against: Phrases = ""
    reason: Reason | None = None


class ColumnHints(_Strict):
    labels: dict[str, Phrases] = {}
    hints: dict[str, Phrases] = {}
    others: Phrases = ""
    ends: Phrases = ""
    carries: Phrases = ""
    details: dict[str, DetailRole] = {}
    units: Phrases = ""
    debit_marks: Phrases = ""
    credit_marks: Phrases = ""
    debit_headings: Phrases = ""
    product: Product | None = None
    sum: Sum | None = None
    percentages: Percentages | None = None

    def columns(self) -> set[str]:
        names = {*self.labels, *self.hints, *self.details}
        if self.product:
            names |= {*self.product.of, self.product.gives}
        if shares := self.percentages:
            names |= {shares.rate, shares.base, shares.share, shares.reason.column if shares.reason else shares.rate}
        return names | {self.sum.of} if self.sum else names


@dataclass(frozen=True, eq=False)
class TableRules:
    spec: FieldSpec
    headings: Lexicon
    endings: Lexicon
    numeric: tuple[str, ...]
    key: str | None  # The number that every row has. None in a table without numbers.
    prose: str | None  # The column whose text may run over several lines.
    product: Product | None
    totals: tuple[str, ...]  # The fields that the key column may add up to.
    percentages: Percentages | None
    details: dict[str, DetailRole]  # Columns that play no part in finding the rows, and are read afterwards.
    all_headings: Lexicon  # With those of the details, which `headings` has as headings of other columns.
    units: frozenset[str]
    debit_marks: frozenset[str]
    credit_marks: frozenset[str]
    debit_headings: frozenset[str]


@loaded_once
def rules_of(schema: Schema, name: str) -> TableRules:
    spec, path = schema.fields[name], schema.folder / "columns.toml"
    entry = _entries(path).get(name, ColumnHints())
    totals = entry.sum.gives if entry.sum else [f.name for f in schema.fields.values() if f.kind is Kind.AMOUNT]
    if unknown := sorted((entry.columns() - set(spec.columns)) | (set(totals) - set(schema.fields))):
        raise SchemaError(f"{path}: {name} has no column, and the schema no field, named {unknown[0]}")
    main = [column for column in spec.columns.values() if column.name not in entry.details]
    amounts, numbers = ([column.name for column in main if column.kind is kind] for kind in NUMERIC)
    product = entry.product
    if not product and len(numbers) == 1 and len(amounts) == 2:
        product = Product(of=(numbers[0], amounts[0]), gives=amounts[1])
    key = entry.sum.of if entry.sum else product.gives if product else next(reversed(numbers + amounts), None)
    texts = [column.name for column in main if column.kind in (Kind.TEXT, Kind.NAME)]
    prose = "description" if "description" in texts else next(iter(texts), None)
    usual = _entries(BUILT_IN / "invoice" / "columns.toml")["line_items"]
    endings = Lexicon()
    endings.add(entry.carries or usual.carries, CARRY, LABEL)
    endings.add(entry.ends or usual.ends, END, LABEL)
    usual_names = _usual_names(product, prose)
    return TableRules(
        spec=spec,
        headings=_headings(main, entry, usual, usual_names),
        endings=endings,
        numeric=(*numbers, *amounts),
        key=key,
        prose=prose,
        product=product,
        totals=tuple(totals),
        percentages=entry.percentages,
        details=entry.details,
        all_headings=_headings(list(spec.columns.values()), entry, usual, usual_names),
        units=_words(entry.units),
        debit_marks=_words(entry.debit_marks or usual.debit_marks),
        credit_marks=_words(entry.credit_marks or usual.credit_marks) | {"+"},
        debit_headings=_words(entry.debit_headings or usual.debit_headings),
    )


def _words(phrases: Phrases) -> frozenset[str]:
    return frozenset("".join(words) for words in expand(phrases))


def _usual_names(product: Product | None, prose: str | None) -> dict[str, str]:
    """The columns of an invoice that these columns stand in for."""
    names = {prose: "description"} if prose else {}
    if product:
        names |= {product.of[0]: "quantity", product.of[1]: "unit_price", product.gives: "amount"}
    return names


def _headings(columns: list[FieldSpec], entry: ColumnHints, usual: ColumnHints, usual_names: dict[str, str]) -> Lexicon:
    lexicon = Lexicon()
    for column in columns:
        name = column.name
        lexicon.add(entry.labels.get(name, ""), name, LABEL)
        if name not in entry.labels:
            lexicon.add(f"{name.replace('_', ' ')},{column.description.replace(',', ' ')}", name, LABEL)
            lexicon.add(usual.labels.get(usual_names.get(name, name), ""), name, LABEL)
            lexicon.add(usual.hints.get(usual_names.get(name, name), ""), name, HINT)
            lexicon.add(name.replace("_", ","), name, HINT)
        lexicon.add(entry.hints.get(name, ""), name, HINT)
    for name in entry.details.keys() - {column.name for column in columns}:
        lexicon.add(entry.labels.get(name, ""), OTHER, LABEL)
    lexicon.add(entry.others or usual.others, OTHER, LABEL)
    if not entry.labels:
        for phrases in usual.labels.values():
            lexicon.add(phrases, OTHER, HINT)
    return lexicon


@cache
def _entries(path: Path) -> dict[str, ColumnHints]:
    return read_toml(path, dict[str, ColumnHints]) if path.exists() else {}
