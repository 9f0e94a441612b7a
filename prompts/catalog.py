"""Loads schemas by file path: a folder with `schema.py` and `prompt.md` is a document type."""

import datetime
import hashlib
import importlib.util
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from prompts.fields import Check, Kind, NonBlocking

Shape = TypeVar("Shape")
BUILT_IN = Path(__file__).parent
PLAIN_KINDS = {str: Kind.TEXT, Decimal: Kind.AMOUNT, int: Kind.NUMBER, float: Kind.NUMBER, datetime.date: Kind.DATE}


class SchemaError(Exception):
    """A schema folder that cannot be used, with the cause."""


@dataclass(frozen=True)
class FieldSpec:
    name: str
    kind: Kind  # TEXT for a list of rows, whose columns have kinds of their own.
    description: str
    blocking: bool
    many: bool = False
    choices: tuple[str, ...] = ()
    columns: dict[str, "FieldSpec"] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    folder: Path
    model: type[BaseModel]
    prompt: str
    version: str  # Of the class and the prompt, by content.
    fields: dict[str, FieldSpec]
    checks: tuple[Check, ...]

    def spec(self, field_name: str, column: str = "") -> FieldSpec:
        return self.fields[field_name].columns[column] if column else self.fields[field_name]


def find_schemas(own_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """Every schema's folder by name. An operator's schema replaces a built-in one of the same name."""
    roots = [BUILT_IN, *own_folders]
    return {path.parent.name: path.parent for root in roots for path in sorted(root.glob("*/schema.py"))}


@cache
def load_schema(folder: Path) -> Schema:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,29}", folder.name):
        raise SchemaError(f"{folder}: name the folder with up to 30 lower-case letters, digits and underscores")
    if folder.name == "none":
        raise SchemaError(f"{folder}: rename it; in filters, `none` stands for documents without a schema")
    if not (folder / "prompt.md").is_file():
        raise SchemaError(f"{folder}: prompt.md is missing")
    model = _load_class(folder / "schema.py")
    source, prompt = ((folder / name).read_text("utf-8-sig") for name in ("schema.py", "prompt.md"))
    return Schema(
        name=folder.name,
        folder=folder,
        model=model,
        prompt=prompt,
        version=hashlib.sha256((source + prompt).encode()).hexdigest()[:12],
        fields=_specs(model),
        checks=tuple(m.check for base in reversed(model.__mro__) for m in vars(base).values() if _is_check(m)),
    )


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    """Read one of a schema's TOML files. A fault raises a `SchemaError` that names the file and the key."""
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise SchemaError(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise SchemaError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _is_check(member: object) -> bool:
    return callable(member) and isinstance(getattr(member, "check", None), Check)


def _load_class(path: Path) -> type[BaseModel]:
    """The last pydantic class that the file defines; those before it are its rows."""
    name = f"docpipe_schema_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise SchemaError(f"{path}: {type(error).__name__}: {error}") from error
    classes = [c for c in vars(module).values() if _is_model(c) and c.__module__ == name]
    if not classes:
        raise SchemaError(f"{path} defines no pydantic class")
    return classes[-1]


def _is_model(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _specs(model: type[BaseModel]) -> dict[str, FieldSpec]:
    return {name: _spec(name, info) for name, info in model.model_fields.items()}


def _parts(annotation: Any) -> Iterator[Any]:
    """An annotation and everything nested in it."""
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from _parts(argument)


def _spec(name: str, info: FieldInfo) -> FieldSpec:
    parts = [*info.metadata, *_parts(info.annotation)]
    many = any(get_origin(part) is list for part in parts)
    row = next(filter(_is_model, parts), None)
    choices = tuple(str(choice) for part in parts if get_origin(part) is Literal for choice in get_args(part))
    kinds = [part for part in parts if isinstance(part, Kind)]
    kinds += [Kind.CHOICE] if choices else [Kind.TEXT] if row and many else []
    kinds += [kind for plain, kind in PLAIN_KINDS.items() if plain in parts]
    columns = _specs(row) if row else {}
    if not kinds or any(column.many for column in columns.values()):
        raise SchemaError(f"field {name}: use text, a number, a date, a Literal, or a list of these or of flat rows")
    return FieldSpec(name, kinds[0], info.description or "", NonBlocking not in parts, many, choices, columns)
