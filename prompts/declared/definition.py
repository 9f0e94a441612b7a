"""What a `type.json` holds. See docs/integrators/type-files.md."""

from collections import Counter
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from prompts.fields import Kind

TYPE_FILE = "type.json"
MOST_FIELDS, MOST_COLUMNS, MOST_CHECKS, MOST_CHOICES = 100, 30, 30, 100
LONGEST_NAME, LONGEST_DESCRIPTION, LONGEST_INSTRUCTIONS = 30, 500, 10_000
NAME_PATTERN = rf"^[a-z][a-z0-9_]{{0,{LONGEST_NAME - 1}}}$"
ROW_COLUMNS = {"position", "page"}  # The SQL view of every table has these.


def is_reserved(name: str) -> bool:
    """Say whether pydantic needs this name for itself, so that no field can have it."""
    return name in dir(BaseModel) or name.startswith(("model_validate", "model_dump"))


def _unreserved(name: str) -> str:
    if is_reserved(name):
        raise ValueError(f"the name {name} is reserved")
    return name


Identifier = Annotated[str, StringConstraints(pattern=NAME_PATTERN), AfterValidator(_unreserved)]
Prose = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Choice = Annotated[str, StringConstraints(pattern=r"^\w+$", max_length=60)]  # `\w{1,60}` takes 40 ms to compile.


class CheckKind(StrEnum):
    SUM_OF_ROWS = "sum_of_rows"
    DATE_ORDER = "date_order"
    SUM = "sum"
    DIFFERENCE = "difference"
    PRODUCT = "product"
    PERCENTAGE = "percentage"


class DeclaredColumn(BaseModel, extra="forbid"):
    name: Identifier
    kind: Kind = Kind.TEXT
    description: Prose = Field(default="", max_length=LONGEST_DESCRIPTION)
    choices: list[Choice] = Field(default=[], max_length=MOST_CHOICES)
    retired: bool = False  # It is no longer read, and stays in the type for the values that it already has.

    @model_validator(mode="after")
    def _has_choices_if_it_needs_them(self) -> Self:
        if (self.kind is Kind.CHOICE) != bool(self.choices):
            raise ValueError(f"{self.name}: give choices for the kind choice, and for no other")
        return self


class DeclaredField(DeclaredColumn):
    """A single value, a list of values if `many` is set, or a table if it has columns."""

    required: bool = True  # Doubt about it sends the document to review.
    many: bool = False
    columns: list[DeclaredColumn] = Field(default=[], max_length=MOST_COLUMNS)

    @model_validator(mode="after")
    def _keeps_a_column(self) -> Self:
        if self.columns and not self.retired and all(column.retired for column in self.columns):
            raise ValueError(f"{self.name}: retire the table itself, and not all of its columns")
        return self


class DeclaredCheck(BaseModel, extra="forbid"):
    kind: CheckKind
    operands: list[str] = Field(min_length=2, max_length=3)  # Each is `field` or `table.column`.


class Definition(BaseModel, extra="forbid"):
    extends: bool = False  # It adds to the `schema.py` of the same name.
    description: Prose = Field(default="", max_length=LONGEST_DESCRIPTION)
    instructions: Prose = Field(default="", max_length=LONGEST_INSTRUCTIONS)  # For a language model.
    fields: list[DeclaredField] = Field(default=[], max_length=MOST_FIELDS)
    checks: list[DeclaredCheck] = Field(default=[], max_length=MOST_CHECKS)

    @model_validator(mode="after")
    def _has_no_name_twice(self) -> Self:
        names = [field.name for field in self.fields]
        names += [f"{field.name}.{column.name}" for field in self.fields for column in field.columns]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"{twice[0]} is there twice")
        return self

    def without_retired(self) -> Self:
        fields = [field.model_copy(deep=True) for field in self.fields if not field.retired]
        for field in fields:
            field.columns = [column for column in field.columns if not column.retired]
        return self.model_copy(update={"fields": fields})

    def as_file(self) -> str:
        return self.model_dump_json(indent=2, exclude_defaults=True) + "\n"
