import json
from argparse import ArgumentParser
from typing import Any

from rich.console import Console

from docpipe import terminal
from docpipe.management import base
from extraction import results


class Command(base.Command):
    help = "Print one document, once for each collection that holds it. Exit 1 if there is none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("hash", metavar="HASH", help="its SHA-256, or the first characters")
        base.add_output_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        for filing in base.document_by_hash(options["hash"]).filings.order_by("pk"):
            result = results.of_filing(filing, markdown=options["markdown"])
            if options["json"]:
                print(json.dumps(result))
            else:
                terminal.print_document(Console(), result)
