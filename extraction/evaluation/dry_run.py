"""Runs one file through both passes in memory, for `evaluate`. Every choice on the way is made by `steps`."""

import hashlib
import time
from contextlib import nullcontext
from pathlib import Path

from django.conf import settings

from documents.appliances import media
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, Inspection, PageReading
from documents.models import Collection
from documents.pipeline import inspection, steps, transcribe
from documents.pipeline.tasks import TranscriptionTask
from documents.specs import Route
from documents.storage import files
from extraction import schemas
from extraction.assessment import Assessment, Conclusion, may_be_einvoice
from extraction.evaluation.scoring import RouteResult
from extraction.findings import Dossier
from extraction.records import settlement
from extraction.tuning.models import Tuning


def dry_run(original: Path, route: Route, collection: Collection, schema_name: str | None) -> RouteResult:
    """Return what a route makes of a file, taken as one document. A file that cannot be read has no values.

    Nothing is stored. No lessons are used, since they would hold the answers.
    """
    started = time.monotonic()
    with original.open("rb") as file:
        media_type = media.media_type(file.read(media.HEAD_BYTES)) or ""
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    with files.scratch(sha256) as folder:
        try:
            is_converted = media_type in settings.CONVERTERS
            pages_file = inspection.convert(original, media_type, folder) if is_converted else original
            inspected = _inspect(pages_file, sha256)
        except Failure as failure:
            if failure.kind != "input":
                raise
            return RouteResult(None, [], hands_off=False)
        pages = _transcribe(route, sha256, media_type, pages_file, inspected.pages)
        dossier = Dossier(pages=pages, schemas=schemas.for_extractors(schema_name), schema_name=schema_name)
        may_hold_xml = may_be_einvoice(media_type, has_attachments=inspected.has_attachments)
        conclusion = _extract(
            Assessment(sha256, original, pages_file, may_hold_xml, dossier, Tuning.of(collection)), route, collection
        )
    schema = schemas.named(conclusion.extraction.schema_name)
    hands_off = not settlement.is_doubtful(conclusion, collection)
    return RouteResult(schema, conclusion.values, hands_off, pages=len(pages), seconds=time.monotonic() - started)


def _inspect(pages_file: Path, sha256: str) -> Inspection:
    inspected = inspection.inspect(pages_file, 1, sha256)
    for first in steps.later_inspections(inspected.page_count):
        inspected.pages += inspection.inspect(pages_file, first, sha256).pages
    return inspected


def _transcribe(
    route: Route, sha256: str, media_type: str, pages_file: Path, pages: list[InspectedPage]
) -> list[PageReading]:
    """Return each page's reading. A list of tasks stands in for the queue, and each task gets one attempt."""
    by_number = {page.number: page for page in pages}
    readings = {page.number: page.reading for page in pages if page.reading}
    unread = [page.number for page in pages if steps.needs_ocr(page, route, media_type)]
    remaining = [TranscriptionTask(route, unread)] if unread else []
    while remaining:
        task = remaining.pop(0)
        its_pages = [by_number[number] for number in task.pages]
        result = transcribe.attempt(task, sha256, its_pages, nullcontext(pages_file), is_last_attempt=True)
        readings |= result.readings
        remaining += result.remaining
    return [readings[page.number] for page in pages]


def _extract(assessment: Assessment, route: Route, collection: Collection) -> Conclusion:
    first = assessment.first_opinion()
    task = steps.choose_extractor(route, final_extractor=assessment.final_extractor(first))
    conclusion = assessment.conclude(task.extractor, first)
    second = steps.second_extraction(task, lambda: settlement.is_doubtful(conclusion, collection))
    return assessment.conclude(second.extractor, first) if second else conclusion
