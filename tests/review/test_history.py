"""History and the dashboard, as they are derived from acts."""

import re

import pytest
from django.db import transaction
from django.utils.html import strip_tags

from booking.rules import actions
from documents import acts
from documents.acts import Kind
from documents.status import set_status
from extraction.findings import Finding
from review import decisions, row_changes
from review.row_changes import RowChange
from tests.booking import vouchers
from tests.review.papers import ROWS, invoice

DESK, CHAIR, DELIVERY = ROWS


@pytest.fixture
def clerk(member, client):
    client.force_login(user := member("reviewer", name="lee"))
    return user


def history(client, filing, language="en"):
    page = client.get(f"/documents/{filing.pk}/history/", headers={"Accept-Language": language})
    return " ".join(strip_tags(page.text).split())


def cells(*rows):
    return [
        Finding(field="line_items", row=number, column=column, value=value)
        for number, row in enumerate(rows)
        for column, value in zip(["description", "amount"], row, strict=True)
    ]


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        ([CHAIR, DELIVERY], [RowChange(1, DESK, None)]),
        ([DESK, CHAIR], [RowChange(3, DELIVERY, None)]),
        ([("Lamp", "9.00"), *ROWS], [RowChange(1, None, ("Lamp", "9.00"))]),
        ([DESK, ("Lamp", "9.00"), DELIVERY], [RowChange(2, CHAIR, None), RowChange(2, None, ("Lamp", "9.00"))]),
        ([(CHAIR[0], "7.40"), DELIVERY], [RowChange(1, DESK, None), RowChange(1, CHAIR, (CHAIR[0], "7.40"))]),
        ([DESK, ("Chair", CHAIR[1]), DELIVERY], [RowChange(2, CHAIR, ("Chair", CHAIR[1]))]),
        ([], [RowChange(number, row, None) for number, row in enumerate(ROWS, 1)]),
    ],
)
def test_rows_are_told_apart_as_deleted_added_or_changed(new, changes):
    assert list(row_changes.between(ROWS, new)) == changes


def test_history_shows_rows_as_deleted_added_and_changed_and_their_undoing(inbox, sit, clerk, client):
    filing = invoice(inbox, "iban")
    sitting = sit(filing)
    decisions.save(sitting, cells((CHAIR[0], "1580.00"), DELIVERY, ("<b>Lamp", "0.00")))
    shown = history(client, filing)
    assert re.findall(r"Line items \d.*?(?= Line items|added)", shown) == [
        "Line items 1: Oak desk, 160 x 80 cm · 840.00 deleted",
        "Line items 1 · Amount: 740.00 → 1,580.00",
        "Line items 3: &lt;b&gt;Lamp · 0.00 ",
    ]
    assert "740,00 → 1.580,00" in history(client, filing, "de")
    decisions.undo(filing, sitting.token, user=sitting.user)
    assert all(text in history(client, filing) for text in ("Saved (undone)", "1,580.00 → 740.00"))


def test_history_gives_a_rejections_reason_and_the_old_and_new_type(inbox, sit, clerk, client):
    filing = invoice(inbox, "iban")
    decisions.reject(sit(filing), "not_ours", "meant for next door")
    decisions.reopen(sit(filing))
    decisions.reclassify(sit(filing), "receipt")
    shown = history(client, filing)
    assert all(text in shown for text in ("not meant for us meant for next door", "Reopened", "Invoice → Receipt"))


def test_rulings_are_in_history_with_their_notes_and_count_once_each(inbox, clerk, client):
    first, twin = vouchers.invoice(inbox), vouchers.invoice(inbox)
    actions.keep_both(twin, first, user=clerk)
    kept, copy = (vouchers.invoice(inbox, invoice_number="RE-7", gross_total="7.00") for _ in range(2))
    actions.keep(copy, kept, keep_twin=True, user=clerk)
    moved = vouchers.another(inbox, iban=vouchers.OTHER_IBAN)
    actions.confirm_iban(moved, vouchers.OTHER_IBAN, "rang them", user=clerk)

    assert "Ruled that it is no duplicate the other document" in history(client, first)
    assert f'href="/documents/{kept.pk}/"' in client.get(f"/documents/{copy.pk}/history/").text
    assert "it is a duplicate" in history(client, copy)
    assert "Confirmed the IBAN IBAN: DE02 1203 0000 0000 2020 51 confirmed rang them" in history(client, moved)
    assert client.get("/dashboard/").context["work"]["reviews"] == 3


def test_an_amendment_is_in_history_with_its_reason_and_cells(inbox, clerk, client):
    changes = [{"field": "line_items[2].amount", "old": "1740.00", "new": "1470.00"}]
    acts.record(filing := invoice(inbox), Kind.AMENDED, user=clerk, changes=changes, note="Zahlendreher")
    assert "Positionen 2 · Betrag: 1.740,00 → 1.470,00 Zahlendreher" in history(client, filing, "de")


def test_only_privacy_officers_see_holds_and_requests_in_history(inbox, member, clerk, client):
    filing, officer = invoice(inbox), member("privacy")
    acts.record(filing, Kind.HELD, user=officer, note="Lawsuit")
    assert "hold" not in history(client, filing)
    client.force_login(officer)
    assert "Put on hold Lawsuit" in history(client, filing)


def test_the_dashboard_counts_finished_reviews_and_rejections_but_no_blocked_accept(inbox, sit, clerk, client):
    blocked, rejected, undone = (invoice(inbox, "iban", problems=["some trouble"]) for _ in range(3))
    for name in ("One", "Two", "Three"):
        decisions.save(sit(blocked), [Finding(field="buyer_name", value=name)])
    decisions.reject(sit(rejected), "rescan")
    decisions.reject(sitting := sit(undone), "rescan")
    decisions.undo(undone, sitting.token, user=sitting.user)
    work = client.get("/dashboard/").context["work"]
    assert (work["reviews"], work["median_seconds"]) == (1, 12)


def test_the_dashboard_counts_a_stacks_parts_in_its_place(inbox, clerk, client):
    stack, _part = invoice(inbox, "iban"), invoice(inbox)
    with transaction.atomic():
        set_status(stack, "split")
    page = client.get("/dashboard/").context
    assert (page["whole"].documents, page["untouched"]) == (1, 1)
