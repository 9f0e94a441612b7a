import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from documents.appliances.media import is_clutter
from documents.jobs import batch, queue
from documents.management.arguments import add_schema_argument, collection_named
from documents.models import Arrival
from documents.models.filings import INBOX
from documents.pipeline import parts
from documents.pipeline.ingest import Delivery, ingest_path
from extraction import schemas
from extraction.records import results
from runtime import commands

FEW = 3  # So few that someone waits for them and wants to see every field.


class Command(commands.Command):
    help = "Read files or folders into rows, and print the results. Exit 1 if any input was refused or failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_schema_argument(parser, "extract with this schema; otherwise it is detected")
        parser.add_argument("--collection", default=INBOX, help="file them here (default: %(default)s)")
        commands.add_output_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        collection = collection_named(options["collection"])
        paths = [file for path in options["paths"] for file in _files_in(path)]
        if not paths:
            raise CommandError("There are no files in there.")
        schema, priority = options["schema"] or "", queue.URGENT if len(paths) <= FEW else queue.NORMAL
        shown, all_read = [], True
        with batch.working() as work:
            arrivals = [
                ingest_path(path, Delivery(collection, "command", str(path), schema=schema, priority=priority))
                for path in work.track(paths, "Storing")
            ]
            # Nothing is printed before all is read: a later document, such as a duplicate, can change an earlier one.
            outcomes = list(_when_read(work, arrivals))
        with schemas.pinned():
            for result in results.of_outcomes(outcomes, markdown=options["markdown"]):
                all_read &= result["status"] in ("accepted", "review")
                if options["json"]:
                    print(json.dumps(result))
                else:
                    shown.append(result)
        if shown:
            _show(shown, in_full=len(shown) <= FEW or options["markdown"])
        if not all_read:
            sys.exit(1)


def _show(shown: list[results.Json], *, in_full: bool) -> None:
    from extraction.management import terminal  # Here, since it is slow to import and JSON does not need it.

    if in_full:
        for result in shown:
            terminal.print_document(terminal.output(), result)
    else:
        terminal.print_summary(terminal.output(), shown)


def _when_read(work: batch.Batch, arrivals: list[Arrival]) -> Iterator[tuple[Arrival, Arrival]]:
    """Wait for each arrival to be read, and pair itself or each of its parts, at any depth, with it."""
    for arrival in work.when_done(arrivals, lambda arrival: arrival.sha256):
        outcomes = parts.outcomes(arrival)
        if [outcome.pk for outcome in outcomes] == [arrival.pk]:
            yield outcomes[0], arrival
        else:
            yield from ((part, arrival) for part, _ in _when_read(work, outcomes))


def _files_in(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files below a path. A folder that cannot be listed is yielded itself, to be refused with its cause."""
    if not os.path.isdir(path) or not os.access(path, os.R_OK | os.X_OK):  # noqa: PTH112 (Path.is_dir can raise)
        yield path
    elif (real := path.resolve()) not in above:  # A link may lead back up.
        for inner in sorted(path.iterdir()):
            if not is_clutter(inner.name) and not _is_home(inner):
                yield from _files_in(inner, above | {real})


def _is_home(path: Path) -> bool:
    return os.path.isdir(path) and path.samefile(settings.HOME)  # noqa: PTH112
