from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from documents.management.arguments import collection_named
from documents.models import Document, Filing
from documents.status import Status
from extraction import schemas
from extraction.learning import store, upkeep
from extraction.learning.issuer_keys import Stationery
from extraction.models import Ruling, StoredLesson
from extraction.records import settlement
from runtime import commands


class Command(commands.Command):
    help = "Build all lessons again from the filings. No document is read again, and no value changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--collection", help="only this collection")

    def handle(self, *args: Any, **options: Any) -> None:
        filings = collection_named(options["collection"]).filings if options["collection"] else Filing.objects
        for pk, sha256 in list(filings.order_by("updated_at").values_list("pk", "document")):
            with transaction.atomic():
                if Document.lock(sha256) and (filing := Filing.objects.filter(pk=pk, is_restricted=False).first()):
                    _relearn(filing)
        self.stdout.write(f"Lessons: {StoredLesson.objects.filter(filing__in=filings.all()).count()}")


def _relearn(filing: Filing) -> None:
    store.forget(filing)
    record = filing.records.filter(is_current=True).first()
    if not record or filing.status not in (Status.ACCEPTED, Status.REVIEW):
        return
    waivers = filing.rulings.filter(kind=Ruling.Kind.WAIVED, schema=record.schema, in_force=True)
    if record.current_values.filter(corrected=True).exists() or waivers.exists():
        store.learn_from_settled(filing, record)
        return
    schema, stationery = schemas.named(record.schema), Stationery(store.pages_of(filing))
    values = [value.judged() for value in record.values.filter(field__in=schema.fields if schema else ())]
    reasons = settlement.reasons_for_review(schema, values, record.problems, filing.collection)
    lessons = store.lessons_for(filing, stationery.keys())
    upkeep.after_reading(filing, record, values, stationery, lessons, is_doubtful=bool(reasons))
