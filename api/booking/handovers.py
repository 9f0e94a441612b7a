"""Hand-overs, and changes to what has been handed over. See docs/clerks/booking.md."""

from datetime import datetime
from typing import Annotated, Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja import Path, Query
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api import correcting, shapes
from api.access import READ, Hash, In, Needs, filing_of, router
from api.lists import Paging
from api.shapes import answers, as_file
from booking.handovers import making, plans
from booking.handovers.package import Package, Unpackable
from booking.handovers.statement import HandoverStatement, heading_of
from booking.models import Handover
from booking.rules import actions
from booking.snapshots import plain
from documents.appliances.results import Text
from documents.models import Collection
from documents.models.filings import INBOX
from documents.roles import Action
from extraction.records import results

TAGS = ["Hand-overs"]
CORRECT = Needs(Action.CORRECT)
Id = Annotated[int, Path(ge=1, lt=2**53)]
Slug = Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,50}$")]


class Order(BaseModel, extra="forbid"):
    collection: Slug = INBOX
    destination: Slug = plans.DEFAULT_DESTINATION


class Amendment(correcting.Corrections):
    reason: Text = Field(min_length=1, max_length=2000, description="Accounting gets it beside the old and new values")


class Heading(BaseModel):
    id: int
    collection: str
    destination: str
    number: int = Field(description="From 1 for each collection and destination, without gaps")
    created_at: datetime
    size: int = Field(description="How many vouchers and amendments it was made with")


class Headings(BaseModel):
    items: list[Heading]
    next: shapes.Next


class Item(BaseModel):
    voucher_id: str
    sha256: str
    schema_name: str | None = Field(alias="schema")
    row: dict[str, Any] | None = Field(description="As in the SQL views, with its lists. Null: it is withdrawn.")
    amendment: dict[str, Any] | None = Field(description="Null in a voucher that is new to the destination")


class Journal(BaseModel):
    items: list[dict[str, Any]] = Field(description="As in the SQL view `journal`")
    unbooked: list[str] = Field(description="The ids of its vouchers that it has no bookings for")


class Whole(Heading):
    erased_since: int = Field(description="Items missing from its rows and totals: erased, or lost in a restore")
    withheld: int = Field(description="Restricted items, which are missing from its rows but count in its totals")
    without_schema: int = Field(description="How many of `left_out` are accepted documents of no known type")
    totals: list[dict[str, Any]] = Field(description="Signed, for each currency")
    items: list[Item]
    left_out: list[dict[str, str]] = Field(description="What was in review, failed, refused or without a schema")


@router.post("/handovers", auth=CORRECT, tags=TAGS, response=answers({201: Whole, 204: None}, 404, 409))
def hand_over(request: HttpRequest, order: Order = Order()) -> HttpResponse:  # noqa: B008
    """Freezes what the destination has not had yet. 204: there is nothing. Should the answer get lost, list them."""
    if not (collection := Collection.objects.open_to(request.user).filter(name=order.collection).first()):
        raise HttpError(404, "There is no such collection.")
    try:
        made = making.hand_over(collection, order.destination, user=cast(User, request.user))
    except actions.Refused as refusal:
        raise HttpError(409, str(refusal)) from None
    return JsonResponse(HandoverStatement(made).as_json(), status=201) if made else HttpResponse(status=204)


@router.get("/handovers", auth=READ, tags=TAGS, response=answers({200: Headings}))
def list_handovers(request: HttpRequest, paging: Query[Paging]) -> JsonResponse:
    """The newest first."""
    made = Handover.objects.visible_to(request.user).select_related("collection").order_by("-pk")
    found = list((made.filter(pk__lt=int(paging.cursor)) if paging.cursor else made)[: paging.limit + 1])
    return paging.page(found, [heading_of(each) for each in found[: paging.limit]])


@router.get("/handovers/{id}", auth=READ, tags=TAGS, response=answers({200: Whole}, 404))
def handover(request: HttpRequest, id: Id) -> JsonResponse:
    """Its rows, amendments and totals, the same every time."""
    return JsonResponse(HandoverStatement(_handover(request, id)).as_json())


@router.get("/handovers/{id}/journal", auth=READ, tags=TAGS, response=answers({200: Journal}, 404))
def journal(request: HttpRequest, id: Id) -> JsonResponse:
    """Its bookings. There are none unless the collection had a chart of accounts."""
    statement = HandoverStatement(_handover(request, id))
    return JsonResponse(
        {"items": plain(statement.journal), "unbooked": [line.voucher_id for line in statement.unbooked]}
    )


@router.get(
    "/handovers/{id}/package",
    auth=READ,
    tags=TAGS,
    response=answers({200: None}, 404, 409),
    openapi_extra=as_file("application/zip"),
)
def package(request: HttpRequest, id: Id, wanted: Query[Package]) -> HttpResponseBase:
    """A ZIP of its rows and originals."""
    try:
        return wanted.response(_handover(request, id))
    except Unpackable as error:
        raise HttpError(409, str(error)) from None


@router.post(
    "/documents/{sha256}/amendments", auth=CORRECT, tags=TAGS, response=answers({200: shapes.Document}, 404, 409)
)
def amend(request: HttpRequest, sha256: Hash, amendment: Amendment, collection: In) -> JsonResponse:
    """Corrects a document that has been handed over, with the reason that this needs."""
    filing, user = filing_of(request, sha256, collection), cast(User, request.user)
    try:
        with transaction.atomic():
            correcting.apply(amendment, filing, user)
            actions.amend(filing, amendment.reason, user=user)
    except actions.Refused:
        raise HttpError(409, "An amendment needs a reason, and values that differ from those handed over.") from None
    return JsonResponse(results.of_filing(filing))


def _handover(request: HttpRequest, pk: int) -> Handover:
    if not (found := Handover.objects.visible_to(request.user).filter(pk=pk).first()):
        raise HttpError(404, "There is no such hand-over.")
    return found
