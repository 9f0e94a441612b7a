import json
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from extraction.calibration import MODEL_FOLDER
from extraction.labels import LabelError
from extraction.training.retraining import train
from runtime import commands


class Command(commands.Command):
    help = "Retrain the built-in extractor, and print each labelled document's cross-validated result as a JSON line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="documents with a truth.jsonl")

    def handle(self, *args: Any, **options: Any) -> None:
        if not os.access(MODEL_FOLDER, os.W_OK):
            raise CommandError(f"The model is stored in {MODEL_FOLDER}, which this account cannot write to.")
        try:
            lines = train(options["folders"], settings.SCHEMAS, report=self.stderr.write)
        except LabelError as error:
            raise CommandError(error) from None
        for line in lines:
            self.stdout.write(json.dumps(line, ensure_ascii=False))
