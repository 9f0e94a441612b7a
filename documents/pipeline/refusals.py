"""Gives each file that was refused on arrival a hash to go by, so that it can be erased as a document is."""

import datetime
import hashlib

from django.db.models import Q, QuerySet

from documents.models import Arrival

# A file that was not read to its end has no hash, and all empty files share one.
_SAYS_NOTHING = ("", hashlib.sha256().hexdigest())


def hash_of(arrival: Arrival) -> str:
    """Return the hash of a refused file's bytes. If it has none of its own, return a hash of the arrival instead."""
    if arrival.sha256 not in _SAYS_NOTHING:
        return arrival.sha256
    moment = arrival.created_at.astimezone(datetime.UTC).isoformat()
    return hashlib.sha256(f"arrival {arrival.pk} at {moment}".encode()).hexdigest()


def with_hashes(hashes: set[str]) -> QuerySet[Arrival]:
    """Return the refused arrivals that `hash_of` names by one of these."""
    refused = Arrival.objects.filter(filing=None)
    unhashed = refused.filter(sha256__in=_SAYS_NOTHING).only("sha256", "created_at")
    return refused.filter(Q(sha256__in=hashes) | Q(pk__in=[each.pk for each in unhashed if hash_of(each) in hashes]))
