"""The `extract` job, pass 2: a filing's transcripts to a record of typed values."""

from django.db.models import QuerySet
from django.utils import timezone

from documents.jobs import queue
from documents.models import Filing, Job, Transcript
from documents.pipeline import routing, steps, tasks
from documents.specs import Route
from documents.storage import files
from extraction import compare, memo, schemas, witnesses
from extraction.assessment import Assessment, Conclusion, may_be_einvoice
from extraction.findings import Dossier
from extraction.learning import rereading, store, upkeep
from extraction.learning.issuer_keys import Stationery
from extraction.records import settlement
from extraction.tuning import observing
from extraction.tuning.models import Tuning
from runtime.compiled_queries import compiled, compiled_first


@schemas.pinned()
@memo.one_document()
def extract(job: Job) -> None:
    """Find the values in a filing's transcripts, judge them, and store them as a record."""
    started_at = timezone.now()
    filing = _filing_of(job)
    is_rereading = rereading.FLAG in job.payload
    if is_rereading and not rereading.is_left_alone(filing):
        return _drop(job)
    document, transcripts = filing.document, _current_transcripts(filing, job.trial)
    stationery = Stationery([transcript.reading() for transcript in transcripts])
    dossier = _dossier(filing, stationery)
    with files.local(document.pk) as original, files.local(document.pk, files.pages_file(document)) as pages_file:
        may_hold_xml = may_be_einvoice(document.media_type, has_attachments=document.has_attachments)
        assessment = Assessment(document.pk, original, pages_file, may_hold_xml, dossier, Tuning.of(filing.collection))
        first = assessment.first_opinion()
        route = routing.named(job.trial) if job.trial else _route(filing, transcripts, first.extraction.schema_name)
        is_fallback = job.payload.get("fallback", False)
        final_extractor = first.extractor if is_rereading else assessment.final_extractor(first)
        task = steps.choose_extractor(route, final_extractor=final_extractor, fallback=is_fallback)
        if job.type != tasks.job_type("extract", task.extractor):
            return _hand_on(job, filing, task)
        conclusion = witnesses.heard(filing, assessment.conclude(task.extractor, first))

    is_doubtful = settlement.is_doubtful(conclusion, filing.collection)
    if second := steps.second_extraction(task, lambda: is_doubtful):
        return _hand_on(job, filing, second)
    with queue.completing(job):
        filing = _filing_of(job)  # As it is under the lock.
        if is_rereading and not (rereading.is_left_alone(filing, lock=True) and _is_news(filing, conclusion)):
            return None
        is_trial = bool(job.trial)
        record = settlement.store(
            filing, conclusion, transcripts, route=route, is_trial=is_trial, started_at=started_at
        )
        observing.note(filing, record, conclusion.values)
        upkeep.after_reading(filing, record, conclusion.values, stationery, dossier.lessons, is_doubtful=is_doubtful)
        steps.after_extracting(job, filing, only_accompanies=compare.only_accompanies, settle=settlement.settle)
        if not is_rereading:
            steps.start_trial_if_drawn(job, filing, route)
    return None


def _filing_of(job: Job) -> Filing:
    if not (filing := _find_filing(job)):
        raise queue.LeaseLost
    return filing


@compiled_first
def _find_filing(job: Job) -> QuerySet[Filing]:
    return Filing.objects.select_related("document", "collection").filter(jobs=job)


@compiled
def _current_transcripts(filing: Filing, trial: str) -> QuerySet[Transcript]:
    return Transcript.objects.current(filing, trial)


def _dossier(filing: Filing, stationery: Stationery) -> Dossier:
    """Return the pages with the types that they may have, and with what is known about their issuer."""
    offered = {} if filing.is_enclosure and not filing.schema else schemas.for_extractors(filing.schema)
    return Dossier(
        pages=list(stationery.pages),
        schemas=offered,
        schema_name=filing.schema or None,
        lessons=store.lessons_for(filing, stationery.keys()),
        wordings=store.wordings_for(filing),
        parties=store.parties_for(filing, stationery),
        examples=store.examples_for(filing, stationery, offered),
    )


def _is_news(filing: Filing, conclusion: Conclusion) -> bool:
    """Say whether a new reading has other values or other doubts than the filing's record."""
    record = filing.records.get(is_current=True)
    before = {(one.field, one.row, one.column, one.value, one.accepted) for one in record.values.all()}
    now = {(*one.place, one.value, one.accepted) for one in conclusion.values}
    return before != now or list(record.problems) != conclusion.problems


def _drop(job: Job) -> None:
    with queue.completing(job):
        pass


def _route(filing: Filing, transcripts: list[Transcript], schema: str | None) -> Route:
    quality = min((t.quality for t in transcripts if t.quality is not None), default=None)
    return routing.route_for(routing.Traits(filing.collection.name, len(transcripts), schema, quality))


def _hand_on(job: Job, filing: Filing, task: tasks.ExtractionTask) -> None:
    with queue.completing(job):
        steps.hand_to_extractor(job, filing, task)
