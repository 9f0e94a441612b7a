"""The operations on one document."""

from typing import Annotated, Literal

from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from ninja import File, Form, Path, Query, UploadedFile
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api import correcting, shapes, uploading
from api.access import (
    ANY_ROLE,
    READ,
    Hash,
    In,
    Needs,
    filing_if_any,
    filing_of,
    not_found,
    refusals_of,
    refuse_several,
    router,
)
from api.shapes import answers, as_file
from documents.appliances.protocol import Failure
from documents.appliances.results import Text
from documents.jobs import queue
from documents.models import Arrival, Collection, Filing
from documents.pipeline import steps
from documents.pipeline.ingest import Delivery, ingest
from documents.roles import Action
from exports import searchable_pdf
from extraction import schemas
from extraction.records import results
from privacy import erasure
from review.access import user_of
from review.views import files
from search.selection import Name

LONGEST_WAIT = 300
BY_API = "asked for through the API"
ONE = "/documents/{sha256}"
RESULT = {200: shapes.Document}
FILE = answers({200: None}, 404, 409)


class Upload(BaseModel):
    schema_name: Name = Field("", alias="schema", description="Empty: the collection's, or else it is detected")
    collection: Name = Field("", description="Empty: `inbox`")


@router.post("/documents", auth=Needs(Action.UPLOAD), response=answers(RESULT | {202: shapes.Document}))
def upload(
    request: HttpRequest,
    file: File[UploadedFile],
    form: Form[Upload],
    wait: Annotated[float, Query(0, ge=0, le=LONGEST_WAIT, description="The most seconds to wait for the result")],
    markdown: bool = False,
) -> JsonResponse:
    """Answers 202 while the document is processing, else 200. The same bytes sent again are the same document."""
    if form.schema_name and form.schema_name not in schemas.names():
        raise HttpError(422, f"schema: there are {', '.join(schemas.names())}")
    user = user_of(request)
    collection = uploading.collection_for(user, form.collection)
    with uploading.place_to_wait(wait > 0) as waits:
        priority = queue.URGENT if waits else queue.NORMAL
        delivery = Delivery(collection, "api", file.name or "", user=user, schema=form.schema_name, priority=priority)
        arrival = ingest(file, delivery)
        if waits:
            uploading.wait_for(arrival, wait)
    result = uploading.result_of(arrival, markdown=markdown)
    return JsonResponse(result, status=202 if result["status"] == Filing.Status.PROCESSING else 200)


@router.get(ONE, auth=ANY_ROLE, response=answers(RESULT, 404, 409))
def get(request: HttpRequest, sha256: Hash, collection: In, markdown: bool = False) -> JsonResponse:
    """The object that `docpipe show --json` prints. An uploader gets only what they sent."""
    if filing := filing_if_any(request, sha256, collection):
        arrival = Arrival.objects.visible_to(request.user).filter(filing=filing).order_by("pk").first()
    else:
        arrival = refusals_of(request, sha256, collection).order_by("pk").last()
    if not arrival:
        raise not_found()
    return JsonResponse(uploading.result_of(arrival, markdown=markdown))


@router.delete(ONE, auth=Needs(Action.ERASE), response=answers({204: None}, 404, 409))
def delete(
    request: HttpRequest,
    sha256: Hash,
    collection: In,
    reason: Annotated[Text, Query("", max_length=500, description="For the receipt. It should name nobody.")],
) -> HttpResponse:
    """Erases the document from one collection, which refuses its bytes from then on. 409 if it must be kept."""
    holders = Collection.objects.open_to(request.user).filter(arrivals__sha256=sha256.lower()).distinct()
    holders = holders.filter(name=collection) if collection else holders
    # A filing counts before a mere refusal.
    found = list(holders.filter(filings__document=sha256.lower())) or list(holders)
    refuse_several([holder.name for holder in found])
    try:
        receipt = found and erasure.erase(sha256.lower(), reason.strip() or BY_API, found[0], user=user_of(request))
    except erasure.Blocked as blocked:
        raise HttpError(409, str(blocked)) from None
    if not receipt:
        raise not_found()
    return HttpResponse(status=204)


@router.post(f"{ONE}/corrections", auth=Needs(Action.CORRECT), response=answers(RESULT, 404, 409))
def correct(request: HttpRequest, sha256: Hash, collection: In, body: correcting.Corrections) -> JsonResponse:
    """Corrects or confirms values as a clerk would. The document is accepted once nothing in it is in doubt."""
    filing = filing_of(request, sha256, collection)
    correcting.apply(body, filing, user_of(request))
    return JsonResponse(results.of_filing(filing))


@router.post(f"{ONE}/reprocess", auth=Needs(Action.OPERATE), response=answers({202: None}, 404, 409))
def reprocess(
    request: HttpRequest,
    sha256: Hash,
    collection: In,
    passes: Annotated[Literal["1", "2", "both"], Query("2", alias="pass", description="1: pages, 2: fields")],
) -> HttpResponse:
    """Reads the document again. Its values stand until there are new ones, and corrections stay."""
    filing = filing_of(request, sha256, collection)
    steps.reprocess(filing, read=passes != "2", extract=passes != "1", user=user_of(request), priority=queue.NORMAL)
    return HttpResponse(status=202)


@router.get(f"{ONE}/original", auth=READ, response=FILE, openapi_extra=as_file("application/octet-stream"))
def original(request: HttpRequest, sha256: Hash, collection: In) -> HttpResponseBase:
    """The bytes as they arrived."""
    response = files.original(request, filing_of(request, sha256, collection).pk)
    connection.close()  # It serves other requests while a slow client takes the file.
    return response


@router.get(f"{ONE}/markdown", auth=READ, response=FILE, openapi_extra=as_file("text/markdown"))
def markdown(request: HttpRequest, sha256: Hash, collection: In) -> HttpResponse:
    """The text of all pages. Empty until they have been read."""
    text = results.of_filing(filing_of(request, sha256, collection), markdown=True)["markdown"]
    return HttpResponse(text, "text/markdown; charset=utf-8")


@router.get(ONE + "/pages/{number}", auth=READ, response=FILE, openapi_extra=as_file("image/jpeg"))
def page_image(
    request: HttpRequest,
    sha256: Hash,
    number: Annotated[int, Path(ge=1)],
    collection: In,
    size: Literal["thumb", "normal", "large"] = "normal",
) -> HttpResponseBase:
    """The upright page, which the boxes of values fit."""
    response = files.page_image(request, filing_of(request, sha256, collection).pk, number)
    if response.status_code != 200:  # Pages show a placeholder instead.
        raise Http404
    return response


@router.get(f"{ONE}/pdf", auth=READ, response=FILE, openapi_extra=as_file("application/pdf"))
def searchable(request: HttpRequest, sha256: Hash, collection: In) -> HttpResponseBase:
    """The document as a PDF in which its text can be found and copied."""
    try:
        return searchable_pdf.download(filing_of(request, sha256, collection))
    except Failure as failure:
        raise HttpError(409, f"No PDF can be made of this document. {failure.message}") from None
