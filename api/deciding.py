"""What a clerk decides at the desk, for programs. Each operation calls the function that the page calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal
from uuid import uuid4

from django.http import HttpRequest, JsonResponse
from ninja import Path
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api.access import Hash, In, Needs, filing_of, not_found, router
from api.documents import ONE, RESULT
from api.shapes import answers
from documents.appliances.results import Text
from documents.models import Filing
from documents.pipeline import parts
from documents.roles import Action
from extraction.records import results, settlement
from review import decisions
from review.access import user_of
from search.selection import Name

TAGS = ["Decisions"]
CORRECT = Needs(Action.CORRECT)
DECIDED = answers(RESULT, 404, 409)
PageNumber = Annotated[int, Field(ge=1, lt=2**31)]


class Rejection(BaseModel, extra="forbid"):
    reason: Literal["rescan", "duplicate", "not_ours", "forgery"]
    note: Text = Field("", max_length=2000)


class WaivedReason(BaseModel):
    code: Text
    params: dict[str, object] = {}


class Waivers(BaseModel, extra="forbid"):
    reasons: list[WaivedReason] = Field(min_length=1, max_length=100, description="As in the document's `reasons`")


class NewType(BaseModel, extra="forbid"):
    schema_name: Name | None = Field(alias="schema", description="Null: it is none of the document types")


class PageText(BaseModel, extra="forbid"):
    text: Text = Field(max_length=100_000, description="One line for each printed line")


class Cuts(BaseModel, extra="forbid"):
    starts: list[PageNumber] = Field(max_length=10_000, description="The pages on which a new document begins")


class Password(BaseModel, extra="forbid"):
    password: Text = Field(max_length=1000)


@router.post(f"{ONE}/rejection", auth=CORRECT, tags=TAGS, response=DECIDED)
def reject(request: HttpRequest, sha256: Hash, collection: In, body: Rejection) -> JsonResponse:
    """Rejects the document. One that has been handed over is withdrawn by an amendment."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        decisions.reject(_sitting(request, filing), body.reason, body.note)
    return _result(filing)


@router.post(f"{ONE}/reopening", auth=CORRECT, tags=TAGS, response=DECIDED)
def reopen(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    """Takes an accepted or rejected document back into review."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        decisions.reopen(_sitting(request, filing))
    return _result(filing)


@router.post(f"{ONE}/waivers", auth=CORRECT, tags=TAGS, response=DECIDED)
def waive(request: HttpRequest, sha256: Hash, collection: In, body: Waivers) -> JsonResponse:
    """Lets the document pass despite these reasons. 409 if one is not open, or needs a correction or a ruling."""
    filing = filing_of(request, sha256, collection)
    record = filing.records.filter(is_current=True).first()
    waivable = settlement.waivable_reasons(filing, record) if record else []
    waived = []
    for named in body.reasons:
        if not (meant := [reason for reason in waivable if reason.data() == named.model_dump()]):
            raise HttpError(409, "Name only reasons that the document has and that a clerk can waive, with `params`.")
        waived += meant
    with _answering_obstacles():
        decisions.save(_sitting(request, filing), [], waived)
    return _result(filing)


@router.put(f"{ONE}/schema", auth=CORRECT, tags=TAGS, response=DECIDED)
def change_type(request: HttpRequest, sha256: Hash, collection: In, body: NewType) -> JsonResponse:
    """Extracts the document again as another type."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        decisions.reclassify(_sitting(request, filing), body.schema_name or "")
    return _result(filing)


@router.put(ONE + "/pages/{number}/text", auth=CORRECT, tags=TAGS, response=DECIDED)
def retype(
    request: HttpRequest, sha256: Hash, number: Annotated[int, Path(ge=1, lt=2**31)], collection: In, body: PageText
) -> JsonResponse:
    """Replaces a page's text, and extracts the document again."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        decisions.retype(_sitting(request, filing), number, body.text)
    return _result(filing)


@router.post(f"{ONE}/split", auth=CORRECT, tags=TAGS, response=DECIDED)
def split(request: HttpRequest, sha256: Hash, collection: In, body: Cuts) -> JsonResponse:
    """Cuts the file into documents of their own. Once they are read, the document lists them as its `parts`."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        parts.split(filing, body.starts, user=user_of(request))
    return _result(filing)


@router.delete(f"{ONE}/split", auth=CORRECT, tags=TAGS, response=DECIDED)
def unsplit(request: HttpRequest, sha256: Hash, collection: In) -> JsonResponse:
    """Deletes the parts of a split, and reads the file as one document again."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        parts.unsplit(filing, user=user_of(request))
    return _result(filing)


@router.post(f"{ONE}/password", auth=CORRECT, tags=TAGS, response=DECIDED)
def unlock(request: HttpRequest, sha256: Hash, collection: In, body: Password) -> JsonResponse:
    """Opens a PDF that was refused for its password. The password is not kept."""
    filing = filing_of(request, sha256, collection)
    with _answering_obstacles():
        parts.unlock(filing, body.password, user=user_of(request))
    return _result(filing)


def _sitting(request: HttpRequest, filing: Filing) -> decisions.Sitting:
    return decisions.Sitting(filing, user_of(request), decisions.version_of(filing), uuid4(), via="api")


@contextmanager
def _answering_obstacles() -> Iterator[None]:
    try:
        yield
    except decisions.Stale:
        raise HttpError(409, "The document changed meanwhile.") from None
    except (decisions.Impossible, parts.NotPossible) as error:
        raise HttpError(409, str(error)) from None
    except Filing.DoesNotExist:
        raise not_found() from None


def _result(filing: Filing) -> JsonResponse:
    return JsonResponse(results.of_filing(filing))
