"""The dashboard's page on the error of what passes unseen, on what more could pass, and on what costs reviews."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from documents.models import Collection
from documents.roles import Action, may
from extraction.tuning import fitting, spot_checks
from extraction.tuning.models import Tuning
from review.access import needs
from review.sentences import label

CHOICES = {"default": None, "0.5": 0.005, "1": 0.01, "2": 0.02, "5": 0.05}
MOST_BARS = 8


@needs(Action.READ)
def automation(request: HttpRequest) -> HttpResponse:
    collections = list(Collection.objects.open_to(request.user).order_by("pk"))
    name = request.GET.get("collection")
    if not (collection := next((each for each in collections if name in (None, each.name)), None)):
        raise Http404
    if request.method == "POST":
        _choose(request, collection)
        return redirect(request.get_full_path())
    tuning, evidence = Tuning.of(collection), spot_checks.evidence_of(collection)
    context = {
        "collections": collections,
        "collection": collection,
        "documents": evidence.documents,
        "measured": evidence.spot_checks[tuning.leeway],
        "choices": [_choice(key, evidence, tuning) for key in CHOICES],
        "costs": _costs(collection),
    }
    return render(request, "review/automation.html", context)


def _choose(request: HttpRequest, collection: Collection) -> None:
    if not may(request.user, Action.OPERATE):
        raise PermissionDenied
    if request.POST.get("error") not in CHOICES:
        raise BadRequest
    fitting.set_tolerated_error(collection, CHOICES[request.POST["error"]])
    messages.success(request, _("Saved. It applies to documents that are read from now on."))


def _choice(key: str, evidence: spot_checks.Evidence, tuning: Tuning) -> dict[str, Any]:
    """Describe what choosing this error would do today, by the function that then does it."""
    error = CHOICES[key]
    leeway = evidence.leeway_for(error)
    checks = evidence.spot_checks[spot_checks.DEFAULT].checked
    return {
        "key": key,
        "error": error,
        "is_chosen": error == tuning.tolerated_error,
        "passing": evidence.passing[leeway] / evidence.documents if evidence.documents else None,
        "leeway": leeway,
        "checks_lacking": max(spot_checks.checks_needed(error) - checks, 0) if error else 0,
    }


def _costs(collection: Collection) -> list[tuple[str, list[tuple[str, int]]]]:
    """Return the issuers and the fields with the most documents in doubt."""
    doubted = spot_checks.recent([collection]).exclude(doubted_fields=[])
    issuers = doubted.exclude(issuer="").values_list("issuer").annotate(count=Count("*")).order_by("-count", "issuer")
    fields: Counter[str] = Counter()
    for names, count in doubted.values_list("doubted_fields").annotate(count=Count("*")):
        fields.update(dict.fromkeys(map(label, names), count))
    return [
        (_("Suppliers that cost the most reviews"), list(issuers[:MOST_BARS])),
        (_("Fields that cost the most reviews"), fields.most_common(MOST_BARS)),
    ]
