"""Django's `makemessages`, which here also finds the sentences of reasons and the names of fields."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management.commands import makemessages
from django.utils import translation

from prompts.catalog import find_schemas, load_schema
from review.admin import named_things
from review.sentences import english_label

LOCALE = Path("review/locale")  # One catalogue serves every app.


class Command(makemessages.Command):
    help = "Bring the German catalogue up to date with the code. Run it in a checkout, then run compilemessages."
    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=define:2"]
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]

    def add_arguments(self, parser: Any) -> None:
        super().add_arguments(parser)
        parser.set_defaults(locale=["de"], no_location=True, no_obsolete=True, no_wrap=True)

    def find_files(self, root: str) -> list[Any]:
        find = super().find_files
        return [file for folder in sorted([*settings.OWN_APPS, "prompts", "templates"]) for file in find(folder)]

    def process_files(self, file_list: list[Any]) -> None:
        with TemporaryDirectory() as folder:
            calls = [f"gettext_noop({name!r})\n" for name in sorted({*_words_of_schemas(), *_names_of_models()})]
            Path(folder, "names.py").write_text("".join(calls), "utf-8")
            names = self.translatable_file_class(folder, "names.py", None)
            self.process_locale_dir(str(LOCALE.absolute()), [*file_list, names])


def _words_of_schemas() -> Iterator[str]:
    """Yield the labels and descriptions of the shipped schemas, which know no Django."""
    for schema in map(load_schema, find_schemas().values()):
        specs = [spec for field in schema.fields.values() for spec in (field, *field.columns.values())]
        yield from map(english_label, [schema.name, *(name for spec in specs for name in (spec.name, *spec.choices))])
        yield from (spec.description for spec in schema.fields.values() if spec.description and not spec.many)


def _names_of_models() -> list[str]:
    """Return the names that Django derives for the admin's apps, models and fields."""
    with translation.override(None):
        return [str(getattr(owner, attribute)) for owner, attribute in named_things()]
