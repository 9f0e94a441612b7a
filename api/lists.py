"""The operations on many documents, and on what describes them."""

from dataclasses import asdict
from typing import Annotated, Any

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from ninja import Query
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api import shapes
from api.access import ANY_ROLE, READ, router, visible
from api.shapes import answers, as_file
from documents import access_log
from documents.appliances.results import Text
from documents.extension_points import message_of
from documents.models import Collection, Event, Filing, Job
from exports import sheets
from exports.export import MEDIA_TYPES, Export
from extraction import schemas
from extraction.records import results
from prompts.catalog import FieldSpec
from search.selection import LONGEST_QUERY, Selection
from search.snippets import snippets_of

TAGS = ["Many documents"]
Cursor = Annotated[str, Field(pattern="^[0-9]{0,18}$", description="From the answer before")]


class Paging(BaseModel):
    cursor: Cursor = ""
    limit: int = Field(25, ge=1, le=200)

    def page(self, filings: list[Any], items: list[Any]) -> JsonResponse:
        """Answer with one page of items. `filings` has one more than the limit if there is a further page."""
        access_log.viewed(*filings[: self.limit])
        further = str(filings[self.limit - 1].pk) if len(filings) > self.limit else None
        return JsonResponse({"items": items, "next": further})

    def documents(self, filings: list[Filing]) -> JsonResponse:
        found = results.of_filings([filing.pk for filing in filings[: self.limit]])
        return self.page(filings, [result for result in found if result["status"] != Filing.Status.SPLIT])


class Listing(Paging, Selection):
    def filings(self, request: HttpRequest) -> list[Filing]:
        return self.newest(visible(request), self.limit + 1, before=int(self.cursor) if self.cursor else None)


class Searching(Listing):
    q: Text = Field(min_length=1, max_length=LONGEST_QUERY, description="Words that it holds, whole or in part")


class Polling(BaseModel):
    cursor: Cursor = ""
    limit: int = Field(200, ge=1, le=1000)


@router.get("/documents", auth=READ, tags=TAGS, response=answers({200: shapes.Documents}))
def documents(request: HttpRequest, listing: Query[Listing]) -> JsonResponse:
    """Lists documents, the newest first. To follow what arrives and changes, use `/events`."""
    return listing.documents(listing.filings(request))


@router.get("/search", auth=READ, tags=TAGS, response=answers({200: shapes.Hits}))
def search(request: HttpRequest, listing: Query[Searching]) -> JsonResponse:
    """The newest documents whose text, values or file name hold every word."""
    filings = listing.filings(request)
    snippets = snippets_of(filings[: listing.limit], listing.q)
    hits = [
        heading | {"page": snippets[pk].page, "snippet": [vars(part) for part in snippets[pk].parts]}
        for pk, heading in results.headings(list(snippets)).items()
    ]
    return listing.page(filings, hits)


@router.get("/review", auth=READ, tags=TAGS, response=answers({200: shapes.Documents}))
def review_queue(request: HttpRequest, paging: Query[Paging]) -> JsonResponse:
    """What waits for a person, the oldest first. An accepted document is here for a spot check."""
    waiting = visible(request).filter(pk__in=Job.objects.for_people().open().values("filing"))
    return paging.documents(list(waiting.filter(pk__gt=int(paging.cursor or 0)).order_by("pk")[: paging.limit + 1]))


@router.get("/events", auth=READ, tags=TAGS, response=answers({200: shapes.Events}))
def events(request: HttpRequest, polling: Query[Polling]) -> JsonResponse:
    """The change feed. Whoever keeps the cursor gets every event once, deletions and late commits too."""
    after = int(polling.cursor or 0)
    found, more = Event.objects.visible_to(request.user).feed(after, polling.limit)
    cursor = str(found[-1].position if found else after)
    return JsonResponse({"items": [message_of(event) for event in found], "cursor": cursor, "more": more})


@router.get(
    "/export",
    auth=READ,
    tags=TAGS,
    response=answers({200: None}),
    openapi_extra=as_file(*(media_type.partition(";")[0] for media_type in MEDIA_TYPES.values())),
)
def export(request: HttpRequest, wanted: Query[Export]) -> HttpResponseBase:
    """Accepted documents, or those of another `status`, as one streamed file."""
    try:
        return wanted.response(visible(request))
    except sheets.NoSuchTable as error:
        raise HttpError(422, f"table: {error}") from None


@router.get("/schemas", auth=ANY_ROLE, tags=["Configuration"], response=answers({200: list[shapes.Schema]}))
def list_schemas(request: HttpRequest) -> list[dict[str, Any]]:
    """The document types, with their fields."""
    return [
        {
            "name": schema.name,
            "version": schema.version,
            "description": schema.model.__doc__ or "",
            "fields": [_described(spec) for spec in schema.fields.values()],
        }
        for schema in schemas.every()
    ]


@router.get("/collections", auth=ANY_ROLE, tags=["Configuration"], response=answers({200: list[shapes.Collection]}))
def list_collections(request: HttpRequest) -> list[dict[str, Any]]:
    """Lists the collections that are open to you."""
    collections = Collection.objects.open_to(request.user).order_by("name")
    return [{"name": each.name, "default_schema": each.default_schema or None} for each in collections]


def _described(spec: FieldSpec) -> dict[str, Any]:
    return asdict(spec) | {"columns": [_described(column) for column in spec.columns.values()]}
