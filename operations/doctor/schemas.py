"""The operator's own schemas."""

from collections.abc import Iterator

from extraction import schema_check, schemas
from extraction.sql import retyped_fields
from operations.doctor import Diagnosis
from prompts.catalog import load_schema


def schema_files() -> Iterator[Diagnosis]:
    faults = [
        Diagnosis("schemas", fault, "Correct it. See docs/integrators/schemas.md.")
        for fault in schema_check.folder_faults()
    ]
    yield from faults or [Diagnosis("schemas", ", ".join(schemas.names()))]


def names_in_settings() -> Iterator[Diagnosis]:
    for fault in schema_check.naming_faults():
        yield Diagnosis("schemas", fault, "Correct it. See docs/integrators/schemas.md.")


def field_types() -> Iterator[Diagnosis]:
    for schema in map(load_schema, schema_check.own_folders()):
        for complaint in retyped_fields.complaints(schema):
            yield Diagnosis("schemas", complaint, retyped_fields.remedy(schema))
