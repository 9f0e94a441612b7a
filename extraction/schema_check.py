"""Checks operators' schemas, and the settings that name schemas and fields, before any document is read."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from django.conf import settings

from documents.appliances.results import PageReading, Word
from extraction import schemas
from prompts.catalog import BUILT_IN, Schema, SchemaError, load_schema


def require_sound() -> None:
    """Raise a `SchemaError` that names every fault. One broken file would otherwise fail documents of every type."""
    if found := list(faults()):
        raise SchemaError("\n".join(found))


def faults() -> Iterator[str]:
    """Say what is wrong, each time with the file or setting and the key."""
    for folder in settings.SCHEMA_FOLDERS:
        if not folder.is_dir():
            yield f"schema_folders: {folder} is not there, so documents of its types would be read as other types"
    broken = [fault for folder in own_folders() if (fault := _fault_in(folder))]
    yield from broken
    for route in settings.ROUTES.values():
        yield from _unknown(f"route {route.name!r}: there is no schema", route.schemas, list(settings.SCHEMAS))
    if settings.TOLERATED_ERROR and not broken:
        fields = [name for schema in schemas.every() for name in schema.fields]
        yield from _unknown("tolerated_error: no schema has the field", list(settings.TOLERATED_ERROR), fields)


def own_folders() -> list[Path]:
    return [folder for folder in settings.SCHEMAS.values() if folder.parent != BUILT_IN]


def _unknown(complaint: str, names: list[str], known: list[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            advice = [f". Did you mean {close!r}?" for close in get_close_matches(name, known, 1)]
            yield "".join([f"{complaint} {name!r}", *advice])


def _fault_in(folder: Path) -> str:
    try:
        _read_every_file(load_schema(folder))
    except SchemaError as error:
        return str(error)
    except (OSError, ValueError) as error:
        return f"{folder}: one of its files cannot be read: {error}"
    return ""


def _read_every_file(schema: Schema) -> None:
    # Imported here, since the extractor is slow to import and most homes have no schema of their own.
    from extraction.builtin import lexicon, prose
    from extraction.builtin.detection.profiles import load_profile
    from extraction.builtin.tables import rules as table_rules
    from extraction.parsing import Conventions
    from prompts import booking

    load_profile(schema.folder)
    lexicon.labels_of(schema)
    booking.rules_of(schema)
    for spec in schema.fields.values():
        if spec.columns:
            table_rules.rules_of(schema, spec.name)
    if prose.is_prose(schema.folder):
        prose.read_prose(schema, [PageReading(status="ok", words=[Word("Text", (0, 0, 1, 1))])], Conventions())
