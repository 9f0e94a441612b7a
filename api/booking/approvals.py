"""Approval: its rules and deputies, what waits, and an approver's answer."""

from itertools import islice
from typing import Annotated, Any, Literal

from django.db import transaction
from django.forms import ModelForm
from django.http import HttpRequest, JsonResponse
from ninja import Query
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from api.access import READ, Hash, In, Needs, not_found, refuse_several, router, visible
from api.booking.rulings import Seen, answering_refusals
from api.booking.settings import OPERATE, CollectionName, collection_or_404
from api.documents import ONE
from api.lists import Paging
from api.shapes import Next, answers
from booking import snapshots
from booking.approvals import actions, progress, statement
from booking.approvals.forms import DeputyForm, RuleForm
from booking.approvals.progress import Progress
from booking.rules import vouchers
from booking.views.holds import LONGEST_NOTE
from documents import access_log
from documents.appliances.results import Text
from documents.models import Collection
from documents.roles import Action, may
from review.access import user_of
from search.selection import Day

FEWEST_AT_ONCE = 100  # Vouchers that are looked at to fill a page, since many need no approval.
TAGS = ["Approval"]
SETTINGS = "/collections/{name}/booking/approval"
Username = Annotated[Text, Field(max_length=150)]


class Rule(BaseModel, extra="forbid", coerce_numbers_to_str=True, from_attributes=True):
    above: int | None = Field(None, description="It covers totals above this. Null: any total.")
    currency: Text = "EUR"
    cost_centre: Text = ""
    supplier: Text = Field("", description="A creditor number or a name")
    approvers: list[Username] = Field(max_length=100, description="The names of accounts with the role `approver`")
    needed: int = Field(1, le=100, description="How many of them must agree")
    four_eyes: bool = Field(True, description="Whoever sent or changed a voucher cannot approve it")


class Deputy(BaseModel, extra="forbid"):
    approver: Username
    deputy: Username
    first_day: Day | None = None
    last_day: Day | None = None


class ApprovalSettings(BaseModel, extra="forbid"):
    rules: list[Rule] = Field(max_length=500)
    deputies: list[Deputy] = Field([], max_length=500)


class Approval(BaseModel, extra="allow"):
    sha256: str
    collection: str
    state: Literal["waiting", "uncoded", "declined", "approved"]
    seen: str = Field(description="Send it with your answer")
    waits_for: list[str]
    answers: list[dict[str, Any]]
    total: str | None
    is_overdue: bool
    is_discount_ending: bool


class Approvals(BaseModel):
    items: list[Approval]
    next: Next


class Waiting(Paging):
    mine: bool = Field(False, description="Only what you must decide. An approver never gets more.")


class Answer(BaseModel, extra="forbid"):
    agrees: bool
    seen: Seen
    note: Text = Field("", max_length=LONGEST_NOTE, description="Needed for a no")


@router.get(SETTINGS, auth=READ, tags=TAGS, response=answers({200: ApprovalSettings}, 404))
def approval_settings(request: HttpRequest, name: CollectionName) -> JsonResponse:
    return _settings(collection_or_404(request, name))


@router.put(SETTINGS, auth=OPERATE, tags=TAGS, response=answers({200: ApprovalSettings}, 404))
def replace_approval_settings(request: HttpRequest, name: CollectionName, body: ApprovalSettings) -> JsonResponse:
    """Replaces all rules and deputies. With no rule, no approval is needed."""
    collection = collection_or_404(request, name)
    forms: dict[str, ModelForm[Any]] = {}
    for part, form_class in (("rules", RuleForm), ("deputies", DeputyForm)):
        for place, given in enumerate(getattr(body, part)):
            forms[f"{part}.{place}"] = form_class(collection, given.model_dump())
    for path, form in forms.items():
        for field, errors in form.errors.items():
            raise HttpError(422, f"{path}.{field}: {errors[0]}")
    with transaction.atomic():
        vouchers.lock(collection.pk)
        collection.approval_rules.all().delete()
        collection.deputies.all().delete()
        for form in forms.values():
            form.save()
    return _settings(collection)


@router.get("/approvals", auth=Needs(Action.READ, Action.APPROVE), tags=TAGS, response=answers({200: Approvals}))
def waiting(request: HttpRequest, wanted: Query[Waiting]) -> JsonResponse:
    """The accepted vouchers that lack approval, the oldest first."""
    after, user = int(wanted.cursor or 0), user_of(request)
    only_own = wanted.mine or not may(user, Action.READ)
    filings, count = progress.open_to(user) if only_own else visible(request), wanted.limit + 1
    oldest = progress.unapproved_by_age(filings.filter(pk__gt=after), at_once=max(count, FEWEST_AT_ONCE))
    found = list(islice((each for each in oldest if not only_own or each.is_up_to(user)), count))
    return wanted.page([each.filing for each in found], [_stated(each) for each in found[: wanted.limit]])


@router.post(f"{ONE}/approval", auth=Needs(Action.APPROVE), tags=TAGS, response=answers({200: Approval}, 404, 409))
def answer(request: HttpRequest, sha256: Hash, collection: In, body: Answer) -> JsonResponse:
    """Approves or declines a voucher. 404 unless it is yours to decide."""
    narrowed = {"collection__name": collection} if collection else {}
    if not (found := progress.to_be_decided_by(user_of(request), document=sha256.lower(), **narrowed)):
        raise not_found()
    refuse_several([each.filing.collection.name for each in found])
    access_log.viewed(filing := found[0].filing)
    with answering_refusals(), transaction.atomic():
        actions.answer(filing, agrees=body.agrees, seen=body.seen, note=body.note, user=user_of(request))
        return JsonResponse(_stated(progress.progress_of(filing.collection_id, [filing.pk])[filing.pk]))


def _stated(found: Progress) -> dict[str, Any]:
    return snapshots.plain(statement.of_progress(found)) | {"collection": found.filing.collection.name}


def _settings(collection: Collection) -> JsonResponse:
    rules = [
        {name: getattr(rule, name) for name in Rule.model_fields}
        | {"approvers": sorted(approver.username for approver in rule.approvers.all())}
        for rule in collection.approval_rules.order_by("pk")
    ]
    deputies = collection.deputies.order_by("pk").values_list(
        "approver__username", "deputy__username", "first_day", "last_day"
    )
    return JsonResponse(
        {"rules": rules, "deputies": [dict(zip(Deputy.model_fields, d, strict=True)) for d in deputies]}
    )
