"""Codes a voucher, and adds its seller to the supplier list."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, JsonResponse
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api import shapes
from api.access import Hash, In, Needs, filing_of, router
from api.shapes import answers
from booking.coding import actions
from booking.coding.splits import MOST_CHOICES, Choice, Code, Unsplittable
from booking.rules.actions import Refused
from documents.appliances.results import Text
from documents.roles import Action
from extraction.records import results

TAGS = ["Coding"]
CORRECT = Needs(Action.CORRECT)


class NewCoding(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    splits: list[Choice] = Field([], max_length=MOST_CHOICES, description="Together they take the whole total")
    creditor_number: Code = Field("", description="Needed where the supplier list gives none")
    reason: Text = Field("", max_length=2000, description="Needed once the voucher has been booked")


class NewSupplier(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    creditor_number: Code = ""
    iban: Text = Field("", max_length=100, description="The account that was checked, unless it is confirmed already")
    note: Text = Field("", max_length=2000, description="How it was checked")


@router.put("/documents/{sha256}/coding", auth=CORRECT, tags=TAGS, response=answers({200: shapes.Document}, 404, 409))
def code(request: HttpRequest, sha256: Hash, coding: NewCoding, collection: In) -> JsonResponse:
    """Replaces a voucher's coding. The supplier's later vouchers are coded like it."""
    filing, user = filing_of(request, sha256, collection), cast(User, request.user)
    with _answering_refusals():
        actions.code(filing, coding.splits, user=user, creditor=coding.creditor_number, note=coding.reason)
    return JsonResponse(results.of_filing(filing))


@router.post(
    "/documents/{sha256}/supplier", auth=CORRECT, tags=TAGS, response=answers({200: shapes.Document}, 404, 409)
)
def add_supplier(request: HttpRequest, sha256: Hash, supplier: NewSupplier, collection: In) -> JsonResponse:
    """Adds the voucher's seller to the supplier list."""
    filing, user = filing_of(request, sha256, collection), cast(User, request.user)
    with _answering_refusals():
        actions.add_supplier(filing, supplier.creditor_number, user=user, iban=supplier.iban, how=supplier.note)
    return JsonResponse(results.of_filing(filing))


@contextmanager
def _answering_refusals() -> Iterator[None]:
    try:
        yield
    except Unsplittable as error:
        raise HttpError(422, str(error)) from None
    except Refused as error:
        raise HttpError(409, str(error)) from None
