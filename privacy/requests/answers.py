"""The answer to a request: what was done, from the acts, and what is still stored. It holds no content."""

import datetime
from collections.abc import Iterator
from typing import Literal

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel

from documents.models import Act, Arrival, Collection, Filing
from documents.obstacles import Cause, Obstacle
from documents.pipeline import containers
from privacy import erasure, obstacles
from privacy.models import Request
from privacy.requests import people
from privacy.requests.matches import Hit, Place, Searched, place_of


class DocumentOutcome(BaseModel):
    """What became of one document, refused file or container."""

    sha256: str
    collection: int
    arrived_on: datetime.date
    state: Literal["erased", "restricted", "kept"]
    was_copied: bool = False
    erased_on: datetime.date | None = None
    obstacle: Cause | None = None
    kept_until: datetime.date | None = None
    holds_kept: bool = False  # A container that is listed only because it holds one of the others.


class Period(BaseModel, from_attributes=True):
    months: int | None
    date_fields: list[str]
    from_year_end: bool
    is_minimum: bool


class Grounds(BaseModel, from_attributes=True):
    """Why a collection keeps documents, and for how long."""

    name: str
    purpose: str
    legal_basis: str
    retention: Period | None


class RequestAnswer(BaseModel):
    """The answer to a request. Closing the request stores it, so that nothing done later changes it."""

    controller: str = ""
    outcomes: list[DocumentOutcome] = []
    collections: dict[int, Grounds] = {}
    only_in: list[str] = []  # The collections that were searched, unless that was all of them.
    further: int = 0  # Matches that are not listed yet, because there are too many.
    unread: int = 0  # Documents whose text could not be searched.
    set_aside: int = 0  # Refused files in a watch folder, of which only the names were searched.
    supplier_lists: list[str] = []

    def rows(self) -> list[tuple[DocumentOutcome, str]]:
        return [(outcome, self.collections[outcome.collection].name) for outcome in self.outcomes]


def draft(request: Request, collections: QuerySet[Collection], searched: Searched) -> RequestAnswer:
    """Return the answer as it would be if the request were closed now."""
    outcomes = _outcomes(request, collections, searched.hits)
    concerned = collections.filter(pk__in={each.collection for each in outcomes}).order_by("name")
    is_partial = Collection.objects.exclude(pk__in=collections).exists()
    set_aside = Arrival.objects.filter(collection__in=collections, filing=None, source__isnull=False)
    return RequestAnswer(
        controller=settings.CONFIG.controller or "",
        outcomes=sorted(outcomes, key=lambda each: (each.state, each.arrived_on, each.sha256)),
        collections={collection.pk: _grounds_of(collection) for collection in concerned},
        only_in=sorted(collections.values_list("name", flat=True)) if is_partial else [],
        further=searched.further,
        unread=people.unread(collections).count(),
        set_aside=set_aside.count(),
        supplier_lists=people.supplier_lists(collections, request.terms),
    )


def _outcomes(request: Request, collections: QuerySet[Collection], hits: list[Hit]) -> list[DocumentOutcome]:
    acts = Act.objects.filter(collection__in=collections).order_by("created_at")
    done = {(act.kind, place_of(act)): act for act in acts.filter(facts__request=request.pk)}
    erasures = acts.filter(kind=Act.Kind.ERASED, sha256__in=[hit.match.sha256 for hit in hits])  # By anyone.
    erased_at = {place_of(act): act.created_at for act in erasures}

    of_filings = obstacles.obstacles_to_erasing([hit.filing for hit in hits if hit.filing and not hit.is_container])
    outcomes: dict[Place, DocumentOutcome] = {}
    for hit in hits:
        place = place_of(hit.match)
        was_copied = (Act.Kind.COPIED, place) in done
        if hit.match.is_dismissed and not was_copied:
            continue
        if hit.is_stored:
            was_refused = (Act.Kind.ERASURE_REFUSED, place) in done
            outcome = _kept(
                place, hit.match.arrived_at, hit.filing, _obstacle(hit, of_filings, was_refused=was_refused)
            )
        else:
            outcome = _erased(place, hit.match.arrived_at, erased_at.get(place))
        outcomes[place] = outcome.model_copy(update={"was_copied": was_copied})
    for container in _containers_of([each for each in outcomes.values() if each.state != "erased"]):
        place = container.document_id, container.collection_id
        outcome = _kept(place, container.created_at, container, obstacles.obstacle_to_dropping(container))
        outcomes.setdefault(place, outcome.model_copy(update={"holds_kept": True}))
    for (kind, place), act in done.items():
        if kind == Act.Kind.ERASED:  # Adds the containers that were erased with a match.
            arrived_at = datetime.datetime.fromisoformat(act.facts["arrived_at"])
            outcomes.setdefault(place, _erased(place, arrived_at, act.created_at))
    return list(outcomes.values())


def _obstacle(hit: Hit, of_filings: dict[int, Obstacle | None], *, was_refused: bool) -> Obstacle | None:
    """Return what keeps a match from being erased. After a refused erasure, its containers are checked too."""
    if was_refused:
        blocker = erasure.preview_in_turn([hit.target])[0].blocker
        return blocker.obstacle if blocker else None
    if not hit.filing:
        return None
    return obstacles.obstacle_to_dropping(hit.filing) if hit.is_container else of_filings[hit.filing.pk]


def _containers_of(kept: list[DocumentOutcome]) -> Iterator[Filing]:
    for collection in {outcome.collection for outcome in kept}:
        hashes = containers.around(outcome.sha256 for outcome in kept if outcome.collection == collection)
        yield from Filing.objects.filter(collection=collection, document__in=hashes).select_related("document")


def _kept(
    place: Place, arrived_at: datetime.datetime, filing: Filing | None, obstacle: Obstacle | None
) -> DocumentOutcome:
    is_lasting = obstacle and obstacle.cause != Cause.OPENING
    return DocumentOutcome(
        sha256=place[0],
        collection=place[1],
        arrived_on=timezone.localdate(arrived_at),
        state="restricted" if filing and filing.is_restricted else "kept",
        obstacle=obstacle.cause if obstacle and is_lasting else None,
        kept_until=obstacle.until if obstacle else None,
    )


def _erased(place: Place, arrived_at: datetime.datetime, erased_at: datetime.datetime | None) -> DocumentOutcome:
    return DocumentOutcome(
        sha256=place[0],
        collection=place[1],
        arrived_on=timezone.localdate(arrived_at),
        state="erased",
        erased_on=timezone.localdate(erased_at) if erased_at else None,
    )


def _grounds_of(collection: Collection) -> Grounds:
    retention = getattr(collection, "retention", None)
    return Grounds(
        name=collection.name,
        purpose=collection.purpose,
        legal_basis=collection.legal_basis,
        retention=Period.model_validate(retention) if retention else None,
    )
