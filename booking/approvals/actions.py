"""What an approver does: agree to a voucher, or decline it."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from booking.approvals import progress
from booking.rules.actions import Refused, deciding, require
from documents import acts
from documents.models import Filing


def answer(filing: Filing, *, agrees: bool, seen: str, user: User, note: str = "") -> None:
    """Record a yes or a no. `seen` is the digest of the values and coding that were shown."""
    with deciding(filing):
        found = progress.to_be_decided_by(user, pk=filing.pk)
        require(bool(found) and found[0].subject.digest == seen)
        if not agrees and not note.strip():
            raise Refused(_("Say in a few words why you decline it."))
        places = sorted(found[0].approvers.places[user])
        kind = acts.Kind.APPROVED if agrees else acts.Kind.DECLINED
        act = acts.record(filing, kind, user=user, note=note.strip(), in_place_of=places)
        given = {"digest": seen, "agrees": agrees, "in_place_of": places, "act": act}
        filing.approvals.update_or_create(person=user.pk, defaults=given)
