"""What a settled document teaches about its type. It is stored as JSON in the document's lesson."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import BaseModel

from extraction.findings import Lesson
from prompts.catalog import BUILT_IN, FieldSpec, Schema, load_schema
from prompts.fields import Kind

KEY = "example"  # In a lesson's knowledge.
TRAINED_TYPES = ("invoice", "receipt")  # The ranker was trained on thousands of these.


class Look(NamedTuple):
    """How a candidate stands on its page. Words are folded, and figures left out."""

    value: int  # Equal for a document's candidates that say the same.
    left: str  # The caption before it.
    above: str  # The caption over it, or the heading of its column.
    right: str
    around: str  # The words of its line and of the lines next to it.
    own: str  # Its own words.
    shape: str
    edges: str  # What its cell has before and after it.
    turn: int  # How many of its kind stand between it and its caption.
    x: float
    x_end: float
    y: float
    page: int  # 0 on the first page, 1 on the last of several, 2 between them.
    size: float  # Its share of the largest amount, its place among the dates, or the height of its letters.
    repeats: float  # From 0 for a value that is printed once, to 1.
    named: tuple[str, ...]  # The fields whose name, description or labels point at it.


class Answer(BaseModel):
    """What a person settled for one field."""

    kind: Kind  # The field's at that time.
    values: list[int] = []  # As in `Look.value`. Empty where the value is absent, or is not printed.
    is_absent: bool = False


class Cuts(BaseModel):
    """The words at which values began and ended within a cell."""

    before: list[str] = []
    after: list[str] = []


class Example(BaseModel):
    wording: list[int]  # Hashes of the first page's words.
    titles: list[str] = []  # The shipped types and their look-alikes whose title it has.
    day_first: bool | None = None
    decimal_mark: str | None = None
    is_mark_corrected: bool = False  # The settled numbers need another decimal mark than the page suggests.
    cuts: Cuts = Cuts()
    looks: dict[Kind, list[Look]] = {}
    answers: dict[str, Answer] = {}


def examples_in(lessons: Iterable[Lesson], schema_name: str) -> list[Example]:
    own = (lesson.knowledge for lesson in lessons if lesson.schema_name == schema_name)
    return [Example.model_validate(knowledge[KEY]) for knowledge in own if KEY in knowledge]


def taught_fields(schema: Schema) -> list[FieldSpec]:
    """Return the fields that are learned from examples: all but tables, and those that the ranker was trained on."""
    trained = load_schema(BUILT_IN / schema.name).fields if schema.name in TRAINED_TYPES else {}
    return [spec for spec in schema.fields.values() if not spec.columns and spec.name not in trained]
