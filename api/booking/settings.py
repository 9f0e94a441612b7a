"""A collection's booking settings and its lists of master data."""

import datetime
from typing import Annotated, Literal

from django.http import HttpRequest, JsonResponse
from ninja import File, Path, UploadedFile
from ninja.errors import HttpError
from pydantic import BaseModel, Field, field_validator

from api.access import READ, Needs, router
from api.shapes import answers
from booking import keys
from booking.master_data import lists, policies
from booking.master_data.table_files import ListError
from booking.models import Policy
from documents.appliances.results import Text
from documents.models import Collection
from documents.roles import Action
from extraction import schemas

TAGS = ["Booking settings"]
OPERATE = Needs(Action.OPERATE)
CollectionName = Annotated[str, Path(pattern="^[A-Za-z0-9_-]{1,100}$")]


class BookingSettings(BaseModel, extra="forbid", from_attributes=True):
    chart: Literal["SKR03", "SKR04", ""] = Field("", description="It switches coding on. Empty: off.")
    consultant_number: int | None = Field(None, ge=1001, le=9_999_999, description="DATEV's Beraternummer")
    client_number: int | None = Field(None, ge=1, le=99_999, description="DATEV's Mandantennummer")
    account_length: int = Field(4, ge=4, le=8, description="Digits of an account. A creditor number has one more.")
    fiscal_year_start: int = Field(1, ge=1, le=12, description="The first month of the fiscal year")
    closed_until: datetime.date | None = Field(
        None, lt=datetime.date(2100, 1, 1), description="Vouchers up to this day are booked on the day after it"
    )
    own_names: list[Text] = []
    own_vat_ids: list[Text] = []
    own_ibans: list[Text] = []
    review_above: int | None = Field(None, ge=0, lt=10**15, description="A person looks at every total above it")
    schemas: list[Text] = Field([], description="If there are any, other documents go to review")

    @field_validator("own_vat_ids", "own_ibans")
    @classmethod
    def _as_keys(cls, codes: list[str]) -> list[str]:
        return list(filter(None, map(keys.of_code, codes)))


class LoadedList(BaseModel):
    rows: int
    summary: str


@router.get("/collections/{name}/booking", auth=READ, tags=TAGS, response=answers({200: BookingSettings}, 404))
def booking_settings(request: HttpRequest, name: CollectionName) -> JsonResponse:
    return _answer(policies.policy_of(collection_or_404(request, name)))


@router.patch("/collections/{name}/booking", auth=OPERATE, tags=TAGS, response=answers({200: BookingSettings}, 404))
def change_booking_settings(request: HttpRequest, name: CollectionName, changes: BookingSettings) -> JsonResponse:
    """Changes the settings that the body names, and leaves the others."""
    collection = collection_or_404(request, name)
    if not all(map(schemas.named, changes.schemas)):
        raise HttpError(422, "schemas: there is no such schema")
    return _answer(policies.change(collection, changes.model_dump(exclude_unset=True)))


def _add_loading(list_name: str, load: lists.Loader) -> None:
    @router.post(
        f"/collections/{{name}}/booking/{list_name}",
        auth=OPERATE,
        tags=TAGS,
        response=answers({200: LoadedList}, 404),
        operation_id=f"load_{list_name}",
        summary=f"Load {list_name.replace('_', ' ')}",
    )
    def load_list(request: HttpRequest, name: CollectionName, file: File[UploadedFile]) -> JsonResponse:
        """Loads a list from CSV or XLSX. It replaces the one before, except that exchange rates are added."""
        try:
            return JsonResponse(load(collection_or_404(request, name), file)._asdict())
        except ListError as error:
            raise HttpError(422, f"file: {error}") from None


for _list in lists.LOADERS.items():
    _add_loading(*_list)


def collection_or_404(request: HttpRequest, name: str) -> Collection:
    if not (collection := Collection.objects.open_to(request.user).filter(name=name).first()):
        raise HttpError(404, "There is no such collection.")
    return collection


def _answer(policy: Policy) -> JsonResponse:
    return JsonResponse({name: getattr(policy, name) for name in BookingSettings.model_fields})
