"""What an open request has found. It is remembered, since erasing a mail takes the sender that led to its parts."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from documents.models import Act, Arrival, Collection, Filing
from documents.pipeline import refusals
from documents.pipeline.reasons import ERASED
from privacy import erasure
from privacy.models import Match, Request
from privacy.requests import people

MOST_AT_ONCE = 500  # Of a request's matches that still wait for a decision.
Place = tuple[str, int]  # A hash, and a collection's id.


@dataclass(frozen=True)
class Hit:
    """A match with what is left of it: a filing, a refused file, or nothing."""

    match: Match
    filing: Filing | None
    refusal: Arrival | None

    @property
    def is_stored(self) -> bool:
        return bool(self.filing or self.refusal)

    @property
    def is_container(self) -> bool:
        return self.filing is not None and self.filing.status == Filing.Status.SPLIT

    @property
    def target(self) -> erasure.Target:
        """What to erase for this match. A mail goes without its attachments, which the officer ticks separately."""
        return erasure.Target(self.match.sha256, self.match.collection, spares_parts=self.is_container)


@dataclass(frozen=True)
class Searched:
    """The result of searching for a request: all its matches, and by filing the text that names the person."""

    hits: list[Hit]
    mentions: dict[int, str]
    further: int  # Matches that are not listed yet, because there are too many.


def search(request: Request, collections: QuerySet[Collection]) -> Searched:
    """Search for the request's terms, and remember what is new."""
    found = people.search(collections, request.terms)
    with transaction.atomic():
        is_open = Request.objects.select_for_update().filter(pk=request.pk, closed_at=None).exists()
        known = hits_of(request, collections)
        places = {place_of(hit.match) for hit in known}
        new = [match for place, match in _matches_in(found, request).items() if place not in places]
        waiting = {place_of(hit.match) for hit in known if hit.is_stored and not hit.match.is_dismissed}
        waiting -= _acted_on(request)
        room = max(MOST_AT_ONCE - len(waiting), 0) if is_open else 0
        Match.objects.bulk_create(sorted(new, key=lambda match: match.arrived_at, reverse=True)[:room])
    return Searched(hits_of(request, collections), found.mentions, further=len(new[room:]))


def forget_those_no_longer_sought(request: Request, former_terms: str, collections: QuerySet[Collection]) -> None:
    """After the terms have changed, drop the matches that only the former ones find and that nobody has acted on."""
    before, now = (_matches_in(people.search(collections, terms), request) for terms in (former_terms, request.terms))
    stale = before.keys() - now.keys() - _acted_on(request)
    request.matches.filter(pk__in=[match.pk for match in request.matches.all() if place_of(match) in stale]).delete()


def hits_of(request: Request, collections: QuerySet[Collection]) -> list[Hit]:
    """Return the request's matches in these collections, the newest first."""
    matches = (
        request.matches.filter(collection__in=collections).select_related("collection").order_by("-arrived_at", "pk")
    )
    hashes = {match.sha256 for match in matches}
    stored = Filing.objects.filter(document__in=hashes).select_related("collection", "document")
    filings = {(filing.document_id, filing.collection_id): filing for filing in stored}
    refused = {_place_of_refusal(each): each for each in refusals.with_hashes(hashes).exclude(refusal=ERASED)}
    return [Hit(match, filings.get(place_of(match)), refused.get(place_of(match))) for match in matches]


def place_of(row: Match | Act) -> Place:
    return row.sha256, row.collection_id


def _acted_on(request: Request) -> set[Place]:
    return set(Act.objects.filter(facts__request=request.pk).values_list("sha256", "collection"))


def _place_of_refusal(arrival: Arrival) -> Place:
    return refusals.hash_of(arrival), arrival.collection_id


def _matches_in(found: people.Found, request: Request) -> dict[Place, Match]:
    times = {_place_of_refusal(each): each.created_at for each in found.refusals if each.refusal != ERASED}
    filings = Filing.objects.filter(pk__in=found.filings).values_list("document", "collection", "created_at")
    times |= {(sha256, collection): moment for sha256, collection, moment in filings}
    return {
        (sha256, collection): Match(request=request, sha256=sha256, collection_id=collection, arrived_at=moment)
        for (sha256, collection), moment in times.items()
    }
