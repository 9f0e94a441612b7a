"""Decides a document's next job. Callers of `advance` and `restart` hold the document's lock."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from documents.jobs import queue
from documents.models import Document, Filing, Job, Transcript
from documents.specs import Route
from documents.status import Status, set_status


def advance(document: Document, *, priority: int) -> None:
    """Enqueue the next step for the filings that await a record, unless it is under way."""
    waiting = list(document.filings.filter(awaits_record=True))
    if to_unpack := [filing for filing in waiting if document.is_container or filing.cuts or filing.is_unlocked]:
        queue.enqueue(*(unpack_job(filing, priority=priority) for filing in to_unpack))
        waiting = [filing for filing in waiting if filing not in to_unpack]
    if document.refusal:
        document.filings.filter(pk__in=[filing.pk for filing in waiting]).update(awaits_record=False)
        for filing in waiting:
            if filing.status == Status.PROCESSING:
                set_status(filing, Status.REFUSED, document.refusal)
    elif not waiting:
        return
    elif unfinished := list(document.jobs.reading().unfinished()):
        if all(job.status == Job.Status.DEAD for job in unfinished):
            _get_past(unfinished, document, waiting, priority)
    elif document.page_count is None:
        queue.enqueue(render_job(document, first=1, priority=priority))
    else:
        queue.enqueue(*(extract_job(filing, priority=priority) for filing in waiting))


def _get_past(dead: list[Job], document: Document, waiting: list[Filing], priority: int) -> None:
    """Give each filing in `processing` a job, though reading has died: from the earlier reading, if that is whole."""
    if not (stuck := [filing for filing in waiting if filing.status == Status.PROCESSING]):
        return
    if all(Transcript.objects.current(filing).count() == document.page_count for filing in stuck):
        queue.enqueue(*(extract_job(filing, priority=priority) for filing in stuck))
    else:
        for job in dead:
            queue.retry(job)


def restart(filing: Filing, *, schema: str | None = None, user: User | None = None) -> None:
    """Drop the filing's machine work in progress, so that `advance` extracts it afresh."""
    filing.jobs.for_machines().unfinished().delete()
    has_no_use_for_its_record = schema is not None or filing.status in (Status.REFUSED, Status.FAILED)
    filing.awaits_record, filing.schema = True, filing.schema if schema is None else schema
    filing.save(update_fields=["awaits_record", "schema"])
    if has_no_use_for_its_record and filing.status != Status.PROCESSING:
        filing.jobs.for_people().open().delete()
        set_status(filing, Status.PROCESSING, user=user)


def reprocess(
    filing: Filing, *, read: bool, extract: bool = True, user: User | None = None, priority: int = queue.BACKGROUND
) -> None:
    """Run either pass again, or both. A filing that has no usable record gets whatever it lacks."""
    with transaction.atomic():
        if not (document := Document.lock(filing.document_id)):
            return
        filing.refresh_from_db()
        if extract or filing.status in (Status.REFUSED, Status.FAILED):
            restart(filing, user=user)
        if document.is_container or filing.is_unlocked:
            pass  # It has no pages to read. Its parts are reprocessed by themselves.
        elif read or document.refusal or document.jobs.reading().dead().exists():
            document.jobs.reading().unfinished().delete()
            document.refusal = ""
            document.save(update_fields=["refusal"])
            queue.enqueue(render_job(document, first=1, priority=priority))
        advance(document, priority=priority)


def start_trial(filing: Filing, route: Route) -> None:
    """Have a second route read the filing too, reusing each reading that it would only repeat."""
    reusable = {route.ocr, "parser"} if route.text_layer else {route.ocr}
    readings = Transcript.objects.current(filing).values_list("page__number", "appliance", "filing")
    pages = [number for number, appliance, typed_for in readings if appliance not in reusable and not typed_for]
    job = extract_job(filing, priority=queue.BACKGROUND, trial=route.name)
    queue.enqueue(transcribe_job(job, route, pages) if pages else job)


def render_job(document: Document, *, first: int, priority: int) -> Job:
    return Job(type="render", document=document, priority=priority, payload={"first": first})


def unpack_job(filing: Filing, *, priority: int) -> Job:
    return Job(
        type="unpack", document_id=filing.document_id, filing=filing, priority=priority, key=f"unpack {filing.pk}"
    )


def transcribe_job(after: Job, route: Route, pages: list[int], *, fallback: bool = False, **payload: bool) -> Job:
    reader = route.ocr_fallback if fallback and route.ocr_fallback else route.ocr
    return Job(
        type=job_type("transcribe", reader),
        document_id=after.document_id,
        filing_id=after.filing_id,
        trial=after.trial,
        priority=after.priority,
        payload={"route": route.name, "pages": pages, "fallback": fallback, **payload},
    )


def extract_job(filing: Filing, *, priority: int, trial: str = "", extractor: str = "", **payload: object) -> Job:
    return Job(
        type=job_type("extract", extractor),
        document_id=filing.document_id,
        filing=filing,
        trial=trial,
        priority=priority,
        key=f"extract {filing.pk} {trial}",
        payload=payload,
    )


def job_type(stage: str, appliance: str) -> str:
    """A model server has a type of its own, so that it has its own cap and its absence holds up nothing else."""
    return f"{stage}.{appliance}" if f"{stage}.{appliance}" in settings.JOB_TYPES else stage
