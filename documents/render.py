"""The `render` job: opens a document, keeps the text layers that can be trusted, and sends other pages to OCR."""

from pathlib import Path

from django.conf import settings

from documents import children, files, pipeline, queue, routing
from documents.appliances.protocol import Failure
from documents.appliances.results import Inspection, Written
from documents.models import Document, Job, Page, Transcript
from documents.specs import Route

PAGES_PER_JOB = 50
LONG_DOCUMENT = 20  # Pages. A longer one yields to shorter ones.


def render(job: Job) -> None:
    document, first = Document.objects.get(jobs=job), job.payload["first"]
    try:
        if first == 1 and document.media_type in settings.CONVERTERS:
            _make_rendition(document)
        with files.local(document.pk, files.pages_file(document)) as path:
            inspection = inspect(path, first)
    except Failure as failure:
        if failure.kind != "input":
            raise
        with queue.completing(job):
            document.refusal = failure.message
            document.save(update_fields=["refusal"])
            pipeline.advance(document, priority=job.priority)
        return

    with queue.completing(job):
        document.page_count, document.has_attachments = inspection.page_count, inspection.has_attachments
        document.save(update_fields=["page_count", "has_attachments"])
        route = _route(document)
        _store_pages(document, inspection, route)
        if first == 1 and inspection.page_count > LONG_DOCUMENT:
            job.priority -= 1
        if (rest := first + PAGES_PER_JOB) <= inspection.page_count:
            queue.enqueue(pipeline.render_job(document, first=rest, priority=job.priority))
        elif unread := list(document.pages.filter(needs_ocr=True).order_by("number").values_list("number", flat=True)):
            queue.enqueue(pipeline.transcribe_job(job, route, unread))
        else:
            pipeline.advance(document, priority=job.priority)


def inspect(path: Path, first: int) -> Inspection:
    return children.ask("parser", Inspection, [path], action="inspect", first=first, last=first + PAGES_PER_JOB - 1)


def convert(original: Path, media_type: str, folder: Path) -> Path:
    written = children.ask(settings.CONVERTERS[media_type], Written, [original], action="convert", folder=str(folder))
    return Path(written.paths[0])


def _make_rendition(document: Document) -> None:
    with files.local(document.pk) as original, files.scratch(document.pk) as folder:
        files.store_derived(document.pk, files.RENDITION, convert(original, document.media_type, folder))


def _route(document: Document) -> Route:
    """Pages are read once for all collections, by the route of the first filing that waits for them."""
    filing = document.filings.select_related("collection").order_by("-awaits_record", "pk")[0]
    return routing.route_for(routing.Traits(filing.collection.name, document.page_count or 0, filing.schema))


def _store_pages(document: Document, inspection: Inspection, route: Route) -> None:
    use_text_layer = route.text_layer or document.media_type in settings.CONVERTERS
    traits = {"dpi", "starts_section", "continues_table"}
    pages = Page.objects.bulk_create(
        [
            Page(
                document=document,
                number=page.number,
                needs_ocr=not (use_text_layer and page.reading),
                **page.model_dump(include=traits),
            )
            for page in inspection.pages
        ],
        update_conflicts=True,
        unique_fields=["document", "number"],
        update_fields=["needs_ocr", *traits],
    )
    Transcript.objects.bulk_create(
        Transcript.of(inspected.reading, page=page, appliance="parser", model=inspection.model)
        for page, inspected in zip(pages, inspection.pages, strict=True)
        if inspected.reading and not page.needs_ocr
    )
