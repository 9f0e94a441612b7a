from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from operations.backup import saving
from operations.backup.archive import BackupError
from runtime import commands


class Command(commands.Command):
    help = "Write the database, the files and the erasure ledger into one file. Work may go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        if (file := options["file"]).exists() and not file.is_file():
            raise CommandError(f"{file} is not a regular file. Name the file to write.")
        try:
            manifest = saving.save(file.resolve())
        except BackupError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"No backup was written to {file}: {error.strerror}.") from None
        print(f"Wrote {file}. Documents: {manifest.documents}.")
        if lost := manifest.without_original:
            raise CommandError(f"It lacks {len(lost)} originals that the store has lost, such as that of {lost[0]}.")
