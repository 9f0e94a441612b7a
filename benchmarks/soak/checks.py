"""What must hold after the soak. Each check lists what breaks it."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.db.models import Count, Q

from benchmarks.soak.papers import Paper
from benchmarks.soak.site import waiting_in_inbox
from documents.models import Arrival, Filing, Job
from documents.storage import integrity
from extraction.records import results

Status = Filing.Status
SETTLED = (Status.ACCEPTED, Status.REVIEW)
# A filing's status is left out: which of two similar invoices is held back depends on which came first.
COMPARED = ("pages", "schema", "ocr_model", "extraction_model", "fields")


def of_the_home(papers: Sequence[Paper], undisturbed: dict[str, results.Json]) -> dict[str, list[Any]]:
    hashes = [paper.sha256 for paper in papers]
    filings = Filing.objects.filter(document__in=hashes)
    counted = filings.annotate(all=Count("records"), current=Count("records", filter=Q(records__is_current=True)))
    found = {result["sha256"]: result for result in results.of_filings(list(filings.values_list("pk", flat=True)))}
    # A client that got no answer posts again, so only the other channels can promise a single arrival.
    arrivals = Arrival.objects.exclude(channel="api").values("sha256").annotate(count=Count("pk"))
    unsettled = Filing.objects.exclude(status__in=[*SETTLED, Status.SPLIT])
    loose = [*waiting_in_inbox(), *settings.SCRATCH.rglob("*")]
    return {
        "acknowledged documents without a filing": sorted(set(hashes) - set(found)),
        "filings without exactly one record, which is current": list(counted.exclude(all=1, current=1)),
        "filings whose values differ from the undisturbed run's": [
            f"{sha256[:12]}: {', '.join(places)}"
            for sha256, result in found.items()
            if (places := [place for key in COMPARED for place in _changes(key, undisturbed[sha256][key], result[key])])
        ],
        "files or mails that arrived twice": list(arrivals.filter(count__gt=1)),
        "failed, refused or unfinished filings": [
            *(f"{filing} {filing.status}: {filing.reason}" for filing in unsettled),
            *Arrival.objects.exclude(refusal="").values_list("refusal", flat=True),
        ],
        "stuck or dead jobs": [
            f"{job} {job.status}: {job.last_error}" for job in Job.objects.for_machines().unfinished()
        ],
        "orphan, missing or corrupt files in the store": list(integrity.findings()),
        "files left in the inbox or in scratch": loose,
    }


def _changes(place: str, before: Any, after: Any) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _changes(key if place == "fields" else f"{place} {key}", before.get(key), after.get(key))
    elif before != after:
        yield f"{place} {str(before)[:60]} became {str(after)[:60]}"
