"""Puts a filing on legal hold, and lifts the hold."""

from django.contrib.auth.models import User
from django.db import transaction

from documents import access_log, acts
from documents.models import Filing
from privacy.locking import lock_against_erasure
from privacy.models import LegalHold


@transaction.atomic
def set_hold(filing: Filing, reason: str, *, user: User | None) -> None:
    """Put the filing on hold. With no reason, the hold is lifted."""
    if not lock_against_erasure(filing):
        return
    was_held = LegalHold.objects.filter(filing=filing).delete()[0]
    if reason:
        LegalHold.objects.create(filing=filing, reason=reason, actor=access_log.actor(user))
    if reason or was_held:
        acts.record(filing, acts.Kind.HELD if reason else acts.Kind.RELEASED, user=user, note=reason)
