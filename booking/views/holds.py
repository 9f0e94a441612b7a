"""The pages on which a clerk rules on duplicates, IBANs, earlier invoices and amendments."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from booking import keys, snapshots
from booking.rules import actions, payees
from booking.rules.vouchers import Voucher
from documents.appliances.results import storable
from documents.models import Filing
from documents.roles import Action
from extraction.models import Record
from review import claims, listing
from review.access import View, filing_or_404, needs, user_of
from review.notation import Notation
from review.sentences import label

LONGEST_NOTE = 2000
COMPARED = ("kind", "seller_name", "seller_vat_id", "number", "date", "total", "currency", "iban")
Page = Callable[[HttpRequest, Voucher], HttpResponse | None]


def deciding(page: Page) -> View:
    """Make a view of a page that takes a voucher. When it returns None, the clerk goes back to the desk."""

    @wraps(page)
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        filing = filing_or_404(request, pk)
        record = filing.records.filter(is_current=True).first()
        try:
            if record and _is_open(filing) and (response := page(request, Voucher(filing, record))):
                return response
        except actions.Refused as error:
            messages.error(request, str(error))
            return redirect(request.path)
        if request.method == "POST":
            _tell_of_doubted_values(request, filing)
        if filing.status == Filing.Status.REVIEW:
            return redirect("review:desk", pk)
        is_in_a_run = request.method == "POST" and claims.open_reviews(user_of(request)).exists()
        return redirect("review:start") if is_in_a_run else redirect("review:document", pk)

    return needs(Action.CORRECT)(view)


def _tell_of_doubted_values(request: HttpRequest, filing: Filing) -> None:
    """Name the values that stay empty in the rows of the documents that this ruling has left accepted."""
    named = [int(pk) for name in ("twin", "later", "earlier") for pk in request.POST.getlist(name) if _is_id(pk)]
    in_view = Filing.objects.visible_to(request.user).filter(pk__in=[filing.pk, *named], status=Filing.Status.ACCEPTED)
    for record in Record.objects.filter(filing__in=in_view, is_current=True).select_related("filing"):
        doubted = record.current_values.filter(accepted=False).exclude(value=None).values_list("field", flat=True)
        if fields := ", ".join(sorted(set(map(label, doubted)))):
            sentence = _("%(voucher)s is accepted, but these values are in doubt and stay empty: %(fields)s.")
            told = sentence % {"voucher": keys.voucher_id(record.filing.document_id), "fields": fields}
            desk = reverse("review:desk", args=[record.filing_id])
            messages.warning(request, format_html('{} <a href="{}">{}</a>', told, desk, _("Confirm them at the desk")))


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < 19


def twins_in_use(twins: list[int]) -> list[Filing]:
    """Return those of these filings that may be shown. A restricted one still holds its copy back."""
    found = Filing.objects.in_use().in_bulk(twins)
    return [found[pk] for pk in twins if pk in found]


@deciding
def duplicate(request: HttpRequest, voucher: Voucher) -> HttpResponse | None:
    filing, user = voucher.filing, user_of(request)
    if request.method == "POST":
        twin, choice = _filing_named(request, request.POST.get("twin", "")), request.POST.get("keep")
        if choice == "both":
            actions.keep_both(filing, twin, user=user)
        elif choice in ("this", "twin"):
            actions.keep(filing, twin, keep_twin=choice == "twin", user=user, all_pages="all_pages" in request.POST)
        return None
    if not (twins := twins_in_use(voucher.twins)):
        return None
    twin, notation = filing_or_404(request, twins[0].pk), Notation.of(request)
    sides = [_side(voucher, notation), _side(Voucher(twin, twin.records.get(is_current=True)), notation)]
    for side, other in (sides, sides[::-1]):
        side["facts"] = [(name, text, text != other["values"].get(name)) for name, text in side["values"].items()]
        side["can_be_kept"] = not other["is_handed_over"] and not other["holds_several"]
        side["is_longer"] = actions.has_more_pages(side["summary"].filing, other["summary"].filing)
    sides[0]["choice"], sides[1]["choice"] = "this", "twin"
    context = {"filing": filing, "twin": twin, "sides": sides, "more": len(voucher.twins) - 1}
    return render(request, "booking/duplicate.html", context)


@deciding
def iban(request: HttpRequest, voucher: Voucher) -> HttpResponse | None:
    if request.method == "POST":
        actions.confirm_iban(voucher.filing, request.POST.get("iban", ""), note_in(request), user=user_of(request))
        return None
    if not voucher.doubts_iban or not voucher.rules:
        return None
    value = voucher.value("iban") or voucher.record.values.get(field=voucher.rules.parts.iban)
    has_list = voucher.policy.supplier_count
    known = [each for s in voucher.suppliers for each in s.ibans] if has_list else payees.earlier_ibans(voucher.payee)
    context = {
        "filing": voucher.filing,
        "voucher": voucher,
        "has_list": has_list,
        "known": known,
        "page": value.page or 1,
    }
    return render(request, "booking/iban.html", context | {"seller": voucher.text("seller_name")})


@deciding
def earlier(request: HttpRequest, voucher: Voucher) -> HttpResponse | None:
    """Show a corrected or final invoice beside the earlier ones that it may replace, adjust or include."""
    filing, user = voucher.filing, user_of(request)
    if request.method == "POST":
        if "reconsider" in request.POST:
            actions.reconsider(filing, user=user)
            return redirect(request.path)
        actions.relate(filing, _filing_named(request, request.POST.get("later", "")), _relations(request), user=user)
        return None
    if not (pairing := voucher.pairing):
        return (
            render(request, "booking/reconsider.html", {"filing": filing}) if actions.can_reconsider(voucher) else None
        )
    paired = [pairing.later.pk, *(each.pk for each in pairing.earlier)]
    shown, notation = twins_in_use(paired), Notation.of(request)
    if len(shown) < min(len(paired), 2) or shown[0].pk != pairing.later.pk:
        messages.error(request, _("It belongs to a document whose use is restricted. Ask your privacy officer."))
        return None
    sides = []
    for each in shown:
        record = filing_or_404(request, each.pk).records.get(is_current=True)
        sides.append(_side(Voucher(each, record), notation, also=("preceding", "prepaid")))
    context = {"filing": filing, "later": sides[0], "earlier": sides[1:], "is_correction": pairing.is_correction}
    return render(request, "booking/earlier.html", context)


def _relations(request: HttpRequest) -> dict[Filing, actions.Relation]:
    try:
        return {
            _filing_named(request, pk): actions.Relation(request.POST.get(f"relation-{pk}", ""))
            for pk in request.POST.getlist("earlier")
        }
    except ValueError:
        raise actions.Refused(_("Choose for each earlier invoice what becomes of it.")) from None


@deciding
def amendment(request: HttpRequest, voucher: Voucher) -> HttpResponse | None:
    filing, user, seen = voucher.filing, user_of(request), request.POST.get("seen", "")
    if request.method == "POST":
        match request.POST.get("do"):
            case "amend":
                actions.amend(filing, note_in(request), seen=seen, user=user)
            case "take":
                actions.take_new_reading(filing, note_in(request), seen=seen, user=user)
            case "keep":
                actions.keep_old_reading(filing, seen=seen, user=user)
        return None
    if not (changes := voucher.changes or voucher.disputes):
        return None
    context = {
        "filing": filing,
        "changes": changes,
        "seen": snapshots.digest(changes),
        "by_machine": not voucher.changes,
    }
    context["is_lost"] = bool(voucher.latest and voucher.latest.is_lost)
    return render(request, "booking/amendment.html", context | {"voucher_id": keys.voucher_id(filing.document_id)})


def _filing_named(request: HttpRequest, pk: str) -> Filing:
    return filing_or_404(request, int(pk) if _is_id(pk) else 0)


def _is_open(filing: Filing) -> bool:
    return filing.status in (Filing.Status.ACCEPTED, Filing.Status.REVIEW)


def _side(voucher: Voucher, notation: Notation, also: tuple[str, ...] = ()) -> dict[str, Any]:
    values = {}
    if voucher.schema and voucher.rules:
        for part in (*COMPARED, *also):
            if field := getattr(voucher.rules.parts, part):
                values[label(field)] = notation.show(voucher.schema.fields[field], voucher.text(part))
    return {
        "summary": listing.summaries([voucher.filing], notation)[0],
        "values": values,
        "is_handed_over": bool(voucher.latest and voucher.latest.stands),
        "holds_several": actions.holds_several(voucher.filing),
    }


def note_in(request: HttpRequest) -> str:
    return storable(request.POST.get("note", ""))[:LONGEST_NOTE]
