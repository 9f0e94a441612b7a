"""Loads schemas by file path: a folder with `schema.py` and `prompt.md`, or with `type.json`, is a document type."""

import datetime
import hashlib
import importlib.util
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo

from prompts.declared import checks as declared_checks
from prompts.declared.definition import NAME_PATTERN, TYPE_FILE, DeclaredColumn, DeclaredField, Definition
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
    definition: Definition | None = None  # Its type.json, if it has one.

    def spec(self, field_name: str, column: str = "") -> FieldSpec:
        return self.fields[field_name].columns[column] if column else self.fields[field_name]


def find_schemas(own_folders: Iterable[Path] = ()) -> dict[str, Path]:
    """Every schema's folder by name. An operator's schema replaces a built-in one of the same name."""
    roots = [BUILT_IN, *own_folders]
    files = (path for root in roots for path in sorted([*root.glob("*/schema.py"), *root.glob(f"*/{TYPE_FILE}")]))
    return {path.parent.name: path.parent for path in files}


@cache
def load_schema(folder: Path) -> Schema:
    if not re.fullmatch(NAME_PATTERN, folder.name):
        raise SchemaError(f"{folder}: name the folder with up to 30 lower-case letters, digits and underscores")
    if folder.name == "none":
        raise SchemaError(f"{folder}: rename it; in filters, `none` stands for documents without a schema")
    if not (folder / TYPE_FILE).is_file():
        return _load_code(folder)
    definition = read_definition(folder / TYPE_FILE)
    if definition.extends and not (folder / "schema.py").is_file():
        raise SchemaError(f"{folder}: it adds to another schema. Move it elsewhere, and run `docpipe types import`")
    return _with_declared(_load_code(folder) if definition.extends else _blank(folder, definition), definition)


def read_definition(path: Path) -> Definition:
    try:
        return Definition.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise SchemaError(f"{path}: {error}") from None
    except ValidationError as error:
        raise SchemaError(f"{path}: {first_fault(error)}") from None


def first_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))


def operand_kinds(fields: dict[str, FieldSpec]) -> dict[str, Kind]:
    """Return the kind of all that a declared check can name: each single `field`, and each `table.column`."""
    kinds = {name: spec.kind for name, spec in fields.items() if not spec.many}
    return kinds | {f"{name}.{c.name}": c.kind for name, spec in fields.items() for c in spec.columns.values()}


def declared_specs(definition: Definition) -> dict[str, FieldSpec]:
    return {declared.name: _declared_field(declared) for declared in definition.fields}


def _declared_column(declared: DeclaredColumn) -> FieldSpec:
    return FieldSpec(declared.name, declared.kind, declared.description, True, choices=tuple(declared.choices))


def _declared_field(declared: DeclaredField) -> FieldSpec:
    spec = replace(_declared_column(declared), blocking=declared.required and not declared.retired, many=declared.many)
    columns = {column.name: _declared_column(column) for column in declared.columns}
    return replace(spec, kind=Kind.TEXT, choices=(), many=True, columns=columns) if columns else spec


def _blank(folder: Path, definition: Definition) -> Schema:
    description = definition.description or f"{folder.name.replace('_', ' ').capitalize()}."
    model = create_model(folder.name.title().replace("_", ""), __doc__=description)
    path = folder / "prompt.md"
    prompt = path.read_text("utf-8-sig") if path.is_file() else description
    return Schema(folder.name, folder, model, prompt, version="", fields={}, checks=())


def _with_declared(base: Schema, definition: Definition) -> Schema:
    """Add the declared fields and checks. If the base has gained a field of the same name since, its own wins."""
    added = {name: spec for name, spec in declared_specs(definition).items() if name not in base.fields}
    fields = base.fields | added
    for declared in definition.checks:
        if not declared_checks.fits(declared, operand_kinds(fields)):
            operands = ", ".join(declared.operands)
            raise SchemaError(f"{base.folder / TYPE_FILE}: the check {declared.kind} cannot be made on {operands}")
    attributes: dict[str, Any] = {name: (Any, [] if spec.many else None) for name, spec in added.items()}
    prompt = "\n\n".join(filter(None, [base.prompt, definition.instructions]))
    return replace(
        base,
        model=create_model(base.model.__name__, __base__=base.model, __doc__=base.model.__doc__, **attributes),
        prompt=prompt,
        version=_digest(base.version + prompt + definition.without_retired().as_file()),
        fields=fields,
        definition=definition,
        checks=(*base.checks, *map(declared_checks.runnable, definition.checks)),
    )


def _load_code(folder: Path) -> Schema:
    if not (folder / "prompt.md").is_file():
        raise SchemaError(f"{folder}: prompt.md is missing")
    model = _load_class(folder / "schema.py")
    source, prompt = ((folder / name).read_text("utf-8-sig") for name in ("schema.py", "prompt.md"))
    return Schema(
        name=folder.name,
        folder=folder,
        model=model,
        prompt=prompt,
        version=_digest(source + prompt),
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
        raise SchemaError(f"{path}: {first_fault(error)}") from None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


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
