"""The arguments by which commands name a collection, a document or a schema."""

import re
from argparse import ArgumentParser

from django.core.management import CommandError

from documents import schema_names
from documents.models import Collection, Document


def add_schema_argument(parser: ArgumentParser, help_text: str) -> None:
    parser.add_argument("--schema", choices=schema_names.known(), help=help_text)


def collection_named(name: str) -> Collection:
    if collection := Collection.objects.filter(name=name).first():
        return collection
    names = ", ".join(Collection.objects.order_by("name").values_list("name", flat=True))
    raise CommandError(f"There is no collection {name!r}. There are: {names}.")


def document_by_hash(text: str) -> Document:
    """Return the one document whose hash starts with these characters."""
    if not re.fullmatch(r"[0-9a-f]{6,64}", prefix := text.strip().lower()):
        raise CommandError(f"{text!r} is not a SHA-256 hash or the first 6 or more characters of one.")
    documents = Document.objects.filter(pk__startswith=prefix)[:2]
    if len(documents) != 1:
        raise CommandError(f"{'Several documents have' if documents else 'No document has'} the hash {prefix}.")
    return documents[0]
