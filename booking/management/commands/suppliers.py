from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from booking.master_data import policies, supplier_list
from documents.management.arguments import collection_named
from documents.models.filings import INBOX
from runtime import commands


class Command(commands.Command):
    help = "Replace a collection's supplier list by a CSV or XLSX file: creditor number, name, VAT id and IBANs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--collection", default=INBOX, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, path = collection_named(options["collection"]), options["file"]
        try:
            with path.open("rb") as file:
                listed = supplier_list.read(file)
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        except supplier_list.ListError as error:
            raise CommandError(f"{path}: {error}") from None
        policies.replace_suppliers(collection, listed)
        ibans, vat_ids = sum(len(s.ibans) for s in listed.values()), sum(len(s.vat_ids) for s in listed.values())
        self.stdout.write(f"{collection} has {len(listed)} suppliers, with {vat_ids} VAT ids and {ibans} IBANs.")
