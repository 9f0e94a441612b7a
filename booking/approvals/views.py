"""The pages of approval: an approver's list and decision, the clerks' list, and a collection's rules."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from booking.approvals import actions, progress, statement
from booking.approvals.forms import DeputyForm, RuleForm
from booking.approvals.progress import Progress
from booking.orders import matching
from booking.orders.statement import of_match
from booking.rules.actions import Refused
from booking.rules.vouchers import Voucher
from booking.views.holds import LONGEST_NOTE
from documents import access_log
from documents.appliances.results import storable
from documents.models import Collection, Filing
from documents.roles import Action
from review.access import needs, user_of
from review.views import files

MOST_SHOWN = 200


@needs(Action.APPROVE)
def mine(request: HttpRequest) -> HttpResponse:
    return _list(request, progress.to_be_decided_by(user_of(request)), is_mine=True)


@needs(Action.READ)
def waiting(request: HttpRequest) -> HttpResponse:
    return _list(request, progress.unapproved(Filing.objects.visible_to(request.user)), is_mine=False)


@needs(Action.APPROVE)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    if request.method == "POST":
        return _answer(request, pk)
    found = _to_decide_or_404(request, pk)
    filing = found.filing
    match = matching.match_of(Voucher(filing, filing.records.get(is_current=True)))
    context: dict[str, Any] = {"voucher": _shown(found), "match": match and of_match(match)}
    context["pages"] = range(1, (filing.document.page_count or 0) + 1)
    return render(request, "booking/approvals/decide.html", context)


@needs(Action.APPROVE)
def page_image(request: HttpRequest, pk: int, number: int) -> HttpResponseBase:
    return files.image_of_page(_to_decide_or_404(request, pk).filing, number, request.GET.get("size", "normal"))


@needs(Action.OPERATE)
def settings(request: HttpRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=name)
    wanted, pk = request.POST.get("do", ""), request.POST.get("id", "")
    forms = {
        "rule": RuleForm(collection, request.POST if wanted == "rule" else None),
        "deputy": DeputyForm(collection, request.POST if wanted == "deputy" else None),
    }
    stored = {"rules": collection.approval_rules.order_by("pk"), "deputies": collection.deputies.order_by("pk")}
    if wanted in stored and pk.isdecimal() and len(pk) < 19:
        stored[wanted].filter(pk=int(pk)).delete()
    elif wanted in forms and forms[wanted].is_valid():
        forms[wanted].save()
    else:
        return render(request, "booking/approvals/settings.html", {"collection": collection, "forms": forms, **stored})
    messages.success(request, _("Saved. It applies to every voucher that has not been handed over."))
    return redirect(request.path)


def _answer(request: HttpRequest, pk: int) -> HttpResponse:
    user, choice = user_of(request), request.POST.get("answer")
    found = progress.to_be_decided_by(user, pk=pk)
    if not found or choice not in ("approve", "decline"):
        messages.error(request, _("This voucher does not wait for your answer any more."))
        return redirect("approvals:mine")
    note, seen = storable(request.POST.get("note", ""))[:LONGEST_NOTE], request.POST.get("seen", "")
    try:
        actions.answer(found[0].filing, agrees=choice == "approve", seen=seen, note=note, user=user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    messages.success(request, _("You have approved it.") if choice == "approve" else _("You have declined it."))
    return redirect("approvals:mine")


def _list(request: HttpRequest, found: list[Progress], *, is_mine: bool) -> HttpResponse:
    context = {
        "vouchers": [_shown(each) for each in found[:MOST_SHOWN]],
        "further": len(found[MOST_SHOWN:]),
        "overdue": sum(each.subject.is_overdue for each in found),
        "discounts_ending": sum(each.subject.is_discount_ending for each in found),
        "is_mine": is_mine,
    }
    return render(request, "booking/approvals/list.html", context)


def _shown(found: Progress) -> dict[str, Any]:
    return statement.of_progress(found) | {"pk": found.filing.pk}


def _to_decide_or_404(request: HttpRequest, pk: int) -> Progress:
    if not (found := progress.to_be_decided_by(user_of(request), pk=pk)):
        raise Http404
    access_log.viewed(found[0].filing)
    return found[0]
