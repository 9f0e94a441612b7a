import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from extraction.calibration import TRAINED_FOLDER
from extraction.labels import LabelError
from extraction.training.retraining import train
from runtime import commands


class Command(commands.Command):
    help = "Train the built-in extractor on labelled documents, and print their cross-validated results as JSON lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="documents with a truth.jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            lines = train(
                options["folders"], settings.HOME / TRAINED_FOLDER, settings.SCHEMAS, report=self.stderr.write
            )
        except LabelError as error:
            raise CommandError(error) from None
        for line in lines:
            self.stdout.write(json.dumps(line, ensure_ascii=False))
