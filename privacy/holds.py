"""Why a filing may not be erased, and until when its collection keeps it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import DateField, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from documents import access_log, acts
from documents.appliances import media
from documents.extension_points import was_handed_over
from documents.models import Document, Filing
from documents.obstacles import Cause, Obstacle
from documents.pipeline import containers
from extraction.models import CurrentValue
from privacy import restrictions
from privacy.models import LegalHold, Restriction, Retention
from runtime import locks

ERASURE_LOCK = "erasure"


def obstacle_to(filing: Filing, goes_for_a_part: bool) -> Obstacle | None:
    return obstacle_to_dropping(filing) if goes_for_a_part else obstacle_to_erasing(filing)


def obstacle_to_erasing(filing: Filing) -> Obstacle | None:
    if LegalHold.objects.filter(filing=filing.pk).exists():
        return Obstacle(Cause.HOLD)
    if not (retention := Retention.objects.filter(collection=filing.collection_id).first()):
        return Obstacle(Cause.UNDECIDED) if was_handed_over(filing) else None
    # The period of a mail, ZIP or batch is that of its parts, and a file that cannot be read is nobody's voucher.
    is_exempt = filing.status == Filing.Status.SPLIT or bool(filing.document.refusal)
    if retention.is_minimum and retention.months and not is_exempt:
        until = with_last_day(Filing.objects.filter(pk=filing.pk), retention).values_list("last_day", flat=True).get()
        return Obstacle(Cause.MINIMUM, until) if until >= timezone.localdate() else None
    return None


def obstacle_to_dropping(container: Filing) -> Obstacle | None:
    """For a container that would go only because of one part. The parts that are still inside would be lost."""
    is_opening = container.jobs.open().filter(type="unpack") and not container.arrivals.filter(is_unpacked=True)
    if is_opening:
        return Obstacle(Cause.OPENING)
    is_mail = container.document.media_type == media.MAIL  # Unlike a ZIP, it has a text and a sender of its own.
    if is_mail and container.document_id in around_held(container.collection_id):
        return Obstacle(Cause.COVERS_HELD)
    return obstacle_to_erasing(container)


def around_held(collection: int) -> set[str]:
    """Return the hashes of the containers that hold a document which is on hold in this collection."""
    held = LegalHold.objects.filter(filing__collection=collection)
    return containers.around(held.values_list("filing__document", flat=True))


def with_last_day(rows: QuerySet, retention: Retention) -> QuerySet[Any]:
    """Filings or arrivals, with the `last_day` of their period. It starts on arrival where no date is accepted."""
    start: Any = TruncDate("created_at", tzinfo=timezone.get_default_timezone())
    if retention.date_fields and rows.model is Filing:
        start = Coalesce(_latest_date(retention.date_fields), start)
    year_end = "date_trunc('year', %(expressions)s::timestamp) + interval '1 year' - interval '1 day'"
    template = f"({year_end if retention.from_year_end else '%(expressions)s'} + interval '%(months)d months')::date"
    return rows.annotate(last_day=Func(start, template=template, months=retention.months, output_field=DateField()))


@transaction.atomic
def set_hold(filing: Filing, reason: str, *, user: User | None) -> None:
    """Put the filing on hold. With no reason, the hold is lifted."""
    if not _lock_against_erasure(filing):
        return
    was_held = LegalHold.objects.filter(filing=filing).delete()[0]
    if reason:
        LegalHold.objects.create(filing=filing, reason=reason, actor=access_log.actor(user))
    if reason or was_held:
        acts.record(filing, acts.Kind.HELD if reason else acts.Kind.RELEASED, user=user, note=reason)


@transaction.atomic
def set_restricted(filing: Filing, is_restricted: bool, *, user: User | None, **facts: Any) -> None:
    """Give or lift the filing's own restriction. One that it has through a part stays as it is."""
    orders = Restriction.objects.filter(filing=filing)
    if not _lock_against_erasure(filing) or orders.exists() == is_restricted:
        return
    if is_restricted:
        Restriction.objects.create(filing=filing)
    else:
        orders.delete()
    acts.record(filing, acts.Kind.RESTRICTED if is_restricted else acts.Kind.UNRESTRICTED, user=user, **facts)
    restrictions.update_flags(filing)


def _lock_against_erasure(filing: Filing) -> bool:
    """Keep every erasure waiting until the transaction ends, and say whether the filing is still there."""
    locks.hold_until_commit(ERASURE_LOCK)
    for container in sorted(containers.around([filing.document_id])):  # Before the part, as unpacking does.
        Document.lock(container)
    return bool(Document.lock(filing.document_id)) and Filing.objects.filter(pk=filing.pk).exists()


def _latest_date(fields: list[str]) -> Subquery:
    """Only accepted values count: a misread year must not erase a document."""
    dates = CurrentValue.objects.filter(record__filing=OuterRef("pk"), field__in=fields, accepted=True)
    return Subquery(dates.exclude(date=None).order_by("-date").values("date")[:1])
