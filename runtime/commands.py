"""What docpipe's commands share."""

import sys
from argparse import ArgumentParser

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    requires_system_checks = []  # They import the whole web side; CI runs them.
    suppressed_base_arguments = {"--version", "-v", "--settings", "--pythonpath", "--no-color", "--force-color"}


def add_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON line per document")
    parser.add_argument("--markdown", action="store_true", help="include the text")


def confirm(question: str, *, already: bool) -> None:
    if not already and not (sys.stdin.isatty() and input(f"{question} Type yes: ").strip().lower() == "yes"):
        raise CommandError("Nothing was changed. Add --yes to go ahead without being asked.")
