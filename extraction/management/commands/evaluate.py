import json
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from rich.console import Console
from rich.progress import track

from documents.appliances.protocol import Failure
from documents.jobs import appliance_pool
from documents.management.arguments import add_schema_argument, collection_named
from documents.models import Collection, Filing
from documents.models.filings import INBOX
from documents.storage import files
from extraction import schemas
from extraction.evaluation.dry_run import dry_run
from extraction.evaluation.ground_truth import labels_of
from extraction.evaluation.scoring import Scorecard
from extraction.labels import LabelError, Labelled, read_truth
from extraction.management import scorecards
from runtime import commands


class Command(commands.Command):
    help = "Score routes against a labelled folder, or against people's corrections. No record changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="one with a truth.jsonl; otherwise the corrections")
        parser.add_argument(
            "--route", action="append", choices=list(settings.ROUTES), help="repeat it to compare (default: default)"
        )
        parser.add_argument("--collection", help="take the corrections, default schema and rules of this one only")
        parser.add_argument("--limit", type=int, default=1000, help="most documents (default: %(default)s)")
        add_schema_argument(parser, "extract with this schema; otherwise it is detected")
        scorecards.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        collection = collection_named(options["collection"] or INBOX)
        schema = options["schema"] or collection.default_schema or None
        with ExitStack() as stack:
            if options["folder"]:
                labelled = _from_folder(options["folder"])[: options["limit"]]
            else:
                labelled = _from_corrections(stack, options["collection"], options["limit"])
            if not labelled:
                raise CommandError("There is nothing to score against. Correct documents, or name a labelled folder.")
            cards = {route: _score(route, labelled, collection, schema) for route in options["route"] or ["default"]}
        if options["json"]:
            print(json.dumps(scorecards.as_json(cards)))
        else:
            scorecards.print_tables(cards)
        scorecards.plot(cards, options["plot"])


def _from_folder(folder: Path) -> list[Labelled]:
    try:
        return read_truth(folder, {schema.name: schema for schema in schemas.every()})
    except LabelError as error:
        raise CommandError(error) from None


def _from_corrections(stack: ExitStack, collection: str | None, limit: int) -> list[Labelled]:
    filings = Filing.objects.in_use().filter(corrections__in_force=True).distinct().order_by("-updated_at")
    return [
        Labelled(
            path=stack.enter_context(files.local(filing.document_id)),
            schema_name=truth["schema"],
            group=filing.document_id,
            fields=truth["fields"],
        )
        for filing in (filings.filter(collection__name=collection) if collection else filings)[:limit]
        if (truth := labels_of(filing))
    ]


def _score(name: str, labelled: list[Labelled], collection: Collection, schema: str | None) -> Scorecard:
    card, route, console = Scorecard(), settings.ROUTES[name], Console(stderr=True)
    with appliance_pool.running(), ThreadPoolExecutor(settings.CORES) as threads:
        outcomes = threads.map(lambda document: dry_run(document.path, route, collection, schema), labelled)
        try:
            for document in track(labelled, name, console=console, transient=True, disable=not console.is_terminal):
                card.add(next(outcomes), schemas.named(document.schema_name), document.fields)
        except Failure as failure:
            raise CommandError(f"The route {name} cannot be scored: {failure.message}") from None
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            appliance_pool.close()
    return card
