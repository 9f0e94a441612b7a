"""Takes a file along a route with the pipeline's own appliances and judge, and stores nothing."""

import hashlib
import time
from pathlib import Path

from django.conf import settings

from documents.appliances.media import HEAD_BYTES, XML, media_type
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, PageReading
from documents.jobs import appliance_pool
from documents.models import Collection
from documents.pipeline import chunking, transcribe
from documents.pipeline import inspection as inspecting
from documents.specs import Route
from documents.storage import files
from extraction import schemas
from extraction.assessment import BUILT_IN, Assessment
from extraction.evaluation.scoring import RouteResult
from extraction.findings import Dossier
from extraction.records import settlement


def dry_run(original: Path, route: Route, collection: Collection, schema_name: str | None) -> RouteResult:
    """Without lessons, which would hold the answers. A file that cannot be read has no values."""
    started = time.monotonic()
    with original.open("rb") as file:
        kind = media_type(file.read(HEAD_BYTES)) or ""
        file.seek(0)
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    with files.scratch(sha256) as folder:
        try:
            pages_file = inspecting.convert(original, kind, folder) if kind in settings.CONVERTERS else original
            inspection = inspecting.inspect(pages_file, 1)
            for first in range(1 + inspecting.PAGES_PER_JOB, inspection.page_count + 1, inspecting.PAGES_PER_JOB):
                inspection.pages += inspecting.inspect(pages_file, first).pages
        except Failure as failure:
            if failure.kind != "input":
                raise
            return RouteResult(None, [], hands_off=False)
        use_text_layer = route.text_layer or kind in settings.CONVERTERS
        pages = _transcribe(route, sha256, pages_file, inspection.pages, use_text_layer)
        dossier = Dossier(pages=pages, schemas=settings.SCHEMAS, schema_name=schema_name)
        case = Assessment(sha256, original, pages_file, inspection.has_attachments or kind == XML, dossier)
        first_look = case.first_look()
        extractors = [route.extractor, route.extractor_fallback] if first_look[0] == BUILT_IN else [first_look[0]]
        for extractor in filter(None, extractors):
            conclusion = case.conclude(extractor, first_look)
            if not (doubtful := settlement.is_doubtful(conclusion, collection)):
                break
    schema = schemas.named(conclusion.extraction.schema_name)
    return RouteResult(schema, conclusion.values, not doubtful, pages=len(pages), seconds=time.monotonic() - started)


def _transcribe(
    route: Route, sha256: str, path: Path, pages: list[InspectedPage], use_text_layer: bool
) -> list[PageReading]:
    readings = {page.number: page.reading for page in pages if page.reading and use_text_layer}
    unread = [page for page in pages if page.number not in readings]
    for chunk in chunking.cut(unread, appliance_pool.greet(route.ocr).max_pages) if unread else []:
        for number, reading in zip(chunk, _read(route.ocr, sha256, path, chunk), strict=True):
            if reading.status == "unreadable" and len(chunk) > 1:
                [reading] = _read(route.ocr, sha256, path, [number])
            if route.ocr_fallback and transcribe.is_doubtful(reading, route):
                [second] = _read(route.ocr_fallback, sha256, path, [number])
                reading = second if second.status == "ok" else reading
            readings[number] = reading
    return [readings[page.number] for page in pages]


def _read(reader: str, sha256: str, path: Path, numbers: list[int]) -> list[PageReading]:
    try:
        return transcribe.read(reader, sha256, path, numbers).pages
    except Failure as failure:
        if failure.kind in ("unavailable", "crash"):
            raise
        return [PageReading(status="unreadable", reason=failure.message)] * len(numbers)
