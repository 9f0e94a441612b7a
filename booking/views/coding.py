"""The pages on which a clerk codes a voucher and adds its seller to the supplier list."""

import re
from collections import Counter
from decimal import Decimal
from itertools import islice, zip_longest
from typing import NamedTuple

from django.contrib import messages
from django.db.models import Max
from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import ValidationError

from booking.coding import actions, current
from booking.coding.charts import IMPORT_VAT
from booking.coding.current import VoucherCoding
from booking.coding.splits import MOST_CHOICES, Choice, Unsplittable
from booking.rules.actions import Refused
from booking.rules.vouchers import Voucher
from booking.views.holds import deciding, note_in
from documents.models import Filing
from documents.roles import Action
from extraction import schemas
from prompts.catalog import FieldSpec
from review.access import filing_or_404, needs, user_of
from review.notation import Notation

SPARE_ROWS, MOST_OFFERED = 2, 5000
TAX_LABELS = {
    "vat_19": gettext_lazy("Input VAT 19 %"),
    "vat_7": gettext_lazy("Input VAT 7 %"),
    "intra_eu": gettext_lazy("Intra-EU purchase 19 %"),
    "intra_eu_7": gettext_lazy("Intra-EU purchase 7 %"),
    "reverse_charge_eu": gettext_lazy("Reverse charge: service from the EU"),
    "reverse_charge_abroad": gettext_lazy("Reverse charge: other seller abroad"),
    "reverse_charge_building": gettext_lazy("Reverse charge: building work"),
    "import_vat": gettext_lazy("Import VAT"),
    "none": gettext_lazy("No input VAT"),
}


class FormRow(NamedTuple):
    """A choice as the form shows it and as it is typed."""

    account: str = ""
    cost_centre: str = ""
    tax: str = ""
    rate: str = ""
    amount: str = ""
    lines: str = ""


@needs(Action.CORRECT)
def code(request: HttpRequest, pk: int) -> HttpResponse:
    filing, notation = filing_or_404(request, pk), Notation.of(request)
    coding = current.codings_of(filing.collection_id, [filing.pk]).get(filing.pk)
    schema = coding and schemas.named(coding.facts.snapshot.schema)
    if not coding or not schema:
        raise Http404
    amounts = schema.fields[coding.facts.rules.parts.total]
    rows, creditor, error = _rows_of(coding, amounts, notation), coding.creditor_number, ""
    if request.method == "POST":
        typed = zip_longest(*(request.POST.getlist(name) for name in FormRow._fields), fillvalue="")
        rows = [FormRow(*(cell.strip() for cell in row)) for row in islice(typed, MOST_CHOICES)]
        rows = [row for row in rows if row.account or row.cost_centre or row.amount or row.lines]
        creditor, seen = request.POST.get("creditor", ""), request.POST.get("seen", "")
        try:
            choices = [_choice(row, amounts, notation) for row in rows]
            if "more" not in request.POST:
                actions.code(
                    filing, choices, user=user_of(request), creditor=creditor, note=note_in(request), seen=seen
                )
                messages.success(request, _("The coding is saved."))
                return _back(request, filing)
        except (Unsplittable, Refused) as refusal:
            error = str(refusal)
    collection = filing.collection
    context = {
        "filing": filing,
        "coding": coding,
        "rows": rows + [FormRow()] * SPARE_ROWS,
        "creditor": creditor,
        "error": error,
        "taxes": TAX_LABELS,
        "rates": list(dict.fromkeys(_rate_text(share.rate) for share in coding.shares if share.rate is not None)),
        "accounts": collection.ledger_accounts.order_by(Length("number"), "number")[:MOST_OFFERED],
        "cost_centres": collection.cost_centres.order_by("code")[:MOST_OFFERED],
        "is_booked": filing.journal_lines.exists(),
    }
    return render(request, "booking/coding.html", context)


@deciding
def add_supplier(request: HttpRequest, voucher: Voucher) -> HttpResponse | None:
    filing = voucher.filing
    if request.method == "POST":
        number, iban = request.POST.get("creditor", ""), request.POST.get("iban", "")
        try:
            actions.add_supplier(filing, number, user=user_of(request), iban=iban, how=note_in(request))
        except Unsplittable as error:
            raise Refused(str(error)) from None
        return None
    if not actions.can_add_supplier(voucher):
        return None
    digits = voucher.policy.account_length + 1
    numbers = filing.collection.suppliers.filter(creditor_number__regex=f"^[1-9][0-9]{{{digits - 2}}}[0-9]$")
    highest = numbers.exclude(creditor_number__startswith="9" * (digits - 1)).aggregate(last=Max("creditor_number"))
    context = {
        "filing": filing,
        "voucher": voucher,
        "seller": voucher.text("seller_name"),
        "needs_check": actions.needs_account_check(voucher),
        "next_number": str(int(highest["last"]) + 1) if highest["last"] else "",
    }
    return render(request, "booking/supplier.html", context)


def _rows_of(coding: VoucherCoding, amounts: FieldSpec, notation: Notation) -> list[FormRow]:
    """Return the splits as choices that make them again. The last at each rate has no amount, and takes the rest."""
    rows, left = [], Counter(split.rate for split in coding.splits if split.tax != IMPORT_VAT)
    for split in coding.splits:
        left[split.rate] -= split.tax != IMPORT_VAT
        is_rest = split.tax != IMPORT_VAT and not left[split.rate]
        amount = "" if is_rest or split.lines else notation.show(amounts, f"{split.amount:.2f}")
        lines = ", ".join(map(str, split.lines))
        rows.append(FormRow(split.account, split.cost_centre, split.tax, _rate_text(split.rate), amount, lines))
    return rows


def _choice(row: FormRow, amounts: FieldSpec, notation: Notation) -> Choice:
    meanings = notation.meanings(amounts, row.amount) if row.amount else [None]
    if len(meanings) != 1:
        raise Unsplittable(notation.advice(amounts))
    if not re.fullmatch(r"[0-9,; ]{0,1000}", row.lines):
        raise Unsplittable(_("Name lines by their numbers, as in 1, 3."))
    read = {"rate": row.rate or None, "amount": meanings[0], "lines": re.findall("[0-9]+", row.lines)}
    try:
        return Choice.model_validate(row._asdict() | read)
    except ValidationError:
        raise Unsplittable(_("An entry is too long, or an amount has more than two decimals.")) from None


def _rate_text(rate: Decimal | None) -> str:
    return "" if rate is None else f"{rate.normalize():f}"


def _back(request: HttpRequest, filing: Filing) -> HttpResponse:
    if request.GET.get("from") == "handovers":
        return redirect("booking:handovers")
    return redirect("review:desk" if filing.status == Filing.Status.REVIEW else "review:document", filing.pk)
