"""The page for a collection's booking settings and its lists of master data."""

import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import MaxValueValidator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.dates import MONTHS
from django.utils.translation import gettext_lazy as _

from booking import keys
from booking.master_data import lists, policies
from booking.master_data.table_files import ListError
from booking.models import Policy
from documents.models import Collection
from documents.roles import Action
from extraction.schemas import names as schema_names
from review.access import needs
from review.sentences import label

_OF_RULES = ["own_names", "own_vat_ids", "own_ibans", "review_above", "schemas"]
_OF_CODING = ["chart", "consultant_number", "client_number", "account_length", "fiscal_year_start", "closed_until"]


class Lines(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class PolicyForm(forms.ModelForm):
    own_names = Lines(
        label=_("Our names"),
        required=False,
        help_text=_("One on each line. An invoice that is addressed to anyone else goes to review."),
    )
    own_vat_ids = Lines(label=_("Our VAT IDs"), required=False, help_text=_("One on each line."))
    review_above = forms.RegexField(
        r"^[0-9]{1,15}$",
        label=_("A person always looks at totals above"),
        required=False,
        empty_value=None,
        error_messages={"invalid": _("Write a whole amount in digits alone, as in 10000.")},
        help_text=_("In the document’s own currency."),
    )
    schemas = forms.MultipleChoiceField(
        label=_("Document types"),
        required=False,
        choices=lambda: [(name, label(name)) for name in schema_names()],
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Once one is ticked, whatever else arrives goes to review."),
    )
    suppliers = forms.FileField(
        label=_("Supplier list"),
        required=False,
        help_text=_("CSV or XLSX with the columns creditor number, name, VAT ID and IBAN. It replaces the list."),
    )
    forget_suppliers = forms.BooleanField(label=_("Remove the supplier list"), required=False)

    own_ibans = Lines(label=_("Our IBANs"), required=False, help_text=_("One on each line."))
    chart = forms.ChoiceField(
        label=_("Code vouchers by the chart"),
        required=False,
        choices=[("", _("none")), *Policy.Chart.choices],
        help_text=_("With a chart, a voucher is handed over only once it has its creditor, account and tax key."),
    )
    account_length = forms.TypedChoiceField(
        label=_("Digits of an account"), required=False, coerce=int, choices=[(n, n) for n in range(4, 9)]
    )
    fiscal_year_start = forms.TypedChoiceField(
        label=_("The fiscal year begins in"), required=False, coerce=int, choices=MONTHS.items()
    )
    closed_until = forms.DateField(
        label=_("The books are closed up to and including"),
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        validators=[MaxValueValidator(datetime.date(2099, 12, 31))],
        help_text=_("An earlier voucher is booked on the day after."),
    )
    accounts = forms.FileField(
        label=_("Chart of accounts"), required=False, help_text=_("With the columns account and name.")
    )
    cost_centres = forms.FileField(
        label=_("Cost centres"), required=False, help_text=_("With the columns cost centre and name.")
    )
    exchange_rates = forms.FileField(
        label=_("Exchange rates"),
        required=False,
        help_text=_("With the columns currency, date and rate, in units for one euro."),
    )

    class Meta:
        model = Policy
        fields = [*_OF_RULES, *_OF_CODING]
        labels = {"consultant_number": _("DATEV consultant number"), "client_number": _("DATEV client number")}

    field_order = [*_OF_RULES, "suppliers", "forget_suppliers", *_OF_CODING]

    def clean_own_vat_ids(self) -> list[str]:
        return list(filter(None, map(keys.of_code, self.cleaned_data["own_vat_ids"])))

    def clean_own_ibans(self) -> list[str]:
        return list(filter(None, map(keys.of_code, self.cleaned_data["own_ibans"])))

    def clean_account_length(self) -> int:
        return self.cleaned_data["account_length"] or self.instance.account_length

    def clean_fiscal_year_start(self) -> int:
        return self.cleaned_data["fiscal_year_start"] or self.instance.fiscal_year_start


@needs(Action.OPERATE)
def edit(request: HttpRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=name)
    policy = policies.policy_of(collection)
    form = PolicyForm(request.POST or None, request.FILES or None, instance=policy, label_suffix="")
    if not policy.supplier_count:
        del form.fields["forget_suppliers"]
    if form.is_valid() and (summaries := _saved(form, collection)):
        messages.success(request, " ".join(summaries))
        return redirect(request.path)
    return render(request, "booking/settings.html", {"collection": collection, "form": form, "policy": policy})


@transaction.atomic
def _saved(form: PolicyForm, collection: Collection) -> list[str]:
    """Save the settings and load the files, and say what was done. One faulty file leaves everything as it was."""
    summaries = [str(_("Saved. It applies to every document that is decided from now on."))]
    policies.change(collection, {name: form.cleaned_data[name] for name in form.Meta.fields})
    if form.cleaned_data.get("forget_suppliers"):
        policies.replace_suppliers(collection, {})
    for name, load in lists.LOADERS.items():
        try:
            summaries += [load(collection, file).summary] if (file := form.cleaned_data[name]) else []
        except ListError as error:
            form.add_error(name, str(error))
    if form.errors:
        transaction.set_rollback(True)
        return []
    return summaries
