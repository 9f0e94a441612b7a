import json
from argparse import ArgumentParser
from typing import Any

from documents import access_log
from documents.management.arguments import document_by_hash
from documents.models import Filing
from documents.pipeline import parts
from extraction.records import results
from runtime import commands


class Command(commands.Command):
    help = "Print one document, once for each collection that holds it. Exit 1 if there is none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("hash", metavar="HASH", help="its SHA-256, or the first characters")
        commands.add_output_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        filings = document_by_hash(options["hash"]).filings.order_by("pk")
        access_log.note(access_log.Kind.VIEWED, filings)
        for result in (result for filing in filings for result in _results(filing, options["markdown"])):
            if options["json"]:
                print(json.dumps(result))
            else:
                from extraction.management import terminal  # Here, since it is slow to import.

                terminal.print_document(terminal.output(), result)


def _results(filing: Filing, markdown: bool) -> list[results.Json]:
    """Return a document's results. A container has one for each part, as in `process`."""
    if filing.status != Filing.Status.SPLIT or not (arrival := filing.arrivals.order_by("pk").first()):
        return [results.of_filing(filing, markdown=markdown)]
    return list(results.of_outcomes([(part, arrival) for part in parts.outcomes(arrival)], markdown=markdown))
