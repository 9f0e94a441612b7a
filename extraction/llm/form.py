"""The form that the model fills in: its JSON Schema, and the check of what comes back.

The schema keeps to what vLLM, llama.cpp and Ollama all enforce. It has no patterns and no formats, since some make a
server ignore the whole schema and others crash it. Nor has it `maxLength`, with which xgrammar forbids quotation marks,
backslashes and line breaks in a string. Types and lengths are checked afterwards instead.
"""

import datetime
import re
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

from documents.appliances.protocol import Json
from prompts.catalog import FieldSpec, Schema
from prompts.fields import NUMERIC, Kind

# In percent. A free number's digits can run on to the token limit, and vLLM spells 0.1 with seventeen places.
LEVELS = [10, 30, 50, 70, 90, 99]
FREE_TEXT = (Kind.TEXT, Kind.NAME, Kind.ADDRESS)

Confidence = Annotated[float, Field(ge=0, le=100), AfterValidator(lambda given: given / 100 if given > 1 else given)]


class Answer(BaseModel):
    """What the model says about one value."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    quote: str | None
    value: str | None
    confidence: Confidence


Row = dict[str, Answer]  # By column. A single value, or an item of a plain list, has the one column "".
Answers = dict[str, list[Row]]  # By field. A single-valued field has one row.


def longest(spec: FieldSpec) -> int:
    """The length in characters from which a value is doubted, as text that the model ran on with."""
    return 1000 if spec.kind is Kind.TEXT else 200 if spec.kind in (*FREE_TEXT, Kind.CHOICE) else 80


def json_schema(schema: Schema, most_items: int | None) -> Json:
    return _object({name: _field(spec, most_items) for name, spec in schema.fields.items()})


def choice_schema(names: list[str]) -> Json:
    return _object({"type": {"enum": names}, "confidence": {"enum": LEVELS}})


def read_choice(names: list[str], text: str) -> tuple[str, float]:
    choice: Any = _choice_model(tuple(names)).model_validate_json(text)
    return choice.type, choice.confidence


def read(schema: Schema, text: str) -> Answers:
    """Parse the model's reply. Raise pydantic's `ValidationError` if it does not fit the form."""
    filled = _form_model(schema).model_validate_json(text)
    answers: Answers = {}
    for spec, (_, given) in zip(schema.fields.values(), filled, strict=True):
        items = given if spec.many else [given]
        answers[spec.name] = [
            dict(zip(spec.columns, dict(item).values(), strict=True)) if spec.columns else {"": item} for item in items
        ]
    return answers


def type_errors(schema: Schema, answers: Answers) -> list[str]:
    errors = {
        f"{name} {column}".strip() + f": the value must be {notation(schema.spec(name, column))}"
        for name, rows in answers.items()
        for row in rows
        for column, answer in row.items()
        if answer.value and not is_well_formed(schema.spec(name, column), answer.value)
    }
    return sorted(errors)


def is_well_formed(spec: FieldSpec, value: str) -> bool:
    if spec.kind is Kind.DATE:
        try:
            return datetime.date.fromisoformat(value).isoformat() == value
        except ValueError:
            return False
    if spec.kind in NUMERIC:
        return bool(re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,6})?", value))
    if spec.kind is Kind.CURRENCY:
        return bool(re.fullmatch("[A-Z]{3}", value))
    return value in spec.choices if spec.choices else True


def notation(spec: FieldSpec) -> str:
    if spec.choices:
        return f"one of {', '.join(spec.choices)}"
    return {
        Kind.DATE: "a date as YYYY-MM-DD",
        Kind.AMOUNT: "an amount in digits with a decimal point, without grouping or currency",
        Kind.NUMBER: "a number in digits with a decimal point, without unit",
        Kind.CURRENCY: "a three-letter ISO 4217 code",
        Kind.DURATION: "a number and a unit, such as days, months or years",
        Kind.IBAN: "an IBAN without spaces",
        Kind.VAT_ID: "a tax number without spaces",
    }.get(spec.kind, "text as printed")


def _object(properties: Json) -> Json:
    """Return the JSON Schema of an object with all keys required, because a model skips what is optional."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _field(spec: FieldSpec, most_items: int | None) -> Json:
    item = _object({name: _answer(column) for name, column in spec.columns.items()}) if spec.columns else _answer(spec)
    return {"type": "array", "items": item} | ({"maxItems": most_items} if most_items else {}) if spec.many else item


def _answer(spec: FieldSpec) -> Json:
    """Return the JSON Schema of one answer. The quote comes first, so that the value is written with it in view."""
    text = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    value = {"enum": [*spec.choices, None]} if spec.choices else text
    return _object({"quote": text, "value": value, "confidence": {"enum": LEVELS}})


@cache
def _form_model(schema: Schema) -> type[BaseModel]:
    def annotation(spec: FieldSpec) -> Any:
        item: Any = _model(dict.fromkeys(spec.columns, Answer)) if spec.columns else Answer
        return list[item] if spec.many else item

    return _model({name: annotation(spec) for name, spec in schema.fields.items()})


@cache
def _choice_model(names: tuple[str, ...]) -> type[BaseModel]:
    return _model({"type": Literal[names], "confidence": Confidence})


def _model(annotations: dict[str, Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {name: (annotation, ...) for name, annotation in annotations.items()}
    return create_model("Form", **fields)
