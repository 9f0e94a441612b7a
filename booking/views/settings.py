"""A collection's own names and VAT ids, its limit, its document types and its supplier list."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from booking import keys
from booking.master_data import policies, supplier_list
from booking.models import Policy
from booking.rules import rechecks, vouchers
from documents.models import Collection
from documents.roles import Action
from review.access import needs
from review.sentences import label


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
        choices=lambda: [(name, label(name)) for name in settings.SCHEMAS],
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Once one is ticked, whatever else arrives goes to review."),
    )
    suppliers = forms.FileField(
        label=_("Supplier list"),
        required=False,
        help_text=_("CSV or XLSX with the columns creditor number, name, VAT ID and IBAN. It replaces the list."),
    )
    forget_suppliers = forms.BooleanField(label=_("Remove the supplier list"), required=False)

    class Meta:
        model = Policy
        fields = ["own_names", "own_vat_ids", "review_above", "schemas"]

    def clean_own_vat_ids(self) -> list[str]:
        return list(filter(None, map(keys.of_code, self.cleaned_data["own_vat_ids"])))

    def clean_suppliers(self) -> dict[str, supplier_list.Listed]:
        try:
            return supplier_list.read(file) if (file := self.cleaned_data["suppliers"]) else {}
        except supplier_list.ListError as error:
            raise ValidationError(str(error)) from None


@needs(Action.OPERATE)
def edit(request: HttpRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=name)
    policy = policies.policy_of(collection)
    form = PolicyForm(request.POST or None, request.FILES or None, instance=policy, label_suffix="")
    if not policy.supplier_count:
        del form.fields["forget_suppliers"]
    if form.is_valid():
        with transaction.atomic():
            form.save()
            vouchers.decide_again(rechecks.after_settings_change(collection.pk))
            if form.cleaned_data["suppliers"] or form.cleaned_data.get("forget_suppliers"):
                policies.replace_suppliers(collection, form.cleaned_data["suppliers"])
        messages.success(request, _("Saved. It applies to every document that is decided from now on."))
        return redirect(request.path)
    return render(request, "booking/settings.html", {"collection": collection, "form": form, "policy": policy})
