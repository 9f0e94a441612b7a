"""The pages of order matching: an invoice beside its order, and a collection's orders and tolerances."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from booking.master_data.table_files import ListError
from booking.models import MatchingSettings, OrderLine, ReceivedLine
from booking.orders import actions, matching, statement
from booking.rules.actions import Refused
from booking.rules.vouchers import Voucher
from booking.views.holds import LONGEST_NOTE
from documents.appliances.results import storable
from documents.models import Collection, Filing
from documents.roles import Action
from review.access import filing_or_404, needs, user_of

LOADERS = {"orders": actions.load_orders, "receipts": actions.load_receipts}


class MatchingForm(forms.ModelForm):
    class Meta:
        model = MatchingSettings
        fields = ["price_tolerance", "quantity_tolerance", "demands_order", "demands_receipt"]
        labels = {
            "price_tolerance": _("A price may differ by this percentage"),
            "quantity_tolerance": _("A quantity may be higher by this percentage"),
            "demands_order": _("Hold every voucher that names no order"),
            "demands_receipt": _("Hold an invoice until its order has a goods receipt"),
        }


@needs(Action.CORRECT)
def compare(request: HttpRequest, pk: int) -> HttpResponse:
    filing = filing_or_404(request, pk)
    if request.method == "POST":
        return _rule(request, filing)
    record = filing.records.filter(is_current=True).first()
    is_open = filing.status in (Filing.Status.ACCEPTED, Filing.Status.REVIEW)
    if not (record and is_open and (match := matching.match_of(voucher := Voucher(filing, record)))):
        return redirect("review:document", pk)
    context = {"filing": filing, "match": statement.of_match(match), "has_left": bool(voucher.latest)}
    return render(request, "booking/orders/compare.html", context)


def _rule(request: HttpRequest, filing: Filing) -> HttpResponse:
    try:
        if "take_back" in request.POST:
            actions.take_back_release(filing, user=user_of(request))
        else:
            reason = storable(request.POST.get("note", ""))[:LONGEST_NOTE]
            actions.release(filing, reason, seen=request.POST.get("seen", ""), user=user_of(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    return redirect("review:desk" if filing.status == Filing.Status.REVIEW else "review:document", filing.pk)


@needs(Action.OPERATE)
def settings(request: HttpRequest, name: str) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.open_to(request.user), name=name)
    stored, wanted = matching.settings_if_on(collection.pk), request.POST.get("do")
    form = MatchingForm(request.POST if wanted == "save" else None, instance=stored, label_suffix="")
    if wanted in LOADERS and (file := request.FILES.get("file")):
        try:
            messages.success(request, LOADERS[wanted](collection, file).summary)
        except ListError as error:
            messages.error(request, str(error))
    elif wanted == "off":
        actions.switch_off(collection)
    elif form.is_valid():
        actions.set_up(collection, **form.cleaned_data)
        messages.success(request, _("Saved. It applies to every voucher that has not been handed over."))
    else:
        counts = {
            "order_lines": OrderLine.objects.filter(collection=collection).count(),
            "received_lines": ReceivedLine.objects.filter(collection=collection).count(),
        }
        context = {"collection": collection, "form": form, "is_on": bool(stored), **counts}
        return render(request, "booking/orders/settings.html", context)
    return redirect(request.path)
