from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from extraction.training.generator.sample import sample_invoice
from runtime import commands


class Command(commands.Command):
    help = "Draw a made-up invoice to try docpipe on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, default=Path("sample-invoice.pdf"))

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with options["file"].open("xb") as file:
                file.write(sample_invoice())
        except OSError as error:
            raise CommandError(f"{options['file']}: {error.strerror}") from None
        self.stdout.write(str(options["file"]))
