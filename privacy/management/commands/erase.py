import re
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from documents.management.arguments import collection_named, document_by_hash
from documents.models import Collection, ErasureReceipt
from privacy import erasure
from runtime import commands


class Command(commands.Command):
    help = "Erase a document everywhere, and refuse its bytes from then on. Exit 1 if there is none or it must be kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("hash", metavar="HASH", help="its SHA-256, or the first characters")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--reason", metavar="TEXT", help="for the receipt, which stays: name nobody")
        what.add_argument("--allow", action="store_true", help="instead, let the erased bytes arrive again")
        parser.add_argument("--collection", metavar="NAME", help="only from this collection")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, **options: Any) -> None:
        collection = collection_named(options["collection"]) if options["collection"] else None
        if not re.fullmatch("[0-9a-f]{64}", sha256 := options["hash"].strip().lower()) and not options["allow"]:
            sha256 = document_by_hash(sha256).pk
        if options["allow"]:
            return _allow(sha256, collection)
        if not (reason := options["reason"].strip()):
            raise CommandError("Give a reason.")
        try:
            if not options["yes"]:
                _ask(sha256, collection)
            receipt = erasure.erase(sha256, reason, collection)
        except erasure.Blocked as blocked:
            raise CommandError(f"{blocked} Nothing was erased.") from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from None
        if not receipt:
            raise CommandError(f"No document has the hash {sha256}.")
        return print(f"Erased {sha256} at {receipt.erased_at:%Y-%m-%d %H:%M:%S %Z} by {receipt.actor}.")


def _ask(sha256: str, collection: Collection | None) -> None:
    if not (cascade := erasure.preview(sha256, collection)).arrivals:
        raise CommandError(f"No document has the hash {sha256}.")
    print("These would go, with all that was read from them:")
    for loss in cascade.losses:
        what = "a container of it" if loss.is_container else "the document" if loss.sha256 == sha256 else "a part of it"
        print(f"  {loss.sha256[:12]} in {loss.collection}: {what}")
    print(f"  arrivals, with their file names and senders: {len(cascade.arrivals)}", flush=True)
    erasure.refuse_if_blocked(cascade)
    commands.confirm("Erase them for good?", already=False)


def _allow(sha256: str, collection: Collection | None) -> None:
    barring = ErasureReceipt.objects.filter(sha256__startswith=sha256, bars_return=True)
    receipts = list(barring.filter(scope=collection.pk) if collection else barring)
    if len(sha256) < 6 or len({receipt.sha256 for receipt in receipts}) != 1:
        raise CommandError(f"{sha256} is not the hash of one erased document that is being refused.")
    for receipt in receipts:
        erasure.allow(receipt)
    print(f"{receipts[0].sha256} may arrive again.")
