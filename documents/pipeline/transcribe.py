"""The `transcribe` job, pass 1: pixels to markdown and words, for one chunk of a document's pages."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, PageReading, Transcription, Written
from documents.jobs import appliance_pool, queue
from documents.models import Document, Job, Transcript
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
        result = attempt(task, document.pk, inspected, pages_file, is_last_attempt=queue.is_last_attempt(job))
    with queue.completing(job):
        for number, reading in result.readings.items():
            Transcript.of(
                reading, page=pages[number], appliance=task.reader, model=result.model, trial=job.trial
            ).save()
        steps.after_transcribing(job, document, result.remaining)


def attempt(
    task: TranscriptionTask,
    sha256: str,
    pages: list[InspectedPage],
    pages_file: AbstractContextManager[Path],
    *,
    is_last_attempt: bool,
) -> TranscriptionResult:
    """Make at most one request for a task's pages, and store nothing. `pages_file` is opened only for a request."""
    if len(pages) > 1 and (chunks := steps.split_for_reader(task, pages, appliance_pool.greet(task.reader).max_pages)):
        return TranscriptionResult(remaining=chunks)
    try:
        with pages_file as path:
            transcription = read(task.reader, sha256, path, task.pages)
    except Failure as failure:
        if retries := steps.retries_after(failure, task, is_last_attempt=is_last_attempt):
            return TranscriptionResult(remaining=retries)
        unreadable = PageReading(status="unreadable", reason=failure.message)
        transcription = Transcription(model=task.reader, pages=[unreadable])
    numbered = zip(task.pages, transcription.pages, strict=True)
    kept = {number: reading for number, reading in numbered if steps.keeps_reading(task, reading)}
    return TranscriptionResult(steps.second_readings(task, transcription.pages), kept, transcription.model)


def read(reader: str, sha256: str, path: Path, numbers: list[int]) -> Transcription:
    """Draw these pages as images of the size that the reader wants, and have it read them."""
    with files.scratch(sha256) as folder:
        options = {"pages": numbers, "edge": appliance_pool.greet(reader).page_edge, "folder": str(folder)}
        images = appliance_pool.ask("parser", Written, [path], action="render", **options).paths
        transcription = appliance_pool.ask(reader, Transcription, [Path(image) for image in images], cache_salt=sha256)
    if len(transcription.pages) != len(numbers):
        raise Failure("output", f"{reader} answered with {len(transcription.pages)} pages for {len(numbers)}")
    return transcription
