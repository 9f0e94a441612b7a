"""The `transcribe` job, pass 1: pixels to markdown and words, for one chunk of a document's pages."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from documents import extension_points
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, Outline, PageReading, Rendered, Transcription
from documents.jobs import appliance_pool, queue
from documents.models import Document, Filing, Job, Transcript
from documents.pipeline import steps, tasks
from documents.pipeline.tasks import TranscriptionTask
from documents.storage import files


@dataclass(frozen=True)
class TranscriptionResult:
    """What came of one task: the work that it leaves, and the readings to keep, by page number."""

    remaining: list[TranscriptionTask]
    readings: dict[int, PageReading] = field(default_factory=dict)
    model: str = ""


def transcribe(job: Job) -> None:
    """Read the job's pages with OCR, and store a transcript of each."""
    document, task = Document.objects.get(jobs=job), TranscriptionTask.of(job)
    pages = {page.number: page for page in document.pages.filter(number__in=task.pages).order_by("number")}
    task = task.for_pages(list(pages))
    if job.type != tasks.job_type("transcribe", task.reader):  # The configuration changed while the job waited.
        result = TranscriptionResult(remaining=[task])
    else:
        inspected = [page.inspected() for page in pages.values()]
        pages_file = files.local(document.pk, files.pages_file(document))
        is_last, outlines = queue.is_last_attempt(job), _outlines_to_keep(document, task.pages)
        result = attempt(task, document.pk, inspected, pages_file, is_last_attempt=is_last, outlines=outlines)
    with queue.completing(job):
        for number, reading in result.readings.items():
            Transcript.of(
                reading, page=pages[number], appliance=task.reader, model=result.model, trial=job.trial
            ).save()
        steps.after_transcribing(job, document, result.remaining)


def _outlines_to_keep(document: Document, numbers: list[int]) -> dict[int, Outline | None]:
    """Return the pages' present outlines if boxes on them will outlast the new reading, so that these still fit."""
    earlier = Transcript.objects.filter(page__document=document, page__number__in=numbers, trial="", filing=None)
    outlines = dict(earlier.order_by("id").values_list("page__number", "outline"))
    is_kept = outlines and any(map(_keeps_boxes, document.filings.filter(records__is_current=True)))
    return outlines if is_kept else {}


def _keeps_boxes(filing: Filing) -> bool:
    keeps_record = not filing.awaits_record or extension_points.was_handed_over(filing)
    return keeps_record or filing.corrections.filter(box__isnull=False).exists()


def attempt(
    task: TranscriptionTask,
    sha256: str,
    pages: list[InspectedPage],
    pages_file: AbstractContextManager[Path],
    *,
    is_last_attempt: bool,
    outlines: Mapping[int, Outline | None] = {},
) -> TranscriptionResult:
    """Make at most one request for a task's pages, and store nothing. `pages_file` is opened only for a request."""
    if len(pages) > 1 and (chunks := steps.split_for_reader(task, pages, appliance_pool.greet(task.reader).max_pages)):
        return TranscriptionResult(remaining=chunks)
    try:
        with pages_file as path:
            transcription = read(task.reader, sha256, path, task.pages, outlines)
    except Failure as failure:
        if retries := steps.retries_after(failure, task, is_last_attempt=is_last_attempt):
            return TranscriptionResult(remaining=retries)
        unreadable = PageReading(status="unreadable", reason=failure.message)
        transcription = Transcription(model=task.reader, pages=[unreadable])
    numbered = zip(task.pages, transcription.pages, strict=True)
    kept = {number: reading for number, reading in numbered if steps.keeps_reading(task, reading)}
    return TranscriptionResult(steps.second_readings(task, transcription.pages), kept, transcription.model)


def read(
    reader: str, sha256: str, path: Path, numbers: list[int], outlines: Mapping[int, Outline | None] = {}
) -> Transcription:
    """Draw these pages as images of the size that the reader wants, and have it read them.

    A photo is flattened first, by the outline that `outlines` has for its page or else by one that is found.
    """
    with files.scratch(sha256) as folder:
        options = {"pages": numbers, "edge": appliance_pool.greet(reader).page_edge, "folder": str(folder)}
        rendered = appliance_pool.ask("parser", Rendered, [path], action="render", outlines=outlines, **options)
        transcription = appliance_pool.ask(reader, Transcription, list(map(Path, rendered.paths)), cache_salt=sha256)
    if len(transcription.pages) != len(numbers):
        raise Failure("output", f"{reader} answered with {len(transcription.pages)} pages for {len(numbers)}")
    for number, reading in zip(numbers, transcription.pages, strict=True):
        reading.outline = rendered.outlines.get(number)
    return transcription
