from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from extraction.schemas.versions import TypeVersion
from extraction.stored_types import editing, folders
from runtime import commands


class Command(commands.Command):
    help = "Export the type editor's types to schema folders, or import them from there."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "import"])
        parser.add_argument("folder", type=Path, help="it holds a folder for each type")
        parser.add_argument("--draft", action="store_true", help="import them as drafts, which are not detected")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "export":
            self._export(options["folder"])
        else:
            self._import(options["folder"], publish=not options["draft"])

    def _export(self, root: Path) -> None:
        for version in TypeVersion.objects.in_force():
            try:
                self.stdout.write(str(folders.write(version, root)))
            except OSError as error:
                raise CommandError(f"{error.filename}: {error.strerror}") from None

    def _import(self, root: Path, *, publish: bool) -> None:
        for folder in folders.find(root):
            try:
                version = folders.load(folder, publish=publish)
            except editing.TypeRefused as error:
                raise CommandError(f"{folder}: {error}") from None
            self.stdout.write(f"{version.name}: version {version.number}")
