"""Decides what happens to a file next. No other module adds a job to the pipeline.

    ingest ──► inspect ──► transcribe ──► extract ──► settle
       ▲          │    └── text layer ──────▲  │         ▲
       └─ unpack ◄┘                            └ compare ┘

`advance` decides from stored state. A job that has a result stores it and calls its `after_…` function, which falls
back on `advance`. Callers of these hold the document's lock. The choices of reader and extractor, at the end of this
file, touch no database, so that `evaluate` makes the very same ones.
"""

from collections.abc import Callable
from itertools import groupby

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from documents import extension_points
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, PageReading
from documents.jobs import queue
from documents.models import Document, Filing, Job, Page, Transcript
from documents.models.documents import quality_of
from documents.pipeline import chunking, cover_notes, routing, tasks
from documents.pipeline.tasks import ExtractionTask, TranscriptionTask
from documents.specs import Route
from documents.status import Status, set_status
from runtime.compiled_queries import compiled, compiled_first

PAGES_PER_INSPECTION = 50
LONG_DOCUMENT = 20  # Pages. A longer one yields to shorter ones.


def begin(document: Document, filing: Filing, *, priority: int) -> None:
    """Enqueue the first job for new bytes. It is what `advance` would choose, but needs no look at stored state."""
    if document.is_container:
        queue.enqueue(tasks.unpack_job(filing, priority=priority))
    else:
        queue.enqueue(tasks.inspection_job(document, first=1, priority=priority))


def document_of(job: Job) -> Document:
    if not (document := _find_document(job)):
        raise queue.LeaseLost
    return document


@compiled_first
def _find_document(job: Job) -> QuerySet[Document]:
    return Document.objects.filter(jobs=job)


def advance(document: Document, *, priority: int) -> None:
    """Enqueue the next step for the filings that await a record, unless it is under way."""
    waiting = _awaiting_a_record(document)
    if to_unpack := [filing for filing in waiting if document.is_container or filing.cuts or filing.is_unlocked]:
        queue.enqueue(*(tasks.unpack_job(filing, priority=priority) for filing in to_unpack))
        waiting = [filing for filing in waiting if filing not in to_unpack]
    if document.refusal:
        document.filings.filter(pk__in=[filing.pk for filing in waiting]).update(awaits_record=False)
        for filing in waiting:
            if filing.status == Status.PROCESSING:
                set_status(filing, Status.REFUSED, document.refusal)
    elif not waiting:
        return
    elif unfinished := _unfinished_reading(document):
        if all(job.status == Job.Status.DEAD for job in unfinished):
            _recover_from_dead_reading(unfinished, document, waiting, priority)
    elif document.page_count is None:
        queue.enqueue(tasks.inspection_job(document, first=1, priority=priority))
    else:
        queue.enqueue(*(tasks.extract_job(filing, priority=priority) for filing in waiting))


@compiled
def _awaiting_a_record(document: Document) -> QuerySet[Filing]:
    return Filing.objects.filter(document=document, awaits_record=True)


@compiled
def _unfinished_reading(document: Document) -> QuerySet[Job]:
    return Job.objects.filter(document=document).reading().unfinished()


def _recover_from_dead_reading(dead: list[Job], document: Document, waiting: list[Filing], priority: int) -> None:
    """Extract from an earlier reading if that covers every page, and otherwise retry the dead jobs of pass 1."""
    if not (stuck := [filing for filing in waiting if filing.status == Status.PROCESSING]):
        return
    if all(Transcript.objects.current(filing).count() == document.page_count for filing in stuck):
        queue.enqueue(*(tasks.extract_job(filing, priority=priority) for filing in stuck))
    else:
        for job in dead:
            queue.retry(job)


# What follows each job.


def after_unpacking(job: Job, filing: Filing) -> None:
    """Mark a container as split, or unpack it once more if it has arrived again meanwhile."""
    if filing.arrivals.filter(is_unpacked=False).exists():
        queue.enqueue(tasks.unpack_job(filing, priority=job.priority))
        return
    _end_without_record(filing, Status.SPLIT)
    for listener in extension_points.unpacked_listeners:
        listener(filing)


def after_failed_unpacking(filing: Filing, refusal: str) -> None:
    """Refuse a container that cannot be opened."""
    _end_without_record(filing, Status.REFUSED, refusal)


def _end_without_record(filing: Filing, status: Filing.Status, reason: str = "") -> None:
    filing.refresh_from_db()
    filing.awaits_record = False
    filing.save(update_fields=["awaits_record"])
    if filing.status != status:
        set_status(filing, status, reason)


def after_covering(part: Filing, new_notes: list[int], *, priority: int) -> None:
    """Compare a document that was read before with the text of a further mail that it came in."""
    if new_notes and part.status not in (Status.PROCESSING, Status.SPLIT):
        queue.enqueue(tasks.compare_job(part, priority=priority, new_notes=new_notes))


def after_inspecting(job: Job, document: Document, route: Route, pages: list[Page]) -> None:
    """Inspect the remaining pages. When all are known, cut a scanned batch, or send pages without text to OCR."""
    page_count = document.page_count or 0
    if job.payload["first"] == 1:
        if page_count > LONG_DOCUMENT:
            job.priority -= 1
        if rest := later_inspections(page_count):
            queue.enqueue(*(tasks.inspection_job(document, first=page, priority=job.priority) for page in rest))
            return
    elif document.jobs.filter(type=job.type).unfinished().exists():
        return  # These jobs run side by side, and the last to end goes on.
    else:
        pages = list(document.pages.order_by("number"))

    if any(page.is_separator for page in pages):
        _plan_cuts_at_separators(document, pages)
        advance(document, priority=job.priority)
    elif unread := [page.number for page in pages if page.needs_ocr]:
        queue.enqueue(tasks.transcribe_job(TranscriptionTask(route, unread), like=job))
    else:
        advance(document, priority=job.priority)


def _plan_cuts_at_separators(document: Document, pages: list[Page]) -> None:
    runs = groupby(pages, lambda page: page.is_separator)
    document.cuts = [[page.number for page in run] for is_separator, run in runs if not is_separator] or [[]]
    document.is_container = True
    document.save(update_fields=["cuts", "is_container"])


def after_finding_parts(job: Job, document: Document) -> None:
    """Unpack a file that has turned out to be a container, and drop the records made of it as a whole."""
    for filing in document.filings.filter(records__is_current=True):
        filing.records.update(is_current=False)
        restart(filing, schema=filing.schema)
    advance(document, priority=job.priority)


def after_transcribing(job: Job, document: Document, remaining: list[TranscriptionTask]) -> None:
    """Enqueue the reading that the job has left to do. After the document's last page, go on to pass 2."""
    if remaining:
        queue.enqueue(*(tasks.transcribe_job(task, like=job) for task in remaining))
    elif not job.trial:
        advance(document, priority=job.priority)
    elif job.filing and not job.filing.jobs.reading(job.trial).unfinished().exists():
        queue.enqueue(tasks.extract_job(job.filing, priority=job.priority, trial=job.trial))


def hand_to_extractor(job: Job, filing: Filing, task: ExtractionTask) -> None:
    """Continue pass 2 in a new job, which waits in the line of the task's extractor."""
    queue.enqueue(tasks.extract_job(filing, priority=job.priority, trial=job.trial, task=task))


def after_extracting(
    job: Job, filing: Filing, *, only_accompanies: Callable[[Filing], bool], settle: Callable[[Filing], None]
) -> None:
    """Have `settle` give a filing with a new record its status, unless that depends on the rest of its mail.

    Such a filing first waits in a `compare` job until the rest has been read. If it then `only_accompanies` an invoice,
    it is extracted again as an enclosure.
    """
    if job.trial:
        return
    if filing.status != Status.PROCESSING or not cover_notes.came_with_a_note(filing):
        settle(filing)
    elif cover_notes.count_unread_beside(filing):
        queue.enqueue(tasks.compare_job(filing, priority=job.priority))
    elif only_accompanies(filing):
        Filing.objects.filter(pk=filing.pk).update(is_enclosure=True)
        restart(filing, schema="")
        advance(filing.document, priority=job.priority)
    else:
        settle(filing)


def start_trial_if_drawn(job: Job, filing: Filing, route: Route) -> None:
    """Have the route's trial read the filing too, if it is in the trial's share."""
    if not job.trial and route.trial and routing.in_share(filing.document_id, route.trial, route.trial_share):
        start_trial(filing, routing.named(route.trial))


def start_trial(filing: Filing, route: Route) -> None:
    """Have a second route read the filing too, reusing each reading that it would only repeat."""
    reusable = {route.ocr, "parser"} if route.text_layer else {route.ocr}
    readings = Transcript.objects.current(filing).values_list("page__number", "appliance", "filing")
    pages = [number for number, appliance, typed_for in readings if appliance not in reusable and not typed_for]
    job = tasks.extract_job(filing, priority=queue.BACKGROUND, trial=route.name)
    queue.enqueue(tasks.transcribe_job(TranscriptionTask(route, pages), like=job) if pages else job)


# Going back to an earlier step.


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
            queue.enqueue(tasks.inspection_job(document, first=1, priority=priority))
        advance(document, priority=priority)


# Which pages are read by whom, and which extractor is asked. Nothing below touches the database.


def later_inspections(page_count: int) -> range:
    """Return the first page of each inspection that follows the one from page 1."""
    return range(1 + PAGES_PER_INSPECTION, page_count + 1, PAGES_PER_INSPECTION)


def needs_ocr(page: InspectedPage, route: Route, media_type: str) -> bool:
    """Say whether a page must be read from its pixels. The text of a converted file is used on every route."""
    return not (page.reading and (route.text_layer or media_type in settings.CONVERTERS))


def split_for_reader(task: TranscriptionTask, pages: list[InspectedPage], max_pages: int) -> list[TranscriptionTask]:
    """Return the shorter tasks that replace one which its reader cannot take in one request. Otherwise return none."""
    chunks = chunking.cut(pages, max_pages)
    return [task.for_pages(chunk) for chunk in chunks] if len(chunks) > 1 else []


def retries_after(failure: Failure, task: TranscriptionTask, *, is_last_attempt: bool) -> list[TranscriptionTask]:
    """Return a task for each page of a failed request, or none if its only page now counts as unreadable.

    The failure is raised again where the queue should repeat the same request later.
    """
    if failure.kind == "unavailable":
        raise failure
    if len(task.pages) > 1:
        return [task.for_pages([number]) for number in task.pages]
    if failure.kind == "crash" and not (task.has_fallback_left and is_last_attempt):
        raise failure
    return []


def keeps_reading(task: TranscriptionTask, reading: PageReading) -> bool:
    """Say whether a reading becomes the page's newest. A fallback that finds nothing leaves a doubtful one in place."""
    return reading.status == "ok" or not task.improving


def second_readings(task: TranscriptionTask, readings: list[PageReading]) -> list[TranscriptionTask]:
    """Return the pages to read again: alone if they were unreadable among others, by the fallback if doubtful."""
    again = []
    for number, reading in zip(task.pages, readings, strict=True):
        if reading.status == "unreadable" and len(task.pages) > 1:
            again.append(task.for_pages([number]))
        elif task.has_fallback_left and _is_doubtful(reading, task.route):
            again.append(TranscriptionTask(task.route, [number], fallback=True, improving=reading.status == "ok"))
    return again


def _is_doubtful(reading: PageReading, route: Route) -> bool:
    quality = quality_of(reading)
    return reading.status == "unreadable" or (quality is not None and quality < route.doubtful_page_below)


def choose_extractor(route: Route, *, final_extractor: str | None, fallback: bool = False) -> ExtractionTask:
    """Return the route's extractor or its fallback, unless a `final_extractor` has given all that there is to find."""
    if final_extractor:
        return ExtractionTask(final_extractor)
    if fallback and route.extractor_fallback:
        return ExtractionTask(route.extractor_fallback, is_fallback=True)
    return ExtractionTask(route.extractor, route.extractor_fallback)


def second_extraction(task: ExtractionTask, is_doubtful: Callable[[], bool]) -> ExtractionTask | None:
    """Return the task for the fallback, if there is one and the result of this task is doubtful."""
    return ExtractionTask(task.next_extractor, is_fallback=True) if task.next_extractor and is_doubtful() else None
