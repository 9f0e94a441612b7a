"""The pages that find documents and take them out: search, export and the searchable PDF."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from documents.appliances.protocol import Failure
from documents.models import Filing
from documents.roles import Action
from exports import searchable_pdf, sheets
from exports.export import Export
from review import listing
from review.access import filing_or_404, needs
from review.filters import Filters
from review.notation import Notation
from review.sentences import label
from search.selection import Selection
from search.snippets import snippets_of

KINDS = {
    "xlsx": (_("Excel workbook, with a sheet for each type and list"), {"format": "xlsx"}),
    "csv-de": (_("CSV for a German spreadsheet"), {"dialect": "de"}),
    "csv-en": (_("CSV for an English spreadsheet"), {"dialect": "en"}),
    "csv": (_("CSV for a program"), {}),
    "jsonl": (_("JSON lines, with each value's confidence and place"), {"format": "jsonl"}),
}


class SearchForm(Filters):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**62)


class ExportForm(Filters):
    kind = forms.ChoiceField(choices={kind: name for kind, (name, _how) in KINDS.items()}, widget=forms.RadioSelect)
    table = forms.ChoiceField(label=_("Rows in CSV"), required=False)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request, status="accepted", kind="xlsx")
        lists = [(name, f"{label(table.schema)}: {label(table.rows_of)}") for name, table in sheets.lists().items()]
        self.offer("table", [("", _("One for each document")), *lists])

    def export(self) -> Export:
        how = KINDS[self.cleaned_data["kind"]][1]
        return Export.model_validate(self.given() | how | {"table": self.cleaned_data["table"]})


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
        wanted = form.export()
        if "download" in request.GET:
            return wanted.response(visible)
        context |= {"count": wanted.of(visible).count(), "left_out": wanted.left_out(visible)}
        context["refused"] = wanted.refused(visible)
    return render(request, "exports/export.html", context)


@needs(Action.READ)
def pdf(request: HttpRequest, pk: int) -> HttpResponseBase:
    try:
        return searchable_pdf.download(filing_or_404(request, pk))
    except Failure:
        messages.error(request, gettext("No searchable PDF can be made of this document."))
        return redirect("review:document", pk)
