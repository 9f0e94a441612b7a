"""Rules on duplicates, accounts, earlier invoices and new readings, with the functions that the pages call."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from django.http import HttpRequest, JsonResponse
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api.access import READ, Hash, In, filing_of, router
from api.deciding import CORRECT, DECIDED, TAGS
from api.documents import ONE
from api.shapes import answers
from booking import snapshots
from booking.rules import actions
from booking.rules.vouchers import Voucher
from booking.views.holds import LONGEST_NOTE, twins_in_use
from documents.appliances.results import Text
from documents.models import Filing
from extraction.records import results
from review.access import user_of

OtherHash = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]
Note = Annotated[Text, Field(min_length=1, max_length=LONGEST_NOTE)]
Seen = Annotated[Text, Field(max_length=64, description="As you got it. The answer is 409 if it has changed since.")]


class Pairing(BaseModel):
    later: str
    earlier: list[str]
    relations: list[actions.Relation] = Field(description="What the later one can do to each earlier one")


class Differences(BaseModel):
    seen: str
    changes: list[dict[str, Any]]


class OpenRulings(BaseModel):
    duplicates: list[str] = Field(description="The hashes of the documents that it seems to repeat")
    iban: str | None = Field(description="An account that nobody has confirmed for this seller")
    pairing: Pairing | None = Field(
        description="A corrected or final invoice, and the earlier ones that it may concern"
    )
    new_reading: Differences | None = Field(description="Where a new reading differs from what was handed over")


class AccountConfirmation(BaseModel, extra="forbid"):
    iban: Text = Field(max_length=100)
    note: Note = Field(description="How you made sure that it is the seller's")


class DuplicateRuling(BaseModel, extra="forbid"):
    other: OtherHash
    keep: Literal["this", "other", "both"]
    all_pages: bool = Field(False, description="Confirms that the further pages of the one that goes hold nothing else")


class EarlierRuling(BaseModel, extra="forbid"):
    later: OtherHash | None = Field(None, description="By default this document")
    earlier: dict[OtherHash, actions.Relation] = Field(max_length=100, description="Empty if there is none to name")


class ReadingRuling(BaseModel, extra="forbid"):
    keep: Literal["old", "new"]
    seen: Seen
    reason: Text = Field(
        "", max_length=LONGEST_NOTE, description="Needed for the new one, which leaves as an amendment"
    )


@router.get(f"{ONE}/rulings", auth=READ, tags=TAGS, response=answers({200: OpenRulings}, 404, 409))
def open_rulings(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    """What waits for one of the rulings below. A document whose use is restricted is never named."""
    voucher = voucher_of(filing_of(request, sha256, collection))
    is_held, disputes = bool(voucher.binding_reasons()), voucher.disputes
    reading = {"seen": snapshots.digest(disputes), "changes": snapshots.stated(disputes)}
    return JsonResponse(
        {
            "duplicates": _hashes(voucher.twins) if is_held else [],
            "iban": voucher.payee.iban if is_held and voucher.doubts_iban else None,
            "pairing": _pairing(voucher),
            "new_reading": reading if disputes else None,
        }
    )


@router.post(f"{ONE}/rulings/iban", auth=CORRECT, tags=TAGS, response=DECIDED)
def confirm_account(request: HttpRequest, sha256: Hash, collection: In, body: AccountConfirmation) -> JsonResponse:
    """Confirms that a new account is the seller's."""
    filing = filing_of(request, sha256, collection)
    with answering_refusals():
        actions.confirm_iban(filing, body.iban, body.note, user=user_of(request))
    return JsonResponse(results.of_filing(filing))


@router.post(f"{ONE}/rulings/duplicate", auth=CORRECT, tags=TAGS, response=DECIDED)
def rule_on_duplicate(request: HttpRequest, sha256: Hash, collection: In, body: DuplicateRuling) -> JsonResponse:
    """Keeps one of two documents and rejects the other, or keeps both."""
    filing, user = filing_of(request, sha256, collection), user_of(request)
    other = filing_of(request, body.other, filing.collection.name)
    with answering_refusals():
        if body.keep == "both":
            actions.keep_both(filing, other, user=user)
        else:
            actions.keep(filing, other, keep_twin=body.keep == "other", user=user, all_pages=body.all_pages)
    filing.refresh_from_db()
    return JsonResponse(results.of_filing(filing))


@router.post(f"{ONE}/rulings/earlier", auth=CORRECT, tags=TAGS, response=DECIDED)
def rule_on_earlier(request: HttpRequest, sha256: Hash, collection: In, body: EarlierRuling) -> JsonResponse:
    """Says what a corrected or final invoice does to each earlier one."""
    filing = filing_of(request, sha256, collection)
    later = filing_of(request, body.later or sha256, filing.collection.name)
    earlier = {filing_of(request, each, filing.collection.name): what for each, what in body.earlier.items()}
    with answering_refusals():
        actions.relate(filing, later, earlier, user=user_of(request))
    return JsonResponse(results.of_filing(filing))


@router.delete(f"{ONE}/rulings/earlier", auth=CORRECT, tags=TAGS, response=DECIDED)
def reconsider_earlier(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    """Takes back the rulings on an invoice's earlier ones."""
    filing = filing_of(request, sha256, collection)
    with answering_refusals():
        actions.reconsider(filing, user=user_of(request))
    return JsonResponse(results.of_filing(filing))


@router.post(f"{ONE}/rulings/reading", auth=CORRECT, tags=TAGS, response=DECIDED)
def rule_on_reading(request: HttpRequest, sha256: Hash, collection: In, body: ReadingRuling) -> JsonResponse:
    """Keeps the values that were handed over, or takes those of a new reading."""
    filing, user = filing_of(request, sha256, collection), user_of(request)
    with answering_refusals():
        if body.keep == "new":
            actions.take_new_reading(filing, body.reason, seen=body.seen, user=user)
        else:
            actions.keep_old_reading(filing, seen=body.seen, user=user)
    return JsonResponse(results.of_filing(filing))


def voucher_of(filing: Filing) -> Voucher:
    record = filing.records.filter(is_current=True).first()
    if not record or filing.status not in (Filing.Status.ACCEPTED, Filing.Status.REVIEW):
        raise HttpError(409, "This document is neither accepted nor in review.")
    return Voucher(filing, record)


@contextmanager
def answering_refusals() -> Iterator[None]:
    try:
        yield
    except actions.Refused as refusal:
        raise HttpError(409, str(refusal)) from None


def _pairing(voucher: Voucher) -> dict[str, Any] | None:
    if not (pairing := voucher.pairing) or not (later := _hashes([pairing.later.pk])):
        return None
    relation = actions.Relation
    possible = [relation.REPLACES, relation.ADJUSTS] if pairing.is_correction else [relation.DEDUCTS]
    earlier = _hashes([each.pk for each in pairing.earlier])
    return {"later": later[0], "earlier": earlier, "relations": [*possible, relation.SEPARATE]}


def _hashes(filings: list[int]) -> list[str]:
    return [filing.document_id for filing in twins_in_use(filings)]
