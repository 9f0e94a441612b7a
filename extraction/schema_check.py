"""Checks operators' schemas, and the settings that name schemas and fields, before any document is read."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from django.conf import settings

from documents.appliances.results import PageReading, Word
from extraction import schemas
from prompts.catalog import BUILT_IN, Schema, SchemaError, load_schema


def require_sound_folders() -> None:
    """Raise a `SchemaError` that names every fault. One broken file would otherwise fail documents of every type."""
    _refuse(folder_faults())


def require_known_names() -> None:
    """Raise a `SchemaError` if a setting names an unknown schema or field. Call it once the database is open."""
    _refuse(naming_faults())


def _refuse(faults_found: Iterator[str]) -> None:
    if found := list(faults_found):
        raise SchemaError("\n".join(found))


def folder_faults() -> Iterator[str]:
    """Say what is wrong, each time with the file or setting and the key."""
    for folder in settings.SCHEMA_FOLDERS:
        if not folder.is_dir():
            yield f"schema_folders: {folder} is not there, so documents of its types would be read as other types"
    yield from filter(None, map(fault_in, own_folders()))


def naming_faults() -> Iterator[str]:
    for route in settings.ROUTES.values():
        yield from _unknown(f"route {route.name!r}: there is no schema", route.schemas, schemas.names())
    if settings.TOLERATED_ERROR and not any(map(fault_in, own_folders())):
        fields = [name for schema in schemas.every() for name in schema.fields]
        yield from _unknown("tolerated_error: no schema has the field", list(settings.TOLERATED_ERROR), fields)


def own_folders() -> list[Path]:
    return [folder for folder in schemas.folders().values() if folder.parent != BUILT_IN]


def _unknown(complaint: str, names: list[str], known: list[str]) -> Iterator[str]:
    for name in names:
        if name not in known:
            advice = [f". Did you mean {close!r}?" for close in get_close_matches(name, known, 1)]
            yield "".join([f"{complaint} {name!r}", *advice])


def fault_in(folder: Path) -> str:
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
