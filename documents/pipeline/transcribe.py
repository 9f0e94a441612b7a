"""The `transcribe` job, pass 1: pixels to markdown and words, for one chunk of a document's pages."""

from pathlib import Path

from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading, Transcription, Written
from documents.jobs import appliance_pool, queue
from documents.models import Document, Job, Page, Transcript
from documents.models.documents import quality_of
from documents.pipeline import chunking, routing, steps
from documents.specs import Route
from documents.storage import files


def transcribe(job: Job) -> None:
    document, route = Document.objects.get(jobs=job), routing.named(job.payload["route"])
    pages = list(document.pages.filter(number__in=job.payload["pages"]).order_by("number"))
    is_fallback = job.payload["fallback"] and bool(route.ocr_fallback)
    reader = route.ocr_fallback if is_fallback and route.ocr_fallback else route.ocr
    has_fallback = bool(route.ocr_fallback) and not is_fallback

    chunks = _chunks(job, reader, pages)
    if chunks:
        return _hand_on(job, route, chunks)
    try:
        with files.local(document.pk, files.pages_file(document)) as path:
            transcription = read(reader, document.pk, path, [page.number for page in pages])
    except Failure as failure:
        if failure.kind == "unavailable":
            raise
        if len(pages) > 1:
            return _hand_on(job, route, [[page.number] for page in pages])
        if failure.kind == "crash" and not (has_fallback and queue.is_last_attempt(job)):
            raise
        transcription = Transcription(model=reader, pages=[PageReading(status="unreadable", reason=failure.message)])

    with queue.completing(job):
        for page, reading in zip(pages, transcription.pages, strict=True):
            # A fallback that finds nothing does not replace a doubtful reading.
            if reading.status == "ok" or not job.payload.get("improving"):
                Transcript.of(reading, page=page, appliance=reader, model=transcription.model, trial=job.trial).save()
            if reading.status == "unreadable" and len(pages) > 1:
                queue.enqueue(_part_of(job, route, [page.number]))
            elif has_fallback and is_doubtful(reading, route):
                improving = reading.status == "ok"
                queue.enqueue(steps.transcribe_job(job, route, [page.number], fallback=True, improving=improving))
        if not job.trial:
            steps.advance(document, priority=job.priority)
        elif job.filing and not job.filing.jobs.reading(job.trial).unfinished().exists():
            queue.enqueue(steps.extract_job(job.filing, priority=job.priority, trial=job.trial))
    return None


def read(reader: str, sha256: str, path: Path, numbers: list[int]) -> Transcription:
    with files.scratch(sha256) as folder:
        options = {"pages": numbers, "edge": appliance_pool.greet(reader).page_edge, "folder": str(folder)}
        images = appliance_pool.ask("parser", Written, [path], action="render", **options).paths
        transcription = appliance_pool.ask(reader, Transcription, [Path(image) for image in images], cache_salt=sha256)
    if len(transcription.pages) != len(numbers):
        raise Failure("output", f"{reader} answered with {len(transcription.pages)} pages for {len(numbers)}")
    return transcription


def is_doubtful(reading: PageReading, route: Route) -> bool:
    quality = quality_of(reading)
    return reading.status == "unreadable" or (quality is not None and quality < route.doubtful_page_below)


def _chunks(job: Job, reader: str, pages: list[Page]) -> list[list[int]]:
    """The jobs that replace this one, if it is too long for its reader or in the wrong line for it."""
    if job.type != steps.job_type("transcribe", reader):
        return [[page.number for page in pages]]
    if len(pages) == 1:
        return []
    chunks = chunking.cut([page.inspected() for page in pages], appliance_pool.greet(reader).max_pages)
    return chunks if len(chunks) > 1 else []


def _hand_on(job: Job, route: Route, chunks: list[list[int]]) -> None:
    with queue.completing(job):
        queue.enqueue(*(_part_of(job, route, chunk) for chunk in chunks))


def _part_of(job: Job, route: Route, pages: list[int]) -> Job:
    fallback, improving = job.payload["fallback"], job.payload.get("improving", False)
    return steps.transcribe_job(job, route, pages, fallback=fallback, improving=improving)
