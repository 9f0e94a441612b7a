"""Describes pieces of work, and makes the queue's rows for them. `steps` decides which of them is done next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from django.conf import settings

from documents.models import Document, Filing, Job
from documents.pipeline import routing
from documents.specs import Route


@dataclass(frozen=True)
class TranscriptionTask:
    """Some pages of one document, to be read by a route's OCR or by its fallback."""

    route: Route
    pages: list[int]
    fallback: bool = False
    improving: bool = False  # The pages already have a reading, which is usable but doubtful.

    @classmethod
    def of(cls, job: Job) -> Self:
        payload = job.payload
        route = routing.named(payload["route"])
        return cls(route, payload["pages"], payload["fallback"], payload.get("improving", False))

    @property
    def reader(self) -> str:
        return self.route.ocr_fallback if self.fallback and self.route.ocr_fallback else self.route.ocr

    @property
    def has_fallback_left(self) -> bool:
        return bool(self.route.ocr_fallback) and not self.fallback

    def for_pages(self, pages: list[int]) -> Self:
        return replace(self, pages=pages)


@dataclass(frozen=True)
class ExtractionTask:
    """The extractor to ask now, and the one to ask if its result is doubtful."""

    extractor: str
    next_extractor: str | None = None
    is_fallback: bool = False


def unpack_job(filing: Filing, *, priority: int) -> Job:
    return Job(
        type="unpack", document_id=filing.document_id, filing=filing, priority=priority, key=f"unpack {filing.pk}"
    )


def inspection_job(document: Document, *, first: int, priority: int) -> Job:
    """Return a job that inspects a document from page `first`. Its type is `render`, a name that operators rely on."""
    return Job(type="render", document=document, priority=priority, payload={"first": first})


def transcribe_job(task: TranscriptionTask, *, like: Job) -> Job:
    """Return a job for the task, with the document, filing, trial and priority of the job `like`."""
    return Job(
        type=job_type("transcribe", task.reader),
        document_id=like.document_id,
        filing_id=like.filing_id,
        trial=like.trial,
        priority=like.priority,
        payload={"route": task.route.name, "pages": task.pages, "fallback": task.fallback, "improving": task.improving},
    )


def extract_job(filing: Filing, *, priority: int, trial: str = "", task: ExtractionTask | None = None) -> Job:
    """Return a job for pass 2. Without a task, the job finds out which extractor the document's route names."""
    return Job(
        type=job_type("extract", task.extractor if task else ""),
        document_id=filing.document_id,
        filing=filing,
        trial=trial,
        priority=priority,
        key=f"extract {filing.pk} {trial}",
        payload={"fallback": task.is_fallback} if task else {},
    )


def compare_job(filing: Filing, *, priority: int, new_notes: Sequence[int] = ()) -> Job:
    return Job(
        type="compare",
        document_id=filing.document_id,
        filing=filing,
        priority=priority,
        key=f"compare {filing.pk} {max(new_notes, default='')}",
        payload={"notes": list(new_notes)},
    )


def job_type(stage: str, appliance: str) -> str:
    """Return the type of job that runs this appliance.

    A model server has a type of its own, so that it has its own cap and its absence holds up nothing else.
    """
    return f"{stage}.{appliance}" if f"{stage}.{appliance}" in settings.JOB_TYPES else stage
