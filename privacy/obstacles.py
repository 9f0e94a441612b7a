"""Why a filing may not be erased: a legal hold, a statutory period, or a container that is still needed."""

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
