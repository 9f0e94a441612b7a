"""The pages that find documents and take them out: search, export and the searchable PDF."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from documents import searchable_pdf
from documents.appliances.protocol import Failure
from documents.models import Collection, Filing
from documents.roles import Action
from extraction.exports import Export, sheets
from extraction.search.snippets import snippets_of
from extraction.selection import LONGEST_QUERY, Selection
from review import listing
from review.access import filing_or_404, needs
from review.notation import Notation
from review.sentences import label

KINDS = {
    "xlsx": (_("Excel workbook, with a sheet for each type and list"), {"format": "xlsx"}),
    "csv-de": (_("CSV for a German spreadsheet"), {"dialect": "de"}),
    "csv-en": (_("CSV for an English spreadsheet"), {"dialect": "en"}),
    "csv": (_("CSV for a program"), {}),
    "jsonl": (_("JSON lines, with each value's confidence and place"), {"format": "jsonl"}),
}


def _day(name: Any) -> forms.DateField:
    return forms.DateField(label=name, required=False, widget=forms.DateInput({"type": "date"}))


class Filters(forms.Form):
    q = forms.CharField(label=_("Words"), required=False, max_length=LONGEST_QUERY, widget=forms.SearchInput)
    collection = forms.ChoiceField(label=_("Collection"), required=False)
    schema = forms.ChoiceField(label=_("Type"), required=False)
    status = forms.ChoiceField(label=_("Status"), required=False)
    dated_from, dated_to = _day(_("Dated from")), _day(_("Dated until"))
    arrived_from, arrived_to = _day(_("Arrived from")), _day(_("Arrived until"))

    def __init__(self, request: HttpRequest, **defaults: str) -> None:
        super().__init__(defaults | request.GET.dict(), label_suffix="")
        collections = Collection.objects.open_to(request.user).order_by("name").values_list("name", "name")
        statuses = [(status, capfirst(name)) for status, name in Filing.Status.choices if status != Filing.Status.SPLIT]
        self.offer("collection", [("", _("All")), *collections])
        self.offer("schema", [("", _("All")), *((name, label(name)) for name in settings.SCHEMAS)])
        self.offer("status", [("all", _("All")), *statuses])

    def offer(self, field: str, choices: list[tuple[Any, Any]]) -> None:
        self.fields[field].choices = choices  # type: ignore[attr-defined]

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


class SearchForm(Filters):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


class ExportForm(Filters):
    kind = forms.ChoiceField(choices={kind: name for kind, (name, _how) in KINDS.items()}, widget=forms.RadioSelect)
    table = forms.ChoiceField(label=_("Rows in CSV"), required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, status="accepted", kind="xlsx")
        lists = [(name, f"{label(table.schema)}: {label(table.rows_of)}") for name, table in sheets.lists().items()]
        self.offer("table", [("", _("One for each document")), *lists])


@needs(Action.READ)
def search(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request, status="all")
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and (query := form.cleaned_data["q"]):
        visible = Filing.objects.visible_to(request.user).select_related("document")
        found = Selection(**form.given()).newest(visible, listing.PER_PAGE + 1, before=form.cleaned_data["before"])
        shown = found[: listing.PER_PAGE]
        summaries, snippets = listing.summaries(shown, Notation.of(request)), snippets_of(shown, query)
        context["hits"] = [(summary, snippets[summary.filing.pk]) for summary in summaries]
        context |= {"query": query, "further": shown[-1].pk if found != shown else None}
    return render(request, "search/search.html", context)


@needs(Action.READ)
def export(request: HttpRequest) -> HttpResponseBase:
    form, visible = ExportForm(request), Filing.objects.visible_to(request.user)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        wanted = Export.model_validate(form.given() | KINDS[form.cleaned_data["kind"]][1])
        if "download" in request.GET:
            return wanted.response(visible)
        context |= {"count": wanted.of(visible).count(), "left_out": wanted.left_out(visible)}
    return render(request, "exports/export.html", context)


@needs(Action.READ)
def pdf(request: HttpRequest, pk: int) -> HttpResponseBase:
    try:
        return searchable_pdf.download(filing_or_404(request, pk))
    except Failure:
        messages.error(request, gettext("No searchable PDF can be made of this document."))
        return redirect("review:document", pk)
