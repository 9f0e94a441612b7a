"""The configured schemas."""

from django.conf import settings

from prompts.catalog import Schema, load_schema


def named(name: str | None) -> Schema | None:
    """None also for a schema that records name but that has since been removed."""
    return load_schema(settings.SCHEMAS[name]) if name in settings.SCHEMAS else None


def every() -> list[Schema]:
    return [load_schema(folder) for folder in settings.SCHEMAS.values()]
