import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import Q

from documents.jobs import batch
from documents.management.arguments import add_schema_argument, collection_named, document_by_hash
from documents.models import Filing
from documents.pipeline import steps
from extraction.records import results
from runtime import commands


class Command(commands.Command):
    help = "Read stored documents again with today's configuration. Corrections and earlier records stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("hashes", nargs="*", metavar="HASH")
        parser.add_argument("--collection", help="those in this collection")
        parser.add_argument("--model", help="those whose current record names this model, in either pass")
        add_schema_argument(parser, "those that were read as this schema")
        parser.add_argument("--status", choices=Filing.Status.values, help="those with this status")
        parser.add_argument("--all", action="store_true", help="every document")
        parser.add_argument(
            "--pass",
            choices=["1", "2", "both"],
            default="2",
            help="1: the pages only, records stay; 2: the fields only, from the stored text (default); both",
        )
        parser.add_argument("--no-wait", action="store_true", help="leave the jobs to the workers")
        parser.add_argument("--json", action="store_true", help="print one JSON line per document")

    def handle(self, *args: Any, **options: Any) -> None:
        filings = list(Filing.objects.in_use().filter(_selection(options)).distinct().order_by("pk"))
        if not filings:
            raise CommandError("No document matches.")
        for filing in filings:
            steps.reprocess(filing, read=options["pass"] != "2", extract=options["pass"] != "1")
        if options["no_wait"]:
            self.stderr.write(f"Queued {len(filings)}.", style_func=str)
            return
        with batch.working() as work:
            for filing in work.when_done(filings, lambda filing: filing.document_id):
                if options["json"] and (fresh := Filing.objects.filter(pk=filing.pk).first()):
                    print(json.dumps(results.of_filing(fresh)), flush=True)
        if failed := sum(filing.document.jobs.dead().filter(trial="").exists() for filing in filings):
            raise CommandError(f"{failed} of {len(filings)} failed. Their dead letters in the admin say why.")
        self.stderr.write(f"Reprocessed {len(filings)}.", style_func=str)


def _selection(options: dict[str, Any]) -> Q:
    selection = Q()
    if options["hashes"]:
        selection &= Q(document__in=[document_by_hash(text) for text in options["hashes"]])
    if options["collection"]:
        selection &= Q(collection=collection_named(options["collection"]))
    if options["status"]:
        selection &= Q(status=options["status"])
    if options["schema"]:
        selection &= Q(records__schema=options["schema"], records__is_current=True)
    if model := options["model"]:
        named = Q(records__ocr_model__icontains=model) | Q(records__extraction_model__icontains=model)
        selection &= Q(named, records__is_current=True)
    if not selection and not options["all"]:
        raise CommandError("Name hashes, --collection, --schema, --model or --status, or say --all.")
    return selection
