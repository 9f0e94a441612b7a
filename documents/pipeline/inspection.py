"""Opens a document, counts its pages, and stores the text layers that can be trusted. The job's type is `render`."""

import re
from pathlib import Path

from django.conf import settings

from documents.appliances import media, regions
from documents.appliances.containers.pieces import Separators, Unpacked
from documents.appliances.protocol import Failure
from documents.appliances.results import Collage, InspectedPage, Inspection, Transcription, Written
from documents.jobs import appliance_pool, queue
from documents.models import Document, Job, Page, Transcript
from documents.pipeline import routing, steps
from documents.specs import Route
from documents.storage import files
from runtime.compiled_queries import update

MOST_WORDS_ON_A_BARE_SHEET = 12
MOST_WORDS_ON_A_NAMED_SHEET = 250  # It may explain itself. Contracts, too, say "separate".
_NAMES_A_SEPARATOR = re.compile("patch|separat|trenn", re.I)


def inspect_document(job: Job) -> None:
    """Store a run of a document's pages, or record that the file is a container or cannot be read."""
    document, first = steps.document_of(job), job.payload["first"]
    try:
        if first == 1 and _is_xml_with_parts(document):
            _mark_as_container(job, document)
            return
        if first == 1 and document.media_type in settings.CONVERTERS:
            _make_rendition(document)
        with files.local(document.pk, files.pages_file(document)) as path:
            is_picture = document.media_type.startswith("image/")  # It has no text layer to complete.
            inspection = inspect(path, first, "" if is_picture else document.pk)
            # Format 1 stored some wrappers as the PDF within them. Reading one again opens it.
            may_have_parts = inspection.has_attachments or media.of_file(path) in media.PACKED
            if first == 1 and may_have_parts and _has_parts(document, path):
                _mark_as_container(job, document)
                return
            separators = [] if document.media_type in settings.CONVERTERS else _find_separators(path, inspection)
    except Failure as failure:
        if failure.kind != "input":
            raise
        with queue.completing(job):
            document.jobs.reading().unfinished().delete()
            document.refusal = failure.message
            document.save(update_fields=["refusal"])
            steps.advance(document, priority=job.priority)
        return

    with queue.completing(job):
        document.page_count, document.has_attachments = inspection.page_count, inspection.has_attachments
        update(document, "page_count", "has_attachments")
        route = _route(document)
        pages = _store_pages(document, inspection, route, separators)
        steps.after_inspecting(job, document, route, pages)


def inspect(path: Path, first: int, sha256: str = "") -> Inspection:
    """Ask the parser about a run of pages that starts at `first`, and have OCR complete their text layers.

    That takes scratch files, which belong to the document's hash. Without it, such pages are left to OCR whole.
    """
    options = {"action": "inspect", "first": first, "last": first + steps.PAGES_PER_INSPECTION - 1}
    if not sha256 or not any(route.text_layer for route in settings.ROUTES.values()):
        return appliance_pool.ask("parser", Inspection, [path], **options)
    with files.scratch(sha256) as folder:
        inspection = appliance_pool.ask("parser", Inspection, [path], folder=str(folder), **options)
        for page in inspection.pages:
            if page.collage:
                _complete(page, page.collage)
    return inspection


def _complete(page: InspectedPage, collage: Collage) -> None:
    """Give the page its reading. A few cuts are no page, so the local OCR reads them, whichever the route names."""
    try:
        seen = appliance_pool.ask("rapid", Transcription, [Path(collage.path)], collage=True)
    except Failure as failure:
        if failure.kind == "unavailable":
            raise
        page.reading = regions.without_ocr(collage)
        return
    page.reading = regions.merged(collage, seen.pages[0])
    if page.reading and any(word.confidence is not None for word in page.reading.words):
        page.ocr_model = seen.model


def convert(original: Path, media_type: str, folder: Path) -> Path:
    """Write a PDF of a file that has no pages of its own, such as XML or an office file, and return its path."""
    written = appliance_pool.ask(
        settings.CONVERTERS[media_type], Written, [original], action="convert", folder=str(folder)
    )
    return Path(written.paths[0])


def _is_xml_with_parts(document: Document) -> bool:
    """Return whether it is XML with several invoices, or with attachments."""
    if document.media_type != media.XML:
        return False
    with files.local(document.pk) as path:
        return media.is_fatturapa(path) and _has_parts(document, path)


def _has_parts(document: Document, path: Path) -> bool:
    """Say whether the file is to be split. One with values is not, since they may be corrected or handed over."""
    if document.filings.filter(records__is_current=True, records__schema__gt="").exists():
        return False
    with files.scratch(document.pk) as folder:
        return bool(appliance_pool.ask("unpacker", Unpacked, [path], action="unpack", folder=str(folder)).pieces)


def _mark_as_container(job: Job, document: Document) -> None:
    with queue.completing(job):
        document.is_container = True
        document.save(update_fields=["is_container"])
        steps.after_finding_parts(job, document)


def _make_rendition(document: Document) -> None:
    with files.local(document.pk) as original, files.scratch(document.pk) as folder:
        files.store_derived(document.pk, files.RENDITION, convert(original, document.media_type, folder))


def _find_separators(path: Path, inspection: Inspection) -> list[int]:
    pages = [page.number for page in inspection.pages if inspection.page_count > 1 and _may_separate(page)]
    if not pages:
        return []
    options = {"pages": pages, "barcodes": settings.SEPARATOR_BARCODES}
    return appliance_pool.ask("parser", Separators, [path], action="separators", **options).pages


def _may_separate(page: InspectedPage) -> bool:
    """Say whether a page is worth checking for a separator code. That is costly, so a page of text is not."""
    if not page.reading or (words := len(page.reading.words)) <= MOST_WORDS_ON_A_BARE_SHEET:
        return True
    return words <= MOST_WORDS_ON_A_NAMED_SHEET and bool(_NAMES_A_SEPARATOR.search(page.reading.markdown))


def _route(document: Document) -> Route:
    """Return the route of the first filing that waits for the pages, which are read once for all collections."""
    if len(settings.ROUTES) == 1:
        return settings.ROUTES["default"]
    filing = document.filings.select_related("collection").order_by("-awaits_record", "pk")[0]
    return routing.route_for(routing.Traits(filing.collection.name, document.page_count or 0, filing.schema))


def _store_pages(document: Document, inspection: Inspection, route: Route, separators: list[int]) -> list[Page]:
    traits = {"dpi", "starts_section", "continues_table"}
    pages = Page.objects.bulk_create(
        [
            Page(
                document=document,
                number=page.number,
                needs_ocr=steps.needs_ocr(page, route, document.media_type),
                is_separator=page.number in separators,
                **page.model_dump(include=traits),
            )
            for page in inspection.pages
        ],
        update_conflicts=True,
        unique_fields=["document", "number"],
        update_fields=["needs_ocr", "is_separator", *traits],
    )
    Transcript.objects.bulk_create(
        Transcript.of(inspected.reading, page=page, appliance="parser", model=_model_of(inspected, inspection))
        for page, inspected in zip(pages, inspection.pages, strict=True)
        if inspected.reading and not page.needs_ocr
    )
    return pages


def _model_of(page: InspectedPage, inspection: Inspection) -> str:
    return f"{inspection.model}+{page.ocr_model}" if page.ocr_model else inspection.model
