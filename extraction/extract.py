"""The `extract` job, pass 2: a filing's transcripts to a record of typed values."""

from django.conf import settings
from django.utils import timezone

from documents.appliances.results import PageReading
from documents.jobs import queue
from documents.models import Filing, Job, Transcript
from documents.pipeline import routing, steps, tasks
from documents.specs import Route
from documents.storage import files
from extraction import compare
from extraction.assessment import Assessment, may_be_einvoice
from extraction.findings import Dossier, Lesson
from extraction.learning.lessons import issuer_keys
from extraction.models import StoredLesson
from extraction.records import settlement

MOST_LESSONS = 20  # The extractor picks those that are really about the issuer.


def extract(job: Job) -> None:
    """Find the values in a filing's transcripts, judge them, and store them as a record."""
    started_at = timezone.now()
    filing = Filing.objects.select_related("document", "collection").get(jobs=job)
    document, transcripts = filing.document, list(Transcript.objects.current(filing, job.trial))
    pages = [transcript.reading() for transcript in transcripts]
    schemas = {} if filing.is_enclosure and not filing.schema else settings.SCHEMAS
    dossier = Dossier(pages=pages, schemas=schemas, schema_name=filing.schema or None, lessons=_lessons(filing, pages))
    with files.local(document.pk) as original, files.local(document.pk, files.pages_file(document)) as pages_file:
        may_hold_xml = may_be_einvoice(document.media_type, has_attachments=document.has_attachments)
        assessment = Assessment(document.pk, original, pages_file, may_hold_xml, dossier)
        first = assessment.first_opinion()
        route = routing.named(job.trial) if job.trial else _route(filing, transcripts, first.extraction.schema_name)
        is_fallback = job.payload.get("fallback", False)
        task = steps.choose_extractor(route, final_extractor=assessment.final_extractor(first), fallback=is_fallback)
        if job.type != tasks.job_type("extract", task.extractor):
            return _hand_on(job, filing, task)
        conclusion = assessment.conclude(task.extractor, first)

    if second := steps.second_extraction(task, lambda: settlement.is_doubtful(conclusion, filing.collection)):
        return _hand_on(job, filing, second)
    with queue.completing(job):
        filing.refresh_from_db(from_queryset=Filing.objects.select_related("collection"))
        settlement.store(filing, conclusion, transcripts, route=route, is_trial=bool(job.trial), started_at=started_at)
        steps.after_extracting(job, filing, only_accompanies=compare.only_accompanies, settle=settlement.settle)
        steps.start_trial_if_drawn(job, filing, route)
    return None


def _route(filing: Filing, transcripts: list[Transcript], schema: str | None) -> Route:
    quality = min((t.quality for t in transcripts if t.quality is not None), default=None)
    return routing.route_for(routing.Traits(filing.collection.name, len(transcripts), schema, quality))


def _hand_on(job: Job, filing: Filing, task: tasks.ExtractionTask) -> None:
    with queue.completing(job):
        steps.hand_to_extractor(job, filing, task)


def _lessons(filing: Filing, pages: list[PageReading]) -> list[Lesson]:
    """Return the lessons from other documents of this issuer. The filing's own corrections apply anyway."""
    taught = StoredLesson.objects.filter(filing__collection=filing.collection_id).exclude(filing=filing)
    taught = taught.filter(filing__is_restricted=False)
    if not taught.exists():
        return []
    keys = issuer_keys(pages)
    related = taught.filter(keys__overlap=keys).order_by("-updated_at")[: MOST_LESSONS * 5]
    closest = sorted(related, key=lambda lesson: -len(set(keys) & set(lesson.keys)))[:MOST_LESSONS]
    closest.sort(key=lambda lesson: lesson.updated_at, reverse=True)
    return [Lesson.model_validate(lesson, from_attributes=True) for lesson in closest]
