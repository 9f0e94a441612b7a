"""The editor's forms. A type is one flat list of rows, in which a column names its table."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from prompts.catalog import FieldSpec, declared_specs, first_fault, operand_kinds
from prompts.declared import checks, definition
from prompts.declared.definition import CheckKind, DeclaredCheck, DeclaredColumn, DeclaredField, Definition
from prompts.fields import NUMERIC, Kind
from review.sentences import label
from review.type_editor.names import name_from, wording_lost
from review.type_editor.proposals import Proposal

MOST_ROWS = 200
LARGEST_FILE = 2**20
KINDS = {
    Kind.TEXT: pgettext_lazy("kind", "Text"),
    Kind.NAME: pgettext_lazy("kind", "Name of a person or company"),
    Kind.ADDRESS: pgettext_lazy("kind", "Address"),
    Kind.IDENTIFIER: pgettext_lazy("kind", "Reference or code"),
    Kind.DATE: pgettext_lazy("kind", "Date"),
    Kind.AMOUNT: pgettext_lazy("kind", "Amount of money"),
    Kind.NUMBER: pgettext_lazy("kind", "Number"),
    Kind.CURRENCY: pgettext_lazy("kind", "Currency"),
    Kind.DURATION: pgettext_lazy("kind", "Duration"),
    Kind.IBAN: pgettext_lazy("kind", "IBAN"),
    Kind.VAT_ID: pgettext_lazy("kind", "VAT ID"),
    Kind.CHOICE: pgettext_lazy("kind", "One of several choices"),
}
CHECKS = {
    CheckKind.SUM_OF_ROWS: _("Column A adds up to B"),
    CheckKind.DATE_ORDER: _("Date A is not after date B"),
    CheckKind.SUM: _("A plus B is C"),
    CheckKind.DIFFERENCE: _("A minus B is C"),
    CheckKind.PRODUCT: _("A times B is C"),
    CheckKind.PERCENTAGE: _("A percent of B is C"),
}


class NameField(forms.CharField):
    """Takes any words, and gives the name that SQL and the API will use."""

    def clean(self, value: Any) -> str:
        name = name_from(words := super().clean(value))
        if words and not name:
            raise forms.ValidationError(_("A name needs a letter from A to Z."))
        if definition.is_reserved(name):
            raise forms.ValidationError(_("The name “%(name)s” is in use already."), params={"name": name})
        return name


class NewTypeForm(forms.Form):
    name = NameField(label=_("Name"), max_length=100)
    file = forms.FileField(label=_("Start from a type.json (optional)"), required=False)

    def clean_file(self) -> Definition:
        if not (file := self.cleaned_data["file"]):
            return Definition()
        try:
            return Definition.model_validate_json(file.read(LARGEST_FILE).removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            raise forms.ValidationError(first_fault(error)) from None


class _RowForm(forms.Form):
    """A row of a table, whose heading stands in for the labels."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label


class FieldRow(_RowForm):
    is_used = forms.BooleanField(label=_("Use"), required=False, initial=True)
    name = NameField(label=_("Name"), max_length=100, required=False)
    kind = forms.ChoiceField(label=pgettext_lazy("of a field", "Kind"), choices=list(KINDS.items()), initial=Kind.TEXT)
    choices = forms.CharField(label=_("Choices, with commas between them"), required=False, max_length=6000)
    table = NameField(label=_("Column of table"), max_length=100, required=False)
    description = forms.CharField(label=_("Description"), required=False, max_length=definition.LONGEST_DESCRIPTION)
    is_required = forms.BooleanField(label=_("Must be sure"), required=False, initial=True)
    many = forms.BooleanField(label=_("List"), required=False)

    def clean(self) -> dict[str, Any]:
        row = self.cleaned_data
        row["description"] = row.get("description") or wording_lost(self["name"].data or "")
        if row.get("kind") != Kind.CHOICE:
            return row | {"choices": []}
        choices = (
            re.sub(r"\W+", "_", words.strip().casefold()).strip("_") for words in row.get("choices", "").split(",")
        )
        row["choices"] = list(dict.fromkeys(filter(None, choices)))
        if row.get("is_used") and not row["choices"]:
            raise forms.ValidationError(_("Name the choices."))
        return row


class CheckRow(_RowForm):
    kind = forms.ChoiceField(label=_("Rule"), choices=[("", "–"), *CHECKS.items()], required=False)
    first = forms.ChoiceField(label="A", required=False)
    second = forms.ChoiceField(label="B", required=False)
    third = forms.ChoiceField(label="C", required=False)

    def __init__(self, *args: Any, operands: Iterable[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [("", "–"), *((name, " · ".join(map(label, name.split(".")))) for name in operands)]
        fields: dict[str, Any] = self.fields
        for name in ("first", "second", "third"):
            fields[name].choices = choices


class TypeForm(forms.Form):
    """The whole editor: this form, its `rows` and its `checks`. Once it is valid, `wanted` is the new definition."""

    after = forms.IntegerField(widget=forms.HiddenInput, min_value=0)
    description = forms.CharField(
        label=_("What it is, in one sentence"), required=False, max_length=definition.LONGEST_DESCRIPTION
    )
    instructions = forms.CharField(
        label=_("Further instructions for a language model"),
        required=False,
        max_length=definition.LONGEST_INSTRUCTIONS,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(
        self,
        data: QueryDict | None,
        stored: Definition,
        *,
        number: int,
        installed_fields: dict[str, FieldSpec],
        proposals: Sequence[Proposal] = (),
    ) -> None:
        initial = {"after": number, "description": stored.description, "instructions": stored.instructions}
        super().__init__(data, initial=initial, label_suffix="")
        self.stored, self.wanted, self.installed_fields = stored, stored, installed_fields
        rows = _rows_of(stored)
        taken = {(row["table"], row["name"]) for row in rows} | {("", name) for name in installed_fields}
        is_first_time = not stored.fields and not stored.extends
        proposed = [
            vars(proposal)
            | {"name": proposal.name or f"field_{place}", "description": wording_lost(proposal.caption)}
            | {"is_used": is_first_time, "is_required": not stored.extends}
            for place, proposal in enumerate(proposals, 1)
            if (proposal.table, proposal.name) not in taken
        ]
        row_set = forms.formset_factory(FieldRow, extra=0, max_num=MOST_ROWS, validate_max=True)
        blank = {"is_required": not stored.extends}
        self.rows = row_set(data, prefix="fields", initial=None if data else [*rows, *proposed, blank])
        self.blank_row = FieldRow(prefix="fields-__prefix__", initial=blank)
        kinds = operand_kinds(installed_fields | declared_specs(stored.without_retired()))
        operands = [name for name, kind in kinds.items() if kind in (*NUMERIC, Kind.DATE)]
        check_set = forms.formset_factory(CheckRow, max_num=definition.MOST_CHECKS, validate_max=True)
        chosen = [dict(zip(CheckRow.base_fields, [c.kind, *c.operands], strict=False)) for c in stored.checks]
        self.checks = check_set(
            data, prefix="checks", initial=None if data else chosen, form_kwargs={"operands": operands}
        )
        self.has_operands = len(operands) > 1

    def clean(self) -> None:
        if not all([self.rows.is_valid(), self.checks.is_valid()]):
            raise forms.ValidationError(_("Nothing was saved. Correct the rows that are marked."))
        try:
            self.wanted = Definition(
                extends=self.stored.extends,
                description=self.cleaned_data.get("description", ""),
                instructions=self.cleaned_data.get("instructions", ""),
                fields=self._declared_fields(),
            )
        except ValidationError as error:
            raise forms.ValidationError(first_fault(error)) from None
        kinds = operand_kinds(self.installed_fields | declared_specs(self.wanted))
        for form in self.checks:
            kind, *operands = (form.cleaned_data.get(name) for name in CheckRow.base_fields)
            check = DeclaredCheck.model_construct(kind=kind and CheckKind(kind), operands=list(filter(None, operands)))
            if kind and not checks.fits(check, kinds):
                sentence = gettext("The rule “%(rule)s” does not fit the fields chosen for it.")
                raise forms.ValidationError(sentence % {"rule": CHECKS[check.kind]})
            self.wanted.checks += [check] if kind else []

    def _declared_fields(self) -> list[DeclaredField]:
        fields: list[DeclaredField] = []
        described = {field.name: field.description for field in self.stored.fields if field.columns}
        for row in (form.cleaned_data for form in self.rows):
            if not (row.get("is_used") and row["name"]):
                continue
            own = {key: row[key] for key in ("name", "kind", "description", "choices")}
            if not (name := row["table"]):
                fields.append(DeclaredField(**own, required=row["is_required"], many=row["many"]))
                continue
            if not (table := next((field for field in fields if field.name == name and field.columns), None)):
                fields.append(table := DeclaredField(name=name, description=described.get(name, ""), required=False))
            table.columns.append(DeclaredColumn(**own))
            table.required |= row["is_required"]
        return fields


def _rows_of(stored: Definition) -> list[dict[str, Any]]:
    return [
        {
            "name": column.name,
            "kind": column.kind,
            "description": column.description,
            "choices": ", ".join(column.choices),
            "table": field.name if field.columns else "",
            "is_required": field.required,
            "many": field.many and not field.columns,
            "is_used": not (field.retired or column.retired),
            "is_retired": field.retired or column.retired,
        }
        for field in stored.fields
        for column in field.columns or [field]
    ]
