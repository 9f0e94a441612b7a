"""The desk: one page, which fetches documents as HTML and sends the clerk's work as JSON."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, get_type_hints
from uuid import UUID, uuid4

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from documents.appliances.results import Text
from documents.models import Event, Filing
from documents.pipeline import parts
from documents.roles import Action
from extraction import schemas
from extraction.acceptance.multiple_documents import SEVERAL
from extraction.assessment import TYPE_DOUBTS
from extraction.reasons import NO_TEXT, PAGE_UNREADABLE, PAGE_UNREADABLE_BECAUSE
from extraction.records import settlement
from review import claims, decisions, entries, listing, merging, panel
from review.access import View, filing_or_404, needs, user_of
from review.notation import Notation
from review.sentences import explained
from review.views.document import pages_of
from runtime.reasons import Reason, has_code

LONGEST_SITTING = 3600
MOST_COUNTED = 1000
Id = Annotated[int, Field(ge=1, lt=2**63)]


class Take(BaseModel):
    """The desk's request for a document: the filing named, or else the next in the queue."""

    lease: UUID
    earlier_lease: UUID | None = None  # Of the desk that this tab showed before.
    filing: Id | None = None
    filters: dict[str, str] = {}
    passed: list[Id] = []


class ClaimRenewal(BaseModel):
    lease: UUID
    keep: list[Id] = Field([], max_length=10)
    release: list[Id] = []
    watch: dict[Id, str] = Field({}, max_length=10)  # The version that the desk has of each.


class Decide(BaseModel):
    action: Literal["save", "reject", "reclassify", "retype", "undo"]
    version: str
    seen: merging.Seen | None = None
    token: UUID
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)
    values: list[entries.Entered] = []
    waived: list[str] = []  # The keys of reasons.
    reason: Literal["rescan", "duplicate", "not_ours", "forgery"] = "rescan"
    note: Text = Field("", max_length=2000)
    schema_name: str = ""
    page: entries.PageNumber = 1
    text: Text = Field("", max_length=100_000)


def posted_json(view: Callable[..., HttpResponse]) -> View:
    """Hands the view its `body`, as the class that it is annotated with."""
    model = get_type_hints(view)["body"]

    @wraps(view)
    def parsing(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            body = model.model_validate_json(request.body)
        except ValidationError:
            return JsonResponse({"error": _("That entry is too long or not valid.")}, status=400)
        return view(request, body=body, **arguments)

    return needs(Action.CORRECT)(require_POST(parsing))


@needs(Action.CORRECT)
@ensure_csrf_cookie
def desk(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    setup = {
        "lease": uuid4(),
        "user": request.user.pk,
        "filing": pk and filing_or_404(request, pk).pk,
        "filters": listing.filters_in(request.GET),
        "mostCounted": MOST_COUNTED,
        "locale": Notation.of(request).tag,
    }
    return render(request, "review/desk.html", {"setup": setup})


@posted_json
def take(request: HttpRequest, body: Take) -> HttpResponse:
    seat = claims.Desk(user_of(request), body.lease)
    if body.earlier_lease:
        claims.Desk(seat.user, body.earlier_lease).release_all()
    reviews = listing.narrowed(claims.open_reviews(seat.user), listing.filters_in(body.filters))
    if not (pk := body.filing or seat.take_next(reviews.exclude(filing__in=body.passed))):
        return HttpResponse(status=204)
    filing = filing_or_404(request, pk)
    context = {
        "colleague": seat.take(filing) if body.filing else None,
        "waiting": reviews.values("pk")[:MOST_COUNTED].count(),
    }
    return render(request, "review/open_document.html", context | _open_document(filing, Notation.of(request)))


@posted_json
def hold(request: HttpRequest, body: ClaimRenewal) -> HttpResponse:
    """Answers which of the filings to keep have gone to a colleague, and how those to watch have changed."""
    seat = claims.Desk(user_of(request), body.lease)
    seat.release(body.release)
    visible = Filing.objects.visible_to(seat.user)
    holders = {filing.pk: seat.take(filing) for filing in visible.filter(pk__in=body.keep)}
    watched = visible.in_bulk(body.watch)
    news = {pk: _news_of(watched.get(pk), version) for pk, version in body.watch.items()}
    return JsonResponse(
        {
            "lost": {pk: holder.username for pk, holder in holders.items() if holder},
            "changed": {pk: sentence for pk, sentence in news.items() if sentence},
        }
    )


@posted_json
def interpret(request: HttpRequest, body: entries.DeskQuestion, pk: int) -> HttpResponse:
    record = filing_or_404(request, pk).records.filter(is_current=True).first()
    schema, cell = schemas.named(record.schema) if record else None, body.cell
    spec = schema.fields.get(cell.field) if schema and cell else None
    if not record or not schema or (cell and not (spec and cell.column in ("", *spec.columns))):
        return JsonResponse({"error": _("This document has changed. Reload the page.")}, status=409)
    return JsonResponse(entries.answer(body, record, schema, Notation.of(request)))


@posted_json
def decide(request: HttpRequest, body: Decide, pk: int) -> HttpResponse:
    filing = filing_or_404(request, pk)
    seconds = min(body.seconds, LONGEST_SITTING) if body.seconds is not None else None
    decision = filing.decisions.filter(token=body.token)
    try:
        _carry_out(body, decisions.Sitting(filing, user_of(request), body.version, body.token, seconds, body.seen))
    except decisions.Stale:
        # A form whose answer was lost on the way is sent again.
        is_undone = decision.filter(act__is_undone=True).exists()
        if not decision.exists() or is_undone != (body.action == "undo"):
            return JsonResponse({"error": _("Someone else changed it in the meantime.")}, status=409)
    except decisions.Impossible as error:
        return JsonResponse({"error": str(error)}, status=400)
    except Filing.DoesNotExist:
        raise Http404 from None
    return JsonResponse(
        {
            "status": filing.status,
            "reason": explained(filing.reasons),
            "canUndo": decision.filter(act__kind__in=decisions.UNDOABLE).exists(),
            "isMerged": decision.filter(act__facts__has_key="is_merged").exists(),
        }
    )


@needs(Action.CORRECT)
@require_POST
def reopen(request: HttpRequest, pk: int) -> HttpResponse:
    filing = filing_or_404(request, pk)
    try:
        decisions.reopen(decisions.Sitting(filing, user_of(request), request.POST.get("version", ""), uuid4()))
    except (decisions.Stale, decisions.Impossible) as error:
        messages.error(request, str(error) or _("Someone else changed it in the meantime."))
        return redirect("review:document", pk)
    return redirect("review:desk", pk)


def _carry_out(body: Decide, sitting: decisions.Sitting) -> None:
    match body.action:
        case "save":
            decisions.save(sitting, [value.finding() for value in body.values], _named(sitting.filing, body.waived))
        case "reject":
            decisions.reject(sitting, body.reason, body.note)
        case "reclassify":
            decisions.reclassify(sitting, body.schema_name)
        case "retype":
            decisions.retype(sitting, body.page, body.text)
        case "undo":
            decisions.undo(sitting.filing, body.token, user=sitting.user)


def _named(filing: Filing, keys: list[str]) -> list[Reason]:
    """Return those of the filing's open reasons that have these keys."""
    record = filing.records.filter(is_current=True).first()
    return [r for r in settlement.waivable_reasons(filing, record) if r.key in keys] if record else []


def _news_of(filing: Filing | None, version: str) -> str:
    """Say what has become of a filing since this version, if anything."""
    if not filing:
        return _("The document is no longer there.")
    if decisions.version_of(filing) == version:
        return ""
    name = Event.objects.filter(filing_id=filing.pk).order_by("pk").values_list("user__username", flat=True).last()
    sentence = _("%(name)s has changed this document meanwhile. Its status is now: %(status)s.")
    return sentence % {"name": name or "docpipe", "status": filing.get_status_display()}


def _open_document(filing: Filing, notation: Notation) -> dict[str, Any]:
    is_open = filing.status in (Filing.Status.REVIEW, Filing.Status.ACCEPTED)
    record = filing.records.filter(is_current=True).first() if is_open else None
    schema = schemas.named(record.schema) if record else None
    is_audit = settlement.is_under_audit(filing)
    waivable = settlement.waivable_reasons(filing, record) if record else []
    fields = panel.fields_of(record, schema, notation, audit=is_audit) if record and schema else []
    return {
        "filing": filing,
        "summary": listing.summaries([filing], notation)[0],
        "version": decisions.version_of(filing),
        "seen": merging.Seen.of(record).model_dump_json() if record else "null",
        "token": uuid4(),
        "is_open": is_open,
        "is_audit": is_audit,
        "can_be_split": parts.can_be_split(filing),
        "needs_password": parts.needs_password(filing),
        "record": record,
        "pages": pages_of(filing),
        "schemas": sorted(schemas.names()),
        "fields": fields,
        "has_minor_fields": any(field.is_minor for field in fields),
        "type_doubt": next((reason for reason in waivable if has_code(reason, *TYPE_DOUBTS)), ""),
        "problems": [
            {"sentence": reason, "page": _page_to_type(reason), "wants_split": has_code(reason, SEVERAL)}
            for reason in waivable
            if not has_code(reason, *TYPE_DOUBTS, decisions.REOPENED)
        ],
    }


def _page_to_type(reason: Reason) -> object:
    """Return the number of the page whose text a clerk could type to settle this reason, or None."""
    if has_code(reason, PAGE_UNREADABLE, PAGE_UNREADABLE_BECAUSE):
        return reason.params.get("page")
    return 1 if has_code(reason, NO_TEXT) else None
