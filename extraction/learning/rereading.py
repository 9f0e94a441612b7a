"""Has the documents that wait for review read again when a person has settled another of their issuer's.

A document is read again after each of the first few lessons, and from then on after twice as many each time. So a
backlog that lessons cannot help costs a few readings for each document, however long it is.
"""

from functools import partial

from django.db import transaction
from django.db.models import F

from documents.jobs import queue
from documents.models import Act, Filing, Job
from documents.pipeline import tasks
from documents.status import Status
from extraction.findings import Lesson
from extraction.learning import store
from extraction.models import WaitingFiling
from extraction.parsing import squash
from runtime.compiled_queries import execute

PROMPT_REREADINGS = 3
SAME_ISSUER = 0.4  # The least share of a lesson's own keys that a document of the same issuer has.
FLAG = "rereading"  # In the payload of such an `extract` job.
_EDITS = (Act.Kind.SAVED, Act.Kind.REOPENED, Act.Kind.RETYPED, Act.Kind.RECLASSIFIED)
_NOTE_WAITING = """INSERT INTO waiting_filings (filing_id, collection_id, keys, rereadings, lessons_missed)
                   VALUES (%s, %s, %s, 0, 0) ON CONFLICT (filing_id) DO UPDATE SET keys = excluded.keys"""


def note_waiting(filing: Filing, keys: list[str]) -> None:
    """Note that the filing is in doubt about something that a lesson could settle."""
    execute(_NOTE_WAITING, filing.pk, filing.collection_id, keys)


def stop_waiting(filing: Filing) -> None:
    execute("DELETE FROM waiting_filings WHERE filing_id = %s", filing.pk)


def after_lesson(filing: Filing, lesson: Lesson) -> None:
    """Queue the jobs once the lesson is committed. They touch other documents, which must not hold up this one."""
    transaction.on_commit(partial(_queue, filing, lesson), robust=True)


def is_left_alone(filing: Filing, *, lock: bool = False) -> bool:
    """Say whether the filing waits for review, and no clerk has it open or has worked on it.

    With `lock`, nobody can open it until the transaction ends.
    """
    if filing.status != Status.REVIEW or filing.is_restricted or filing.awaits_record:
        return False
    reviews = filing.jobs.for_people().open()
    is_open = any(job.status == Job.Status.RUNNING for job in (reviews.select_for_update() if lock else reviews))
    return not is_open and not filing.acts.filter(kind__in=_EDITS, is_undone=False).exists()


@transaction.atomic
def _queue(teacher: Filing, lesson: Lesson) -> None:
    waiting = WaitingFiling.objects.filter(collection=teacher.collection_id, keys__overlap=lesson.keys)
    if not waiting.exists():
        return
    keys = _own_keys(teacher, lesson)
    related = waiting.filter(keys__overlap=list(keys), filing__status=Status.REVIEW, filing__is_restricted=False)
    related = related.exclude(filing=teacher)
    rows = related.select_for_update(skip_locked=True, of=["self"]).select_related("filing").order_by("pk")
    own = [row for row in rows if len(keys.intersection(row.keys)) >= SAME_ISSUER * len(keys)]
    due = [row.filing for row in own if row.lessons_missed + 1 >= _patience(row.rereadings)]
    WaitingFiling.objects.filter(pk__in=[row.pk for row in own]).update(lessons_missed=F("lessons_missed") + 1)
    WaitingFiling.objects.filter(filing__in=due).update(lessons_missed=0, rereadings=F("rereadings") + 1)
    jobs = [tasks.extract_job(filing, priority=queue.BACKGROUND) for filing in due]
    for job in jobs:
        job.payload[FLAG] = True
    queue.enqueue(*jobs)


def _patience(rereadings: int) -> int:
    """Return how many lessons a document waits for, after it has been read again so often."""
    return int(2 ** max(rereadings + 1 - PROMPT_REREADINGS, 0))


def _own_keys(teacher: Filing, lesson: Lesson) -> set[str]:
    """Return the lesson's keys without those that other issuers' have too, such as our own street."""
    issuer = _issuer_of(lesson)
    others = (one for one in store.lessons_for(teacher, lesson.keys) if _issuer_of(one) not in ("", issuer))
    return set(lesson.keys).difference(*(one.keys for one in others if issuer)) or set(lesson.keys)


def _issuer_of(lesson: Lesson) -> str:
    return squash(lesson.knowledge.get("parties", {}).get("issuer", ""))
