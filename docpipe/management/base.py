"""What docpipe's commands share."""

import re
import sys
from argparse import ArgumentParser

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from documents.models import Collection, Document


class Command(BaseCommand):
    requires_system_checks = []  # They import the whole web side; CI runs them.
    suppressed_base_arguments = {"--version", "-v", "--settings", "--pythonpath", "--no-color", "--force-color"}


def add_output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON line per document")
    parser.add_argument("--markdown", action="store_true", help="include the text")


def add_schema_argument(parser: ArgumentParser, help_text: str) -> None:
    parser.add_argument("--schema", choices=sorted(settings.SCHEMAS), help=help_text)


def confirm(question: str, *, already: bool) -> None:
    if not already and not (sys.stdin.isatty() and input(f"{question} Type yes: ").strip().lower() == "yes"):
        raise CommandError("Nothing was changed. Add --yes to go ahead without being asked.")


def collection_named(name: str) -> Collection:
    if collection := Collection.objects.filter(name=name).first():
        return collection
    names = ", ".join(Collection.objects.order_by("name").values_list("name", flat=True))
    raise CommandError(f"There is no collection {name!r}. There are: {names}.")


def document_by_hash(text: str) -> Document:
    """By its hash, or by a beginning that no other has."""
    if not re.fullmatch(r"[0-9a-f]{6,64}", prefix := text.strip().lower()):
        raise CommandError(f"{text!r} is not a SHA-256 hash or the first 6 or more characters of one.")
    documents = Document.objects.filter(pk__startswith=prefix)[:2]
    if len(documents) != 1:
        raise CommandError(f"{'Several documents have' if documents else 'No document has'} the hash {prefix}.")
    return documents[0]
