"""A person's request, from its opening to the printed answer."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from documents import access_log
from documents.models import Act, Collection
from documents.obstacles import Cause, Obstacle
from documents.roles import Action, Role, roles_of
from privacy import erasure, restrictions
from privacy.locking import ERASURE_LOCK
from privacy.models import Request
from privacy.requests import answers, copies, matches, people
from privacy.requests.matches import Hit
from privacy.views.documents import digest_of, summaries
from review import listing
from review.access import needs, user_of
from runtime import locks

LONGEST_MENTION = 200  # Characters.


class RequestForm(forms.ModelForm):
    received_on = forms.DateField(label=_("Received on"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    terms = forms.CharField(
        label=_("Search for"),
        help_text=_(
            "A name, address, mail address or IBAN on each line. They are forgotten when the request is closed."
        ),
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
    )

    class Meta:
        model = Request
        fields = ["received_on", "terms"]

    def clean_received_on(self) -> Any:
        if (day := self.cleaned_data["received_on"]) > timezone.localdate():
            raise forms.ValidationError(_("This day is in the future."))
        return day

    def clean_terms(self) -> str:
        if not 1 <= len(people.lines_of(self.cleaned_data["terms"])) <= people.MOST_LINES:
            raise forms.ValidationError(_("Enter between 1 and %d lines.") % people.MOST_LINES)
        return self.cleaned_data["terms"]


def _own(request: HttpRequest) -> QuerySet[Request]:
    """Return the requests that the user may see: their own, or all for an administrator.

    Who has asked is personal data too.
    """
    user = user_of(request)
    return Request.objects.all() if Role.ADMIN in roles_of(user) else Request.objects.filter(user=user)


def _collections(request: HttpRequest) -> QuerySet[Collection]:
    return Collection.objects.open_to(request.user)


@needs(Action.ERASE)
def overview(request: HttpRequest) -> HttpResponse:
    form = RequestForm(request.POST or None, initial={"received_on": timezone.localdate()}, label_suffix="")
    if form.is_valid():
        with transaction.atomic():  # The second of a double click's two posts finds the first one's request.
            locks.hold_until_commit("opening a request")
            facts = {"user": user_of(request), "closed_at": None, **form.cleaned_data}
            privacy_request = Request.objects.filter(**facts).first() or Request.objects.create(**facts)
        matches.search(privacy_request, _collections(request))
        return redirect("privacy:request", privacy_request.pk)
    ordered = _own(request).select_related("user").order_by(F("closed_at").desc(nulls_first=True), "received_on")
    return render(request, "privacy/requests.html", {"form": form, "page": listing.page_of(ordered, request)})


@needs(Action.ERASE)
def request_page(request: HttpRequest, pk: int) -> HttpResponse:
    privacy_request, collections = get_object_or_404(_own(request), pk=pk), _collections(request)
    if privacy_request.closed_at:
        return redirect("privacy:answer", pk)
    terms, form = privacy_request.terms, RequestForm(request.POST or None, instance=privacy_request, label_suffix="")
    if form.is_valid():
        Request.objects.filter(pk=pk, closed_at=None).update(**form.cleaned_data)
        matches.forget_those_no_longer_sought(privacy_request, terms, collections)
        return redirect("privacy:request", pk)
    privacy_request.terms = terms  # A form that is not valid may have changed them.
    searched = matches.search(privacy_request, collections)
    draft = answers.draft(privacy_request, collections, searched)
    stored = [hit for hit in searched.hits if hit.is_stored]
    rows = _rows(request, stored)
    snippets = people.snippets([hit.filing for hit in stored if hit.filing], terms)
    obstacles = {(each.sha256, each.collection): each for each in draft.outcomes if each.obstacle}
    for hit, row in zip(stored, rows, strict=True):
        row["outcome"] = obstacles.get(matches.place_of(hit.match))
        if hit.filing:
            row["snippet"] = snippets.get(hit.filing.pk)
            row["mention"] = searched.mentions.get(hit.filing.pk, "")[:LONGEST_MENTION]
    unread = people.unread(collections).select_related("collection").order_by("-pk")[: listing.PER_PAGE]
    context = {
        "privacy_request": privacy_request,
        "form": form,
        "answer": draft,
        "rows": [row for row in rows if not row["hit"].match.is_dismissed],
        "dismissed": [row for row in rows if row["hit"].match.is_dismissed],
        "unread": summaries(request, list(unread)) if draft.unread else [],
    }
    return render(request, "privacy/request.html", context)


def _rows(request: HttpRequest, hits: list[Hit]) -> list[dict[str, Any]]:
    by_filing = {each.filing: each for each in summaries(request, [hit.filing for hit in hits if hit.filing])}
    return [{"hit": hit, "summary": by_filing[hit.filing] if hit.filing else None} for hit in hits]


@needs(Action.ERASE)
@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponseBase:
    privacy_request, action = get_object_or_404(_own(request), pk=pk, closed_at=None), request.POST.get("action")
    ticked = set(",".join(request.POST.getlist("match")).split(","))
    hits = [hit for hit in matches.hits_of(privacy_request, _collections(request)) if str(hit.match.pk) in ticked]
    if not (stored := [hit for hit in hits if hit.is_stored]):
        if not hits:  # Otherwise they have just been erased, as by the first of a double click's two posts.
            messages.error(request, gettext("Tick at least one document."))
    elif action == "export":
        package = copies.package_of(stored)
        _record(request, privacy_request, Act.Kind.COPIED, stored)
        access_log.exported(hit.filing for hit in stored if hit.filing)
        return FileResponse(package, as_attachment=True, filename=f"request-{privacy_request.pk}.zip")
    elif action == "restrict":
        _restrict(request, privacy_request, stored)
    elif action in ("dismiss", "take_back"):
        privacy_request.matches.filter(pk__in=[hit.match.pk for hit in stored]).update(is_dismissed=action == "dismiss")
    elif action in ("preview", "erase"):
        return _erase_as_shown(request, privacy_request, stored)
    return redirect("privacy:request", pk)


def _restrict(request: HttpRequest, privacy_request: Request, hits: list[Hit]) -> None:
    for hit in hits:
        if hit.filing:
            restrictions.set_restricted(hit.filing, True, user=user_of(request), request=privacy_request.pk)
    if not all(hit.filing for hit in hits):
        messages.warning(request, gettext("The name of a refused file cannot be restricted, only erased."))


def _erase_as_shown(request: HttpRequest, privacy_request: Request, hits: list[Hit]) -> HttpResponse:
    """Show what would go, and erase once exactly that has been confirmed."""
    previews = erasure.preview_in_turn([hit.target for hit in hits])
    plan = digest_of([(hit.match.pk, preview.losses) for hit, preview in zip(hits, previews, strict=True)])
    if request.POST.get("plan") != plan:
        if "plan" in request.POST:
            messages.warning(request, gettext("Something has changed meanwhile, so nothing was erased. Look again."))
        rows = [row | {"preview": preview} for row, preview in zip(_rows(request, hits), previews, strict=True)]
        return render(request, "privacy/confirm.html", {"privacy_request": privacy_request, "rows": rows, "plan": plan})
    for hit in hits:
        target, user = hit.target, user_of(request)
        try:
            reason = f"request {privacy_request.pk}"
            erasure.erase(
                target.sha256,
                reason,
                target.collection,
                user=user,
                spares_parts=target.spares_parts,
                request=privacy_request,
            )
        except erasure.Blocked as blocked:
            if blocked.obstacle == Obstacle(Cause.OPENING):  # Temporary, so no refusal is recorded.
                messages.error(request, str(blocked))
            else:
                _record(request, privacy_request, Act.Kind.ERASURE_REFUSED, [hit])
    return redirect("privacy:request", privacy_request.pk)


def _record(request: HttpRequest, privacy_request: Request, kind: Act.Kind, hits: list[Hit]) -> None:
    """Record an act for each match, tied to no filing, so that History does not tell a clerk of the request."""
    user = user_of(request)
    done = {"kind": kind, "user": user, "actor": access_log.actor(user), "facts": {"request": privacy_request.pk}}
    Act.objects.bulk_create(Act(sha256=hit.match.sha256, collection=hit.match.collection, **done) for hit in hits)


@needs(Action.ERASE)
@require_POST
def close(request: HttpRequest, pk: int) -> HttpResponse:
    collections = _collections(request)
    with transaction.atomic():
        locks.hold_until_commit(ERASURE_LOCK)  # No erasure may run while the answer is drafted.
        privacy_request = get_object_or_404(_own(request), pk=pk)
        if privacy_request.matches.filter(is_dismissed=False).exclude(collection__in=collections).exists():
            messages.error(request, gettext("It concerns collections that are closed to you. Ask an administrator."))
            return redirect("privacy:request", pk)
        if not privacy_request.closed_at:
            privacy_request.answer = answers.draft(
                privacy_request, collections, matches.search(privacy_request, collections)
            ).model_dump(mode="json")
            privacy_request.terms, privacy_request.closed_at = "", timezone.now()
            privacy_request.save()
            privacy_request.matches.all().delete()
    return redirect("privacy:answer", pk)


@needs(Action.ERASE)
def answer(request: HttpRequest, pk: int) -> HttpResponse:
    privacy_request, collections = get_object_or_404(_own(request), pk=pk), _collections(request)
    if privacy_request.closed_at:
        shown = answers.RequestAnswer.model_validate(privacy_request.answer)
        if Collection.objects.filter(pk__in=shown.collections).exclude(pk__in=collections).exists():
            raise PermissionDenied  # Showing only the collections that are open to the user would falsify it.
    else:
        shown = answers.draft(privacy_request, collections, matches.search(privacy_request, collections))
    return render(request, "privacy/answer.html", {"privacy_request": privacy_request, "answer": shown})
