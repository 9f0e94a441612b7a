"""What the API answers, for its OpenAPI description. Operations send their JSON directly, which is much faster."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from prompts.fields import Kind
from search.selection import StatusName
from search.snippets import SnippetPiece

Next = Annotated[str | None, Field(description="The `cursor` of the next page. Null on the last.")]


class Error(BaseModel):
    code: str
    detail: str


class Leaf(BaseModel):
    value: str | None = Field(description="Dates are ISO, and decimals have a point. Null: the document has none.")
    confidence: float
    accepted: bool = Field(description="Whether it can be relied on unseen")
    quote: str | None
    page: int | None
    box: list[float] | None = Field(description="Left, top, right, bottom as fractions of the upright page")


class Reason(BaseModel):
    code: str = Field(description="It never changes. More codes may come. `text` is an operator's own sentence.")
    params: dict[str, Any] = Field(description="Numbers, strings, or another reason's `code` and `params`")
    field: str | None = Field(description="The field that it is about. Null: the document as a whole.")
    text: str = Field(description="In English. The wording may change.")


class Document(BaseModel):
    file: str
    sha256: str | None
    collection: str
    status: StatusName
    reason: str | None = Field(description="The texts of `reasons`, with semicolons between")
    reasons: list[Reason]
    pages: int | None
    schema_name: str | None = Field(alias="schema")
    ocr_model: str | None
    extraction_model: str | None
    fields: dict[str, Leaf | list[Leaf] | list[dict[str, Leaf]]]
    voucher_id: str | None = Field(None, description="Only in a voucher, like the next two")
    creditor_number: str | None = None
    coding: dict[str, Any] | None = None
    markdown: str = Field("", description="Only when asked for")
    part: str = Field("", description="Only in a part: its name within its container")
    parts: list["Document"] = Field([], description="Only in a mail, ZIP or batch, whose status is the worst of these")


class Documents(BaseModel):
    items: list[Document]
    next: Next


class Hit(BaseModel):
    file: str
    sha256: str
    collection: str
    status: StatusName
    schema_name: str | None = Field(alias="schema")
    page: int | None = Field(description="Of the snippet. Null when that is a value or a file name.")
    snippet: list[SnippetPiece] = Field(description="Plain text, in runs that match or do not")


class Hits(BaseModel):
    items: list[Hit]
    next: Next


class Subject(BaseModel):
    sha256: str
    collection: str
    amendment: dict[str, Any] = Field({}, description="Only in `document.amended`: the old and new values")


class Event(BaseModel):
    id: int
    type: str = Field(description="`document.`, then the new status, `amended` or `deleted`. More types may come.")
    timestamp: datetime
    data: Subject


class Events(BaseModel):
    items: list[Event]
    cursor: str = Field(description="Keep it, and send it with the next request")
    more: bool = Field(description="Whether to ask again at once")


class SchemaField(BaseModel):
    name: str
    kind: Kind
    description: str
    blocking: bool = Field(description="Whether doubt about it sends the document to review")
    many: bool
    choices: list[str]
    columns: list["SchemaField"]


class Schema(BaseModel):
    name: str
    version: str
    description: str
    fields: list[SchemaField]


class Collection(BaseModel):
    name: str
    default_schema: str | None


def answers(shapes: dict[int, Any], *errors: Literal[404, 409]) -> dict[Any, Any]:
    return shapes | dict.fromkeys((400, 401, 403, 413, 422, 503, *errors), Error)


def as_file(*media_types: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in media_types}
    return {"responses": {200: {"description": "The file", "content": content}}}
