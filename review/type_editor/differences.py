"""Says in words what a version of a type changed."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from extraction.schemas.versions import TypeVersion
from prompts.declared.definition import Definition


def differences(old: TypeVersion | None, new: TypeVersion) -> Iterator[str]:
    before, after = old.definition if old else Definition(), new.definition
    had, has = _settings_by_place(before), _settings_by_place(after)
    changes = {
        _("Added: %(fields)s"): [place for place in has if place not in had],
        _("Changed: %(fields)s"): [place for place in has if place in had and has[place] != had[place]],
        _("Removed: %(fields)s"): [place for place in had if place not in has],
    }
    if not old:
        yield _("Created")
    yield from (sentence % {"fields": ", ".join(places)} for sentence, places in changes.items() if places)
    if before.checks != after.checks:
        yield _("The checks were changed")
    if (before.description, before.instructions) != (after.description, after.instructions):
        yield _("The description or the instructions were changed")
    if new.is_published != bool(old and old.is_published):
        yield _("Published") if new.is_published else _("Made a draft again")


def _settings_by_place(definition: Definition) -> dict[str, dict[str, Any]]:
    fields = definition.without_retired().fields
    places = {field.name: field.model_dump(exclude={"columns"}) for field in fields}
    return places | {f"{field.name}.{column.name}": column.model_dump() for field in fields for column in field.columns}
