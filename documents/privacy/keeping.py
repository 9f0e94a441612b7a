"""Why a filing may not be erased, and until when its collection keeps it."""

import datetime
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import DateField, Func, QuerySet
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext

from documents.models import Document, Filing
from documents.privacy import access_log
from documents.privacy.models import Access, Hold, Retention


class Cause(StrEnum):
    HOLD = "hold"
    MINIMUM = "minimum"
    UNDECIDED = "undecided"
    OPENING = "opening"


@dataclass(frozen=True)
class Obstacle:
    cause: Cause
    until: datetime.date | None = None

    def __str__(self) -> str:
        if self.cause == Cause.HOLD:
            return gettext("it is under a legal hold")
        if self.cause == Cause.OPENING:
            return gettext("a worker is still taking out its other parts, so try again in a moment")
        if self.cause == Cause.MINIMUM:
            return gettext("it is kept until %(date)s, as the law demands") % {"date": self.until}
        return gettext("it was handed to accounting, and its collection has no retention decision yet")


def obstacle_to_erasing(filing: Filing) -> Obstacle | None:
    if Hold.objects.filter(filing=filing.pk).exists():
        return Obstacle(Cause.HOLD)
    if not (retention := Retention.objects.filter(collection=filing.collection_id).first()):
        return Obstacle(Cause.UNDECIDED) if import_string(settings.WAS_HANDED_OVER)(filing) else None
    # The period of a mail, ZIP or batch is that of its parts, and a file that cannot be read is nobody's voucher.
    is_exempt = filing.status == Filing.Status.SPLIT or bool(filing.document.refusal)
    if retention.is_minimum and retention.months and not is_exempt:
        until = with_last_day(Filing.objects.filter(pk=filing.pk), retention).values_list("last_day", flat=True).get()
        return Obstacle(Cause.MINIMUM, until) if until >= timezone.localdate() else None
    return None


def obstacle_to_dropping(container: Filing) -> Obstacle | None:
    """For a container that would go only because of one part. The parts that are still inside would be lost."""
    is_opening = container.jobs.open().filter(type="unpack") and not container.arrivals.filter(is_unpacked=True)
    return Obstacle(Cause.OPENING) if is_opening else obstacle_to_erasing(container)


def with_last_day(rows: QuerySet, retention: Retention) -> QuerySet[Any]:
    """Filings or arrivals, with the `last_day` of their period. It starts on arrival where no date is accepted."""
    start: Any = TruncDate("created_at", tzinfo=timezone.get_default_timezone())
    if retention.date_fields and rows.model is Filing:
        start = Coalesce(import_string(settings.LATEST_DATE)(retention.date_fields), start)
    year_end = "date_trunc('year', %(expressions)s::timestamp) + interval '1 year' - interval '1 day'"
    template = f"({year_end if retention.from_year_end else '%(expressions)s'} + interval '%(months)d months')::date"
    return rows.annotate(last_day=Func(start, template=template, months=retention.months, output_field=DateField()))


@transaction.atomic
def set_hold(filing: Filing, reason: str, *, user: User | None) -> None:
    """With no reason, the hold is lifted."""
    if _lock(filing):
        Hold.objects.filter(filing=filing).delete()
        if reason:
            Hold.objects.create(filing=filing, reason=reason, actor=access_log.actor(user))
        access_log.note(Access.Kind.HELD if reason else Access.Kind.RELEASED, [filing], user)


@transaction.atomic
def set_restricted(filing: Filing, is_restricted: bool, *, user: User | None) -> None:
    if _lock(filing):
        Filing.objects.filter(pk=filing.pk).update(is_restricted=is_restricted)
        access_log.note(Access.Kind.RESTRICTED if is_restricted else Access.Kind.UNRESTRICTED, [filing], user)
        _pass_on_to_containers(filing)


def _pass_on_to_containers(part: Filing) -> None:
    """A container's original shows its parts, so it is restricted while any of them is."""
    for container in Filing.objects.filter(arrivals__parts__filing=part).distinct():
        holds_one = Filing.objects.restricted().filter(arrivals__parent__filing=container).exists()
        if Filing.objects.filter(pk=container.pk, is_restricted=not holds_one).update(is_restricted=holds_one):
            _pass_on_to_containers(container)


def _lock(filing: Filing) -> bool:
    return bool(Document.lock(filing.document_id)) and Filing.objects.filter(pk=filing.pk).exists()
