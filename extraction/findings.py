"""What pass 2's appliances are given and what they answer, and the verdict that is drawn from it."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import from_json

from documents.appliances.results import Box, PageReading, Text
from runtime.reasons import ReasonOrEmpty

Place = tuple[str, int | None, str]  # field, row, column


class Lesson(BaseModel):
    """What one earlier document teaches about its issuer."""

    schema_name: str
    keys: list[str]  # A later document that shares one of these may be from the same issuer.
    knowledge: dict[str, Any]


class KnownParty(BaseModel):
    """A company that master data or history knows: the document's possible issuer, or we who receive it."""

    is_issuer: bool
    names: list[str] = []
    vat_ids: list[str] = []
    ibans: list[str] = []


class Dossier(BaseModel):
    """The JSON file that an extraction appliance gets as its first path."""

    pages: list[PageReading]  # Page 1 first.
    schemas: dict[str, Path]  # The schemas to choose from: name and folder.
    schema_name: str | None = None  # Set when the schema is given and need not be detected.
    lessons: list[Lesson] = []  # Newest first.
    wordings: list[Lesson] = []  # What settled contracts of any parties teach about their clauses, newest first.
    parties: list[KnownParty] = []
    examples: list[Lesson] = []  # Of the types that it may have, whoever issued them.
    only_figures: bool = False  # Names, addresses and rows are not needed.

    @classmethod
    def read(cls, path: Path) -> Self:
        """Load a dossier page by page, since validating a long document in one go holds all its words twice."""
        content = from_json(path.read_bytes())
        for index, page in enumerate(content["pages"]):
            content["pages"][index] = PageReading.model_validate(page)
        return cls.model_validate(content)


class Reading(BaseModel):
    """A value and the place it was read from."""

    value: Text | None = None  # A date in ISO form, a decimal with a point. None: the document has none.
    quote: Text | None = None
    page: int | None = None
    box: Box | None = None


class Finding(Reading):
    """An extractor's answer for one field, one item of a list, or one cell of a row."""

    field: str
    row: int | None = None  # From 0, in a list field.
    column: str = ""  # In a list of rows.
    derived: bool = False  # Computed from values on the page, which quote and box show, and not printed itself.
    doubt: ReasonOrEmpty = ""  # A reason that bars acceptance, whatever the confidence.
    signals: dict[str, float] = {}  # The evidence that confidence is computed from.
    alternatives: list[Reading] = []

    @property
    def place(self) -> Place:
        return self.field, self.row, self.column


class Extraction(BaseModel):
    """An extraction appliance's answer. Every single-valued field has a finding, an absent one too."""

    model: str
    schema_name: str | None  # None when the document fits no schema.
    schema_confidence: float = 1.0
    findings: list[Finding] = []
    problems: list[ReasonOrEmpty] = []  # Reasons about the whole document. Each holds it for a person.


class JudgedValue(Finding):
    confidence: float
    accepted: bool


class Verdict(BaseModel):
    """The judged values. The document is accepted when no blocking one is doubted and `problems` is empty."""

    values: list[JudgedValue]  # Each that is not accepted has a `doubt`.
    problems: list[ReasonOrEmpty] = []  # Reasons about the whole document, such as a failed check.
