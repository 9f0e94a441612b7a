"""The form in which people choose a selection of filings, shared by the list, search and export pages."""

from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from documents.models import Collection, Filing
from extraction import schemas
from review.sentences import label
from search.selection import LONGEST_QUERY, NO_SCHEMA

NO_TYPE = _("No known type")


def _day(name: Any) -> forms.DateField:
    return forms.DateField(label=name, required=False, widget=forms.DateInput({"type": "date"}))


def _amount(name: Any) -> forms.DecimalField:
    widget = forms.NumberInput({"step": "any"})
    return forms.DecimalField(label=name, required=False, max_digits=16, decimal_places=2, widget=widget)


class Filters(forms.Form):
    lists_containers = False

    q = forms.CharField(label=_("Words"), required=False, max_length=LONGEST_QUERY, widget=forms.SearchInput)
    collection = forms.ChoiceField(label=_("Collection"), required=False)
    schema = forms.ChoiceField(label=_("Type"), required=False)
    status = forms.ChoiceField(label=_("Status"), required=False)
    dated_from, dated_to = _day(_("Dated from")), _day(_("Dated until"))
    arrived_from, arrived_to = _day(_("Arrived from")), _day(_("Arrived until"))
    supplier = forms.CharField(label=_("Supplier"), required=False, max_length=100)
    amount_from, amount_to = _amount(_("Amount from")), _amount(_("Amount up to"))

    def __init__(self, request: HttpRequest, **defaults: str) -> None:
        super().__init__(defaults | request.GET.dict(), label_suffix="")
        collections = Collection.objects.open_to(request.user).order_by("name").values_list("name", "name")
        statuses = [status for status in Filing.Status if self.lists_containers or status != Filing.Status.SPLIT]
        types = [(name, label(name)) for name in schemas.names()]
        self.offer("collection", [("", _("All")), *collections])
        self.offer("schema", [("", _("All")), *types, (NO_SCHEMA, NO_TYPE)])
        self.offer("status", [("all", _("All")), *((status.value, capfirst(status.label)) for status in statuses)])

    def offer(self, field: str, choices: list[tuple[Any, Any]]) -> None:
        self.fields[field].choices = choices  # type: ignore[attr-defined]

    def given(self) -> dict[str, Any]:
        """Return the filters that are set, for a `Selection`."""
        own = {name: value for name, value in self.cleaned_data.items() if name in Filters.base_fields}
        return {name: value for name, value in own.items() if value not in (None, "")}

    def export_url(self) -> str:
        """Link to the export of this selection. Unless a status was chosen, it takes only accepted documents."""
        filters = self.given()
        if filters.get("status") == "all":
            del filters["status"]
        return f"{reverse('export')}?{urlencode(filters)}"


def recent_months() -> list[dict[str, Any]]:
    """Return this month and the last, each with its first and last day."""
    first = timezone.localdate().replace(day=1)
    first_of_next, end_of_last = (first + timedelta(31)).replace(day=1), first - timedelta(1)
    spans = [
        (_("Dated last month"), end_of_last.replace(day=1), end_of_last),
        (_("Dated this month"), first, first_of_next - timedelta(1)),
    ]
    return [{"label": name, "first": start.isoformat(), "last": end.isoformat()} for name, start, end in spans]
