"""Each collection's retention: what falls due, and a change that shows its effect before it is saved."""

import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from documents.models import Collection, Filing
from documents.roles import Action
from extraction import schemas
from privacy.models import Retention
from privacy.periods import with_last_day
from privacy.retention import RetentionPlan, plan
from privacy.views.documents import digest_of, summaries
from prompts.fields import Kind
from review import listing
from review.access import needs
from review.sentences import label

SOON = datetime.timedelta(days=30)
MOST_LISTED = 100
_BY_LAW = {"from_year_end": True, "is_minimum": True}
PRESETS: dict[str, tuple[Any, dict[str, Any]]] = {
    "vouchers": (_("German vouchers: 8 years"), {"months": 96, **_BY_LAW}),
    "letters": (_("German business letters: 6 years"), {"months": 72, **_BY_LAW}),
}


class RetentionForm(forms.ModelForm):
    months = forms.IntegerField(
        label=_("Period in months"), help_text=_("Empty: keep everything."), min_value=1, max_value=1200, required=False
    )
    date_fields = forms.MultipleChoiceField(
        label=_("Counted from"),
        help_text=_("The latest of these dates that is accepted. With none, from the document’s arrival."),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    from_year_end = forms.BooleanField(label=_("The period starts at the end of that year"), required=False)
    is_minimum = forms.BooleanField(label=_("The law demands this period, so nothing is erased sooner"), required=False)

    class Meta:
        model = Retention
        fields = ["months", "date_fields", "from_year_end", "is_minimum"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        specs = (spec for schema in schemas.every() for spec in schema.fields.values())
        dates = {spec.name: label(spec.name) for spec in specs if spec.kind is Kind.DATE}
        self.fields["date_fields"].choices = dates  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("is_minimum") and not self.cleaned_data.get("months"):
            raise forms.ValidationError(_("A statutory minimum needs a period."))


@needs(Action.ERASE)
def overview(request: HttpRequest) -> HttpResponse:
    collections = Collection.objects.open_to(request.user).select_related("retention").order_by("name")
    return render(request, "privacy/retentions.html", {"collections": collections})


@needs(Action.ERASE)
def edit(request: HttpRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=name)
    retention = Retention.objects.filter(collection=collection).first() or Retention(collection=collection)
    preset = PRESETS.get(request.GET.get("preset", ""), ("", {}))[1]
    context: dict[str, Any] = {"collection": collection, "presets": PRESETS}
    posted = request.POST if request.method == "POST" else None
    form = RetentionForm(posted, instance=retention, initial=preset, label_suffix="")
    if form.is_valid():  # This has put the new rule into `retention`, unsaved.
        planned = plan(retention, timezone.localdate())
        # What is confirmed is the plan that was shown, so a form or a collection that has changed since asks again.
        context["proposal"] = proposal = digest_of((form.cleaned_data, planned))
        if request.POST.get("confirmed") == proposal:
            form.save()
            messages.success(request, gettext("Saved."))
            return redirect("privacy:retentions")
    else:
        retention = Retention.objects.filter(collection=collection).first() or Retention(collection=collection)
        planned = plan(retention, timezone.localdate())
    return render(request, "privacy/retention.html", context | _effect(request, retention, planned) | {"form": form})


def _effect(request: HttpRequest, retention: Retention, now: RetentionPlan) -> dict[str, Any]:
    def listed(ids: list[int]) -> list[listing.Summary]:
        filings = Filing.objects.filter(pk__in=ids[:MOST_LISTED]).select_related("collection")
        return summaries(request, list(with_last_day(filings, retention).order_by("last_day", "pk"))) if ids else []

    soon = plan(retention, timezone.localdate() + SOON)
    lists = {"first": listed(soon.filings), "containers": listed(soon.containers), "kept": listed(soon.kept)}
    return {"now": now, "soon": soon, **lists}
