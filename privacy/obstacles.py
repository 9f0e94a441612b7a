"""Why a filing may not be erased: a legal hold, a statutory period, or a container that is still needed."""

from collections.abc import Sequence

from django.utils import timezone

from documents.appliances import media
from documents.extension_points import was_handed_over
from documents.models import Filing
from documents.obstacles import Cause, Obstacle
from documents.pipeline import containers
from privacy.models import LegalHold, Retention
from privacy.periods import with_last_day


def obstacle_to(filing: Filing, goes_for_a_part: bool) -> Obstacle | None:
    """Return what keeps a filing from being erased, for its own sake or as the container of an erased part."""
    return obstacle_to_dropping(filing) if goes_for_a_part else obstacle_to_erasing(filing)


def obstacle_to_erasing(filing: Filing) -> Obstacle | None:
    """Return what keeps a filing: a legal hold, a statutory period, or a hand-over with no period decided."""
    return obstacles_to_erasing([filing])[filing.pk]


def obstacles_to_erasing(filings: Sequence[Filing]) -> dict[int, Obstacle | None]:
    """Do the same for many filings, by their ids."""
    held = set(LegalHold.objects.filter(filing__in=[filing.pk for filing in filings]).values_list("pk", flat=True))
    found: dict[int, Obstacle | None] = dict.fromkeys(held, Obstacle(Cause.HOLD))
    free = [filing for filing in filings if filing.pk not in held]
    for collection in {filing.collection_id for filing in free}:
        found |= _by_retention(collection, [filing for filing in free if filing.collection_id == collection])
    return {filing.pk: found.get(filing.pk) for filing in filings}


def _by_retention(collection: int, filings: list[Filing]) -> dict[int, Obstacle]:
    if not (retention := Retention.objects.filter(collection=collection).first()):
        return {filing.pk: Obstacle(Cause.UNDECIDED) for filing in filings if was_handed_over(filing)}
    if not (retention.is_minimum and retention.months):
        return {}
    # The period of a mail, ZIP or batch is that of its parts, and a file that cannot be read is nobody's voucher.
    bound = [filing.pk for filing in filings if filing.status != Filing.Status.SPLIT and not filing.document.refusal]
    last_days = with_last_day(Filing.objects.filter(pk__in=bound), retention).values_list("pk", "last_day")
    return {pk: Obstacle(Cause.MINIMUM, until) for pk, until in last_days if until >= timezone.localdate()}


def obstacle_to_dropping(container: Filing) -> Obstacle | None:
    """Return what keeps a container that would go only because one of its parts is erased.

    While it is still being opened, the parts that are not out yet would be lost with it.
    """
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
