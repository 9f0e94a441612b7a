"""The `extract` job, pass 2: a filing's transcripts to a record of typed values."""

from django.conf import settings
from django.utils import timezone

from documents.appliances.results import PageReading
from documents.jobs import queue
from documents.models import Filing, Job, Transcript
from documents.pipeline import routing, steps
from documents.specs import Route
from documents.storage import files
from extraction import compare
from extraction.assessment import BUILT_IN, Assessment
from extraction.findings import Dossier, Lesson
from extraction.learning.lessons import issuer_keys
from extraction.models import StoredLesson
from extraction.records import settlement

MOST_LESSONS = 20  # The extractor picks those that are really about the issuer.


def extract(job: Job) -> None:
    started_at = timezone.now()
    filing = Filing.objects.select_related("document", "collection").get(jobs=job)
    document, transcripts = filing.document, list(Transcript.objects.current(filing, job.trial))
    pages = [transcript.reading() for transcript in transcripts]
    schemas = {} if filing.is_enclosure and not filing.schema else settings.SCHEMAS
    dossier = Dossier(pages=pages, schemas=schemas, schema_name=filing.schema or None, lessons=_lessons(filing, pages))
    with files.local(document.pk) as original, files.local(document.pk, files.pages_file(document)) as pages_file:
        may_hold_xml = document.has_attachments or document.media_type == "application/xml"
        case = Assessment(document.pk, original, pages_file, may_hold_xml, dossier)
        reader, first = first_look = case.first_look()
        route = routing.named(job.trial) if job.trial else _route(filing, transcripts, first.schema_name)
        # An e-invoice's XML needs no second try by a model.
        extractors = [route.extractor, route.extractor_fallback] if reader == BUILT_IN and schemas else [reader, None]
        is_fallback = bool(job.payload.get("fallback") and extractors[1])
        extractor = extractors[is_fallback] or reader
        if job.type != steps.job_type("extract", extractor):
            return _hand_on(job, filing, extractor, fallback=is_fallback)
        conclusion = case.conclude(extractor, first_look)

    if extractors[1] and not is_fallback and settlement.is_doubtful(conclusion, filing.collection):
        return _hand_on(job, filing, extractors[1], fallback=True)
    with queue.completing(job):
        filing.refresh_from_db(from_queryset=Filing.objects.select_related("collection"))
        settlement.store(filing, conclusion, transcripts, route=route, is_trial=bool(job.trial), started_at=started_at)
        if not job.trial:
            compare.settle(filing, priority=job.priority)
            if route.trial and routing.in_share(document.pk, route.trial, route.trial_share):
                steps.start_trial(filing, routing.named(route.trial))
    return None


def _route(filing: Filing, transcripts: list[Transcript], schema: str | None) -> Route:
    quality = min((t.quality for t in transcripts if t.quality is not None), default=None)
    return routing.route_for(routing.Traits(filing.collection.name, len(transcripts), schema, quality))


def _hand_on(job: Job, filing: Filing, extractor: str, *, fallback: bool) -> None:
    with queue.completing(job):
        queue.enqueue(
            steps.extract_job(filing, priority=job.priority, trial=job.trial, extractor=extractor, fallback=fallback)
        )


def _lessons(filing: Filing, pages: list[PageReading]) -> list[Lesson]:
    """From other documents only: the filing's own corrections are laid over its record anyway."""
    taught = StoredLesson.objects.filter(filing__collection=filing.collection_id).exclude(filing=filing)
    taught = taught.filter(filing__is_restricted=False)
    if not taught.exists():
        return []
    keys = issuer_keys(pages)
    related = taught.filter(keys__overlap=keys).order_by("-updated_at")[: MOST_LESSONS * 5]
    closest = sorted(related, key=lambda lesson: -len(set(keys) & set(lesson.keys)))[:MOST_LESSONS]
    closest.sort(key=lambda lesson: lesson.updated_at, reverse=True)
    return [Lesson.model_validate(lesson, from_attributes=True) for lesson in closest]
