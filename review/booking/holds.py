"""The pages on which a clerk decides what the routine Enter must not: a duplicate, a new IBAN, an amendment."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from documents.appliances.results import storable
from documents.models import Filing
from documents.roles import Action
from extraction.booking import actions, keys, payees, snapshots
from extraction.booking.books import Books
from review import claims, listing
from review.access import View, filing_or_404, needs, user_of
from review.notation import Notation
from review.sentences import label

LONGEST_NOTE = 2000
COMPARED = ("kind", "seller_name", "seller_vat_id", "number", "date", "total", "currency", "iban")
Page = Callable[[HttpRequest, Books], HttpResponse | None]


def deciding(page: Page) -> View:
    """The page gets the filing's books. When it has nothing left to ask, the clerk goes back to the desk."""

    @wraps(page)
    def view(request: HttpRequest, pk: int) -> HttpResponse:
        filing = filing_or_404(request, pk)
        record = filing.records.filter(is_current=True).first()
        try:
            if record and _is_open(filing) and (response := page(request, Books(filing, record))):
                return response
        except actions.Refused as error:
            messages.error(request, str(error))
            return redirect(request.path)
        if filing.status == Filing.Status.REVIEW:
            return redirect("review:desk", pk)
        is_in_a_run = request.method == "POST" and claims.open_reviews(user_of(request)).exists()
        return redirect("review:start") if is_in_a_run else redirect("review:document", pk)

    return needs(Action.CORRECT)(view)


def twins_in_use(twins: list[int]) -> list[Filing]:
    """A restricted one still holds its copy back, but is not shown."""
    found = Filing.objects.in_use().in_bulk(twins)
    return [found[pk] for pk in twins if pk in found]


@deciding
def duplicate(request: HttpRequest, books: Books) -> HttpResponse | None:
    filing, user = books.filing, user_of(request)
    if request.method == "POST":
        asked, choice = request.POST.get("twin", ""), request.POST.get("keep")
        twin = filing_or_404(request, int(asked) if asked.isdecimal() and len(asked) < 19 else 0)
        if choice == "both":
            actions.keep_both(filing, twin, user=user)
        elif choice in ("this", "twin"):
            actions.keep(filing, twin, keep_twin=choice == "twin", user=user)
        return None
    if not (twins := twins_in_use(books.twins)):
        return None
    twin, notation = filing_or_404(request, twins[0].pk), Notation.of(request)
    sides = [_side(books, notation), _side(Books(twin, twin.records.get(is_current=True)), notation)]
    for side, other in (sides, sides[::-1]):
        side["facts"] = [(name, text, text != other["values"].get(name)) for name, text in side["values"].items()]
        side["can_be_kept"] = not other["is_handed_over"]
    sides[0]["choice"], sides[1]["choice"] = "this", "twin"
    context = {"filing": filing, "twin": twin, "sides": sides, "more": len(books.twins) - 1}
    return render(request, "booking/duplicate.html", context)


@deciding
def iban(request: HttpRequest, books: Books) -> HttpResponse | None:
    if request.method == "POST":
        actions.confirm_iban(books.filing, request.POST.get("iban", ""), _note(request), user=user_of(request))
        return None
    if not books.doubts_iban or not (value := books.value("iban")):
        return None
    has_list = books.policy.supplier_count
    known = [each for s in books.suppliers for each in s.ibans] if has_list else payees.earlier_ibans(books.entry)
    context = {"filing": books.filing, "books": books, "has_list": has_list, "known": known, "page": value.page or 1}
    return render(request, "booking/iban.html", context | {"seller": books.text("seller_name")})


@deciding
def amendment(request: HttpRequest, books: Books) -> HttpResponse | None:
    filing, user, seen = books.filing, user_of(request), request.POST.get("seen", "")
    if request.method == "POST":
        match request.POST.get("do"):
            case "amend":
                actions.amend(filing, _note(request), seen=seen, user=user)
            case "take":
                actions.take_new_reading(filing, _note(request), seen=seen, user=user)
            case "keep":
                actions.keep_old_reading(filing, seen=seen, user=user)
        return None
    if not (changes := books.changes or books.disputes):
        return None
    context = {"filing": filing, "changes": changes, "seen": snapshots.digest(changes), "by_machine": not books.changes}
    return render(request, "booking/amendment.html", context | {"voucher_id": keys.voucher_id(filing.document_id)})


def _is_open(filing: Filing) -> bool:
    return filing.status in (Filing.Status.ACCEPTED, Filing.Status.REVIEW)


def _side(books: Books, notation: Notation) -> dict[str, Any]:
    values = {}
    if books.schema and books.rules:
        for part in COMPARED:
            if field := getattr(books.rules.parts, part):
                values[label(field)] = notation.show(books.schema.fields[field], books.text(part))
    return {
        "summary": listing.summaries([books.filing], notation)[0],
        "values": values,
        "is_handed_over": bool(books.latest and books.latest.content),
    }


def _note(request: HttpRequest) -> str:
    return storable(request.POST.get("note", ""))[:LONGEST_NOTE]
