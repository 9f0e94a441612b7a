"""The base of the commands that load a list of master data from a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from booking.master_data.lists import Loader
from booking.master_data.table_files import ListError
from documents.management.arguments import collection_named
from documents.models.filings import INBOX
from runtime import commands


class LoadingCommand(commands.Command):
    load: Loader  # A subclass sets it with `staticmethod`.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--collection", default=INBOX, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, path = collection_named(options["collection"]), options["file"]
        try:
            with path.open("rb") as file:
                loaded = type(self).load(collection, file)
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        except ListError as error:
            raise CommandError(f"{path}: {error}") from None
        self.stdout.write(loaded.summary)
