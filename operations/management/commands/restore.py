from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from documents.models import Document
from operations.backup import restoring
from operations.backup.archive import BackupError
from runtime import commands


class Command(commands.Command):
    help = "Replace all documents, accounts and collections by a backup's. What was erased since is erased again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--ledger",
            type=Path,
            metavar="FILE",
            help="another home's erasure ledger, to apply with that of its hand-overs",
        )
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with restoring.opened(options["file"]) as (backup, manifest):
                made = f"{manifest.made_at:%Y-%m-%d %H:%M %Z}"
                question = (
                    f"Replace the {Document.objects.count()} documents here by the {manifest.documents} of {made}?"
                )
                commands.confirm(question, already=options["yes"])
                repeated = restoring.restore(backup, manifest, options["ledger"])
        except BackupError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Restoring stopped'}: {error.strerror}.") from None
        documents = Document.objects.count()
        print(f"Restored the backup of {made}. Documents: {documents}. Erased again: {repeated.erasures}.")
        for sentence in repeated.others:
            print(sentence)
        if (former := settings.HOME / restoring.FORMER_SETTINGS).exists():
            print(f"The backup's settings are in {former}. Copy what still holds into docpipe.toml.")
