"""What a lesson holds. It is stored as JSON, so every attribute that is added needs a default."""

from typing import Literal, Self

from pydantic import BaseModel, model_validator

from extraction.builtin.tables.knowledge import TableKnowledge
from prompts.catalog import Schema
from prompts.fields import Kind

STEADY_KINDS = (Kind.NAME, Kind.ADDRESS, Kind.VAT_ID, Kind.IBAN, Kind.CURRENCY, Kind.CHOICE)  # An issuer repeats these.


class Spotting(BaseModel):
    """Where a value stood, and the words that it was anchored to. Words are kept as their letters alone."""

    label: str  # The caption at its left.
    above: str = ""  # The caption over it, or the heading of its column of figures.
    x: float  # Of its beginning, as a share of the print's width.
    x_end: float | None = None
    y: float
    shape: str  # Of its characters, or of its lines and what follows them.
    line_before: str = ""
    line_after: str = ""
    cells_after: int | None = None  # On its line.

    @model_validator(mode="after")
    def _part_the_captions(self) -> Self:
        """Read a lesson of the first release, which kept a caption from above in `label`, behind a caret."""
        if self.label.startswith("^"):
            self.label, self.above = "", self.label[1:]
        return self


class Terms(BaseModel):
    """A date that lies so many days after another."""

    start: str  # The other date's field.
    days: int
    wording: str | None = None  # Of the line that prints the number of days, if one does.


class Difference(BaseModel):
    """An amount that is not printed, and is the sum or the difference of two other fields."""

    first: str
    sign: Literal[1, -1]
    second: str


class FieldKnowledge(BaseModel):
    """What one document teaches about one field."""

    value: str | None = None  # Only of `STEADY_KINDS`.
    absent: bool = False
    was_corrected: bool = True  # False where the person agreed with what was read.
    despite: str = ""  # The code of the doubt that the person overruled by agreeing.
    is_spelled_so: bool = False  # The page had `value` letter for letter.
    spottings: list[Spotting] = []
    summands: list[Spotting] = []  # Of an amount that is printed only in parts.
    difference: Difference | None = None
    terms: Terms | None = None
    number: str | None = None  # An identifier, for its form and run.
    vat_id: str | None = None  # Beside the issuer's name, which it stands for.
    sureness: float | None = None  # The confidence with which it was accepted unseen.

    def fits(self, schema: Schema, name: str) -> bool:
        """Say whether the schema still has this field, its choice, and the fields that it is computed from."""
        if not (spec := schema.fields.get(name)) or (spec.choices and self.value not in (None, *spec.choices)):
            return False
        needed: dict[str, Kind] = {}
        if self.terms:
            needed = dict.fromkeys((name, self.terms.start), Kind.DATE)
        elif self.difference:
            needed = dict.fromkeys((name, self.difference.first, self.difference.second), Kind.AMOUNT)
        elif self.summands:
            needed = {name: Kind.AMOUNT}
        return all(field in schema.fields and schema.fields[field].kind is kind for field, kind in needed.items())


class Knowledge(BaseModel):
    """What one document teaches."""

    is_unseen: bool = False  # Nobody looked at the document, so this holds only places and numbers.
    wording: list[int]  # Hashes of the words at the top and the foot.
    lines: list[str] = []  # The letters of its lines, which tell a new caption from one that was passed over.
    accounts: list[str] = []  # Every IBAN that it prints.
    day_first: bool | None = None
    is_order_printed: bool = False  # The page itself showed `day_first`, whatever the person said.
    fields: dict[str, FieldKnowledge]
    tables: dict[str, TableKnowledge] = {}
    parties: dict[str, str] = {}  # The `issuer`'s name, and the `recipient`'s, `recipient_vat_id`, `recipient_iban`.

    def fitted_to(self, schema: Schema) -> Self:
        """Return it without what the schema has no place for any more, since a type can be edited."""
        fields = {name: taught for name, taught in self.fields.items() if taught.fits(schema, name)}
        return self.model_copy(update={"fields": fields})
