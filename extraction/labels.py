"""Labelled folders, and whether a value is the same as its label."""

import os
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pydantic import BaseModel, Field, ValidationError
from rapidfuzz.distance import Indel

from extraction.checks import typed
from extraction.parsing import squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

SIMILAR = 0.9  # Names, addresses and free text may differ this much from their label.
LOOSE_KINDS = (Kind.NAME, Kind.ADDRESS, Kind.TEXT)
_FORMS = {Kind.DATE: "a date like 2026-04-03", Kind.AMOUNT: "a number like 1234.50", Kind.NUMBER: "a number like 2.5"}


class Labelled(BaseModel):
    """One line of a truth.jsonl. In `fields`, None says the document has none, and a missing key says nothing."""

    path: Path
    schema_name: str | None
    group: str  # Documents of one issuer share it.
    fields: dict[str, Any]


class LabelError(Exception):
    """A labelled folder that cannot be used. The message names the place and the cause, and quotes no label."""


def read_truth(folder: Path, schemas: Mapping[str, Schema] | None = None) -> list[Labelled]:
    """Read a folder's truth.jsonl. With `schemas`, check each label against its field."""
    path = folder / "truth.jsonl"
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LabelError(f"{path}: it is not UTF-8") from None
    labelled = []
    for number, line in enumerate(lines, 1):
        try:
            labelled += [_read_line(folder, line, schemas)] if line.strip() else []
        except LabelError as error:
            raise LabelError(f"{path}, line {number}: {error}") from None
    if not labelled:
        raise LabelError(f"{path}: it is empty")
    return labelled


class _Line(BaseModel):
    file: str
    schema_name: str | None = Field(None, alias="schema")
    group: str | None = None
    fields: dict[str, Any] = {}


def _read_line(folder: Path, text: str, schemas: Mapping[str, Schema] | None) -> Labelled:
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise LabelError(": ".join(map(str, [*first["loc"], first["msg"]]))) from None
    spellings = (folder / name for name in (line.file, normalize("NFC", line.file), normalize("NFD", line.file)))
    if not (path := next(filter(os.path.isfile, spellings), None)):  # macOS lists names in decomposed form.
        raise LabelError(f"there is no file {line.file}")
    if schemas is not None and line.schema_name:
        if line.schema_name not in schemas:
            raise LabelError(f"there is no schema {line.schema_name}")
        _check_labels(schemas[line.schema_name].fields, line.fields)
    return Labelled(path=path, schema_name=line.schema_name, group=line.group or line.file, fields=line.fields)


def _check_labels(specs: Mapping[str, FieldSpec], labels: Mapping[str, Any]) -> None:
    for name, label in labels.items():
        if not (spec := specs.get(name)):
            raise LabelError(f"the schema has no field {name}")
        if label is not None and spec.many != isinstance(label, list):
            raise LabelError(f"{name} must {'' if spec.many else 'not '}be a list")
        for item in (label or []) if spec.many else [label]:
            if spec.columns and isinstance(item, dict):
                _check_labels(spec.columns, item)
            elif item is not None and (spec.columns or not _is_canonical(spec, item)):
                form = (
                    "a list of objects" if spec.columns else _FORMS.get(spec.kind, " or ".join(spec.choices) or "text")
                )
                raise LabelError(f"{name} must be {form}")


def _is_canonical(spec: FieldSpec, label: object) -> bool:
    try:
        typed(spec, str(label))
    except (ValueError, InvalidOperation):
        return False
    return isinstance(label, str | int | float) and str(label) in (spec.choices or [str(label)])


def same_value(kind: Kind, value: object, label: object) -> bool:
    if value is None or label is None:
        return value is label
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        try:
            return Decimal(str(value)) == Decimal(str(label))
        except InvalidOperation:
            return False
    ours, theirs = squash(str(value)), squash(str(label))
    return ours == theirs or (kind in LOOSE_KINDS and Indel.normalized_similarity(ours, theirs) >= SIMILAR)
