"""Checks and stores approval rules and deputies, for the settings page and the API alike."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from booking import keys
from booking.approvals.progress import can_approve_in
from booking.master_data.table_files import as_code
from booking.models import ApprovalRule, Deputy
from documents.models import Collection
from documents.roles import ALLOWED, Action

NO_APPROVER = _("Name only accounts that have the approver role and may see this collection.")


def possible_approvers(collection: Collection) -> QuerySet[User]:
    roles = [role for role, actions in ALLOWED.items() if Action.APPROVE in actions]
    users = User.objects.filter(Q(groups__name__in=roles) | Q(is_superuser=True)).distinct()
    able = [user.pk for user in users if can_approve_in(user, collection.pk)]
    return User.objects.filter(pk__in=able).order_by("username")


def _one_person(label: Any) -> "forms.ModelChoiceField[User]":
    errors = {"invalid_choice": NO_APPROVER}
    return forms.ModelChoiceField(None, label=label, to_field_name="username", error_messages=errors)


class _OfCollection(forms.ModelForm):
    def __init__(self, collection: Collection, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.instance.collection, people = collection, possible_approvers(collection)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = people


class RuleForm(_OfCollection):
    above = forms.RegexField(
        r"^[0-9]{1,15}$",
        label=_("Totals above"),
        required=False,
        empty_value=None,
        error_messages={"invalid": _("Write a whole amount in digits alone, as in 10000.")},
        help_text=_("Leave a condition empty if it does not matter."),
    )
    currency = forms.RegexField(r"^[A-Z]{3}$", label=_("Currency"), initial="EUR")
    approvers: "forms.ModelMultipleChoiceField[User]" = forms.ModelMultipleChoiceField(
        None,
        label=_("Approvers"),
        to_field_name="username",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": NO_APPROVER},
        help_text=_("These are the accounts that have the approver role and may see this collection."),
    )
    needed = forms.IntegerField(label=_("How many of them must agree"), min_value=1, initial=1)

    class Meta:
        model = ApprovalRule
        fields = ["above", "currency", "cost_centre", "supplier", "approvers", "needed", "four_eyes"]
        labels = {
            "cost_centre": _("Cost centre"),
            "supplier": _("Supplier’s name or creditor number"),
            "four_eyes": _("Four eyes: whoever sent or changed a voucher cannot approve it"),
        }

    def clean_cost_centre(self) -> str:
        """Refuse a cost centre that no voucher can get, since its rule would silently cover nothing."""
        code, collection = as_code(self.cleaned_data["cost_centre"]), self.instance.collection
        listed = {keys.of_code(each) for each in collection.cost_centres.values_list("code", flat=True)}
        if code and listed and keys.of_code(code) not in listed:
            raise ValidationError(_("The list of cost centres does not have this one."))
        return code

    def clean_supplier(self) -> str:
        supplier = as_code(self.cleaned_data["supplier"])
        listed = self.instance.collection.suppliers
        if supplier.isdecimal() and not listed.filter(creditor_number__regex=f"^0*{int(supplier)}$").exists():
            raise ValidationError(_("The supplier list does not have this creditor number."))
        return supplier

    def clean(self) -> None:
        super().clean()
        approvers, needed = self.cleaned_data.get("approvers"), self.cleaned_data.get("needed", 0)
        if approvers and needed > len(approvers):
            self.add_error("needed", _("Name at least as many approvers as must agree."))


class DeputyForm(_OfCollection):
    approver, deputy = _one_person(_("Approver")), _one_person(_("Deputy"))

    class Meta:
        model = Deputy
        fields = ["approver", "deputy", "first_day", "last_day"]
        labels = {"first_day": _("First day"), "last_day": _("Last day")}
        widgets = {name: forms.DateInput({"type": "date"}) for name in ("first_day", "last_day")}

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if given.get("deputy") and given["deputy"] == given.get("approver"):
            self.add_error("deputy", _("A deputy must be another person."))
        if given.get("first_day") and given.get("last_day") and given["last_day"] < given["first_day"]:
            self.add_error("last_day", _("The last day is before the first."))
