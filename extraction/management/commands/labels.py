from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from documents.management.arguments import collection_named
from documents.models import Filing
from extraction.evaluation import ground_truth
from runtime import commands


class Command(commands.Command):
    help = "Write the documents that people corrected or confirmed, with a truth.jsonl, for `evaluate`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
        parser.add_argument("--collection", help="only this collection")

    def handle(self, *args: Any, **options: Any) -> None:
        folder, collection = options["folder"], options["collection"]
        filings = collection_named(collection).filings.in_use() if collection else Filing.objects.in_use()
        try:
            folder.mkdir(mode=0o700, parents=True)
            count = ground_truth.write_folder(filings, folder)
        except FileExistsError:
            raise CommandError(f"{folder} exists already. Name a new folder.") from None
        except OSError as error:
            raise CommandError(f"{folder}: {error.strerror}") from None
        self.stdout.write(f"Labelled documents in {folder}: {count}")
