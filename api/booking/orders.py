"""Order matching: its settings, loading orders and goods receipts, and releasing a difference."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import File, UploadedFile
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api import shapes
from api.access import READ, Hash, In, filing_of, router
from api.booking.rulings import Note, Seen, answering_refusals, voucher_of
from api.booking.settings import OPERATE, CollectionName, LoadedList, collection_or_404
from api.deciding import CORRECT, DECIDED
from api.documents import ONE
from api.shapes import answers
from booking import snapshots
from booking.master_data.table_files import ListError
from booking.models import MatchingSettings
from booking.orders import actions, matching, statement
from extraction.records import results
from review.access import user_of

TAGS = ["Order matching"]
SETTINGS = "/collections/{name}/booking/matching"
LOADED = answers({200: LoadedList}, 404)
Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=2)]


class Tolerances(BaseModel, extra="forbid"):
    price_tolerance: Percent = Field(Decimal(1), description="By how many percent a price may differ")
    quantity_tolerance: Percent = Field(Decimal(0), description="By how many percent a quantity may be higher")
    demands_order: bool = Field(False, description="Whether a voucher that names no order is held")
    demands_receipt: bool = Field(False, description="Whether an invoice is held until its order has a goods receipt")


class MatchingState(BaseModel):
    is_on: bool
    price_tolerance: str
    quantity_tolerance: str
    demands_order: bool
    demands_receipt: bool


class OrderMatch(BaseModel):
    state: Literal["matched", "differs", "released", "no_order"]
    seen: str = Field(description="Send it with a release")
    orders: list[dict[str, str]]
    differences: list[shapes.Reason]
    net_total: str | None
    open_value: str | None = Field(description="What could still be billed before this invoice")
    lines: list[dict[str, Any]] = Field(description="Each has `billed`, `ordered` and its own `differences`")
    releases: list[dict[str, str]]


class Release(BaseModel, extra="forbid"):
    seen: Seen
    reason: Note


@router.post("/collections/{name}/booking/orders", auth=OPERATE, tags=TAGS, response=LOADED)
def load_orders(request: HttpRequest, name: CollectionName, file: File[UploadedFile]) -> JsonResponse:
    """Loads order lines from CSV or XLSX, and switches matching on. They replace those of the orders that it names."""
    with _answering_list_errors():
        return JsonResponse(actions.load_orders(collection_or_404(request, name), file)._asdict())


@router.post("/collections/{name}/booking/goods_receipts", auth=OPERATE, tags=TAGS, response=LOADED)
def load_goods_receipts(request: HttpRequest, name: CollectionName, file: File[UploadedFile]) -> JsonResponse:
    """Loads goods receipts from CSV or XLSX. They replace those of the orders and delivery notes that it names."""
    with _answering_list_errors():
        return JsonResponse(actions.load_receipts(collection_or_404(request, name), file)._asdict())


@router.get(SETTINGS, auth=READ, tags=TAGS, response=answers({200: MatchingState}, 404))
def matching_settings(request: HttpRequest, name: CollectionName) -> JsonResponse:
    return _settings(matching.settings_if_on(collection_or_404(request, name).pk))


@router.patch(SETTINGS, auth=OPERATE, tags=TAGS, response=answers({200: MatchingState}, 404))
def set_up_matching(request: HttpRequest, name: CollectionName, changes: Tolerances) -> JsonResponse:
    """Switches matching on, and changes the settings that the body names."""
    return _settings(actions.set_up(collection_or_404(request, name), **changes.model_dump(exclude_unset=True)))


@router.delete(SETTINGS, auth=OPERATE, tags=TAGS, response=answers({204: None}, 404))
def switch_matching_off(request: HttpRequest, name: CollectionName) -> HttpResponse:
    """Switches matching off, and deletes the loaded orders and goods receipts."""
    actions.switch_off(collection_or_404(request, name))
    return HttpResponse(status=204)


@router.get(f"{ONE}/order", auth=READ, tags=TAGS, response=answers({200: OrderMatch}, 404, 409))
def order_match(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    """The voucher's lines beside those of its order."""
    if not (match := matching.match_of(voucher_of(filing_of(request, sha256, collection)))):
        raise HttpError(409, "Only a voucher is matched, in a collection where matching is on.")
    stated = statement.of_match(match)
    for part in (stated, *stated["lines"]):
        part["differences"] = results.stated_reasons(part["differences"])["reasons"]
    return JsonResponse(snapshots.plain(stated))


@router.post(f"{ONE}/order/release", auth=CORRECT, tags=TAGS, response=DECIDED)
def release(request: HttpRequest, sha256: Hash, collection: In, body: Release) -> JsonResponse:
    """Lets the voucher pass with the differences that it has now."""
    filing = filing_of(request, sha256, collection)
    with answering_refusals():
        actions.release(filing, body.reason, seen=body.seen, user=user_of(request))
    return JsonResponse(results.of_filing(filing))


@router.delete(f"{ONE}/order/release", auth=CORRECT, tags=TAGS, response=DECIDED)
def take_back_release(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    filing = filing_of(request, sha256, collection)
    with answering_refusals():
        actions.take_back_release(filing, user=user_of(request))
    return JsonResponse(results.of_filing(filing))


@contextmanager
def _answering_list_errors() -> Iterator[None]:
    try:
        yield
    except ListError as error:
        raise HttpError(422, f"file: {error}") from None


def _settings(stored: MatchingSettings | None) -> JsonResponse:
    settings = {name: getattr(stored or MatchingSettings(), name) for name in Tolerances.model_fields}
    return JsonResponse({"is_on": bool(stored), **snapshots.plain(settings)})
