"""Stores records, and decides from the current one whether a filing is accepted. Callers hold the document's lock."""

from collections.abc import Collection as Names
from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.functions import Now

from documents.jobs import queue
from documents.models import Collection, Filing, Job, Transcript
from documents.models.jobs import HUMAN_REVIEW, JobQuerySet
from documents.pipeline import routing
from documents.specs import Route
from documents.status import Status, set_status
from extraction import extension_points, schemas
from extraction.assessment import TYPE_DOUBTS, Conclusion
from extraction.checks import failed_checks, fits
from extraction.covering import contradictions
from extraction.extension_points import Judgement
from extraction.findings import JudgedValue
from extraction.learning import upkeep
from extraction.models import CurrentValue, Record, Ruling, Value
from extraction.reasons import LETTER_NEEDS_ACTION
from prompts.catalog import FieldSpec, Schema
from runtime.compiled_queries import compiled, execute, insert
from runtime.reasons import Reason, as_reason

_LINK_TRANSCRIPTS = "INSERT INTO record_transcripts (record_id, transcript_id) SELECT %s, unnest(%s::bigint[])"


def store(
    filing: Filing,
    conclusion: Conclusion,
    transcripts: list[Transcript],
    *,
    route: Route,
    is_trial: bool,
    started_at: datetime,
) -> Record:
    extraction, schema = conclusion.extraction, schemas.named(conclusion.extraction.schema_name)
    problems = conclusion.problems
    if not filing.schema and ruling_on(filing, Ruling.Kind.NO_SCHEMA):
        schema, problems = None, [problem for problem in problems if problem not in (*TYPE_DOUBTS, LETTER_NEEDS_ACTION)]
    if is_current := not is_trial and not any(is_frozen(filing) for is_frozen in extension_points.frozen_records):
        execute("UPDATE records SET is_current = false WHERE filing_id = %s AND is_current", filing.pk)
    if not is_trial:
        filing.awaits_record = False
        execute("UPDATE filings SET awaits_record = false WHERE id = %s", filing.pk)
    blocking = [v for v in conclusion.values if schema and blocks(schema.fields[v.field], filing.collection)]
    record = Record(
        filing=filing,
        is_current=is_current,
        is_trial=is_trial,
        route=route.name,
        first_page=1,
        last_page=len(transcripts),
        schema=schema.name if schema else "",
        prompt_version=schema.version if schema else "",
        ocr_model=" + ".join(dict.fromkeys(transcript.model for transcript in transcripts)),
        extraction_model=extraction.model,
        confidence=min([extraction.schema_confidence, *(value.confidence for value in blocking)]),
        problems=problems,
        started_at=started_at,
    )
    insert(record)
    execute(_LINK_TRANSCRIPTS, record.pk, [transcript.pk for transcript in transcripts])
    if schema:
        Value.insert(record, schema, conclusion.values)
    return record


def settle(filing: Filing, *, user: User | None = None) -> None:
    """Accepts the filing, or opens its review, by its current record with the corrections laid over it."""
    rulings = _rulings(filing)
    if rejection := next((ruling for ruling in rulings if ruling.kind == Ruling.Kind.REJECTED), None):
        set_status(filing, Status.REFUSED, rejection.subject, user=user)
        _close(_reviews(filing))
        upkeep.after_rejecting(filing)
        return

    [record] = _current_record(filing)
    record.filing = filing
    schema, current = schemas.named(record.schema), _current_values(record)
    vouched_for = {value.field for value in current if value.corrected}
    values = [value.judged() for value in current]
    judgements = [rules.locked(filing, record, current) for rules in extension_points.acceptance_rules]
    overall = [reason for judgement in judgements for reason in judgement.binding_reasons()]
    overall += _not_waived(filing, record, judgements, rulings)
    reasons = reasons_for_review(schema, values, overall, filing.collection, vouched_for)
    status = Status.REVIEW if reasons else Status.ACCEPTED
    reasons += [reason for judgement in judgements for reason in judgement.advisory_reasons(user)]
    set_status(filing, status, *reasons, user=user)
    for judgement in judgements:
        judgement.enter()
    has_waiver = any(ruling.kind == Ruling.Kind.WAIVED and ruling.schema == record.schema for ruling in rulings)
    upkeep.after_settling(filing, record, by_a_person=bool(vouched_for) or has_waiver)

    reviews = _reviews(filing)
    if reasons:
        # An audit that was waiting is now a real review.
        if reviews:
            _open_ones(reviews).update(payload={}, priority=queue.NORMAL)
        open_review(filing)
    elif user:
        _close(reviews)
    else:
        _close([review for review in reviews if "audit" not in review.payload])
        drawn = schema and not vouched_for and routing.in_share(filing.document_id, "audit", settings.AUDIT_SHARE)
        if drawn and not any("audit" in review.payload for review in reviews):
            open_review(filing, audit=True)


def ruling_on(filing: Filing, kind: Ruling.Kind) -> Ruling | None:
    return next((ruling for ruling in _rulings(filing) if ruling.kind == kind), None)


@compiled
def _rulings(filing: Filing) -> QuerySet[Ruling]:
    return Ruling.objects.filter(filing=filing, in_force=True).order_by("-pk")


@compiled
def _reviews(filing: Filing) -> QuerySet[Job]:
    return Job.objects.for_people().filter(filing=filing)


@compiled
def _current_record(filing: Filing) -> QuerySet[Record]:
    return Record.objects.filter(filing=filing, is_current=True)


@compiled
def _current_values(record: Record) -> QuerySet[CurrentValue]:
    return CurrentValue.objects.filter(record=record)


def waivable_reasons(filing: Filing, record: Record) -> list[Reason]:
    """Return the reasons that keep the filing as a whole in review until a clerk waives them."""
    judgements = [rules(filing, record) for rules in extension_points.acceptance_rules]
    return _not_waived(filing, record, judgements, _rulings(filing))


def waive(filing: Filing, reasons: Names[str], *, user: User) -> list[Reason]:
    """Let the filing pass despite those of these reasons that are open, and return them."""
    record, keys = filing.records.get(is_current=True), {as_reason(reason).key for reason in reasons}
    waived = [reason for reason in dict.fromkeys(waivable_reasons(filing, record)) if reason.key in keys]
    for reason in waived:
        filing.rulings.create(kind=Ruling.Kind.WAIVED, subject=reason, schema=record.schema, user=user)
    return waived


def is_under_audit(filing: Filing) -> bool:
    return filing.jobs.for_people().open().filter(payload__has_key="audit").exists()


def _not_waived(filing: Filing, record: Record, judgements: list[Judgement], rulings: list[Ruling]) -> list[Reason]:
    """Return the waivable reasons that are still open. A waiver matches by code and parameters, never by wording."""
    waived = {as_reason(r.subject).key for r in rulings if r.kind == Ruling.Kind.WAIVED and r.schema == record.schema}
    reopened = [ruling.subject for ruling in reversed(rulings) if ruling.kind == Ruling.Kind.REOPENED]
    found_by_rules = [reason for judgement in judgements for reason in judgement.waivable_reasons()]
    found = map(as_reason, [*record.problems, *found_by_rules, *contradictions.reasons_of(filing, record)])
    return [*map(as_reason, reopened), *(reason for reason in found if reason.key not in waived)]


def is_doubtful(conclusion: Conclusion, collection: Collection) -> bool:
    schema = schemas.named(conclusion.extraction.schema_name)
    return bool(reasons_for_review(schema, conclusion.values, conclusion.problems, collection))


def reasons_for_review(
    schema: Schema | None,
    values: Sequence[JudgedValue],
    problems: list[str],
    collection: Collection,
    vouched_for: Names[str] = (),
) -> list[str]:
    """Return `problems`, then the failed checks, then the doubts about blocking fields.

    A check that fails only on fields which a person vouched for is the paper's own fault, and is left out.
    """
    if not schema:
        return problems
    values = [value for value in values if fits(schema, value)]  # The schema may have changed since they were stored.
    failed = [check.message for check in failed_checks(schema, values) if not set(check.fields) <= set(vouched_for)]
    order = list(schema.fields)
    doubted = [
        as_reason(value.doubt).about(value.field)
        for value in sorted(values, key=lambda value: order.index(value.field))
        if not value.accepted and value.doubt not in failed and blocks(schema.fields[value.field], collection)
    ]
    return list(dict.fromkeys([*problems, *failed, *doubted]))


def blocks(spec: FieldSpec, collection: Collection) -> bool:
    return spec.blocking or (bool(spec.columns) and collection.rows_block)


def _close(reviews: list[Job]) -> None:
    if reviews:
        _open_ones(reviews).update(status=Job.Status.DONE, finished_at=Now(), lease=None)


def _open_ones(reviews: list[Job]) -> JobQuerySet:
    return Job.objects.filter(pk__in=[review.pk for review in reviews]).open()


def open_review(filing: Filing, *, audit: bool = False) -> None:
    queue.enqueue(
        Job(
            type=HUMAN_REVIEW,
            document_id=filing.document_id,
            filing=filing,
            key=f"review {filing.pk}",
            priority=queue.BACKGROUND if audit else queue.NORMAL,
            payload={"audit": True} if audit else {},
        )
    )
