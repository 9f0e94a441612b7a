from collections import Counter
from decimal import Decimal

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from booking import keys, snapshots
from booking.handovers import plans
from booking.handovers.statement import HandoverStatement
from booking.reasons import CHANGED, DISPUTED, DUPLICATE, SPLIT
from booking.rules import actions
from booking.rules.vouchers import Voucher
from documents.extension_points import message_of
from documents.models import Event, Job
from documents.pipeline import parts
from privacy import erasure
from privacy.models import Retention
from review import decisions, figures
from tests.booking.vouchers import USUAL, another, correct, invoice, read_again, rows, sent, sitting, state
from tests.filed import filed
from tests.support import deliver


def disputes(filing):
    return snapshots.digest(Voucher(filing, filing.records.get(is_current=True)).disputes)


def test_each_destination_gets_each_voucher_once_with_totals_and_what_was_left_out(inbox):
    another(inbox), another(inbox, document_type="credit_note", gross_total="19.00"), another(inbox, currency="USD")
    another(inbox, doubted=["issue_date"]), filed(inbox, schema="contract"), deliver(b"", inbox, "empty.pdf")
    first = sent(inbox)
    totals = [(total["currency"], total["vouchers"], total["total"]) for total in first["totals"]]
    assert totals == [("EUR", 2, "100.00"), ("USD", 1, "119.00")]
    assert [row["status"] for row in first["left_out"]] == ["review", "refused"]
    assert [item["voucher_id"] for item in first["items"]] == rows("voucher_id")
    assert sent(inbox) is None

    another(inbox)
    second, elsewhere = sent(inbox), sent(inbox, "adviser")
    assert [(each["number"], each["size"]) for each in (first, second, elsewhere)] == [(1, 3), (2, 1), (1, 4)]
    assert [row["status"] for row in second["left_out"]] == ["review"]


def test_the_largest_hand_over_leaves_the_rest_for_the_next(inbox, monkeypatch):
    monkeypatch.setattr(plans, "LARGEST", 2)
    another(inbox), another(inbox), another(inbox)
    assert [sent(inbox)["size"], sent(inbox)["size"]] == [2, 1]


def test_reprocessing_changes_nothing_and_a_difference_opens_a_review(inbox, clerk):
    filing = invoice(inbox)
    sent(inbox)
    read_again(filing, order_number="A-1")
    assert state(filing) == "accepted" and not Job.objects.for_people().open()

    read_again(filing, gross_total="191.00")
    assert (state(filing), rows("gross_total"), sent(inbox)) == (DISPUTED, [119], None)
    assert Job.objects.for_people().open().get().filing == filing

    actions.keep_old_reading(filing, seen=disputes(filing), user=clerk)
    read_again(filing, gross_total="191.00")
    assert state(filing) == "accepted" and not Job.objects.for_people().open()

    read_again(filing, gross_total="911.00")
    actions.take_new_reading(filing, "It was misread.", seen=disputes(filing), user=clerk)
    assert (state(filing), rows("gross_total")) == ("accepted", [911])
    assert sent(inbox)["totals"][0]["amendments"] == "792.00"


def test_a_change_needs_a_reason_and_leaves_as_an_amendment(inbox, clerk):
    filing = invoice(inbox, line_items=[{"amount": "100.00"}])
    first = sent(inbox)
    correct(filing, clerk, gross_total="191.00")
    decisions.save(sitting(filing, clerk), [], [CHANGED])
    assert (state(filing), sent(inbox)) == (CHANGED, None)
    assert state(invoice(inbox, invoice_number=None)) == DUPLICATE  # Of what accounting has.
    with pytest.raises(actions.Refused):
        actions.amend(filing, "Another change.", seen="0" * 64, user=clerk)

    actions.amend(filing, "Digits swapped.", user=clerk)
    [item] = sent(inbox)["items"]
    changes = [{"field": name, "old": "119.00", "new": "191.00"} for name in ("gross_total", "signed_gross_total")]
    assert item["amendment"] == {"version": 2, "withdrawn": False, "reason": "Digits swapped.", "changes": changes}
    told = message_of(Event.objects.get(kind="amended"))["data"]["amendment"]
    assert told == item["amendment"] | {"voucher_id": item["voucher_id"]}
    assert HandoverStatement(inbox.handovers.get(number=1)).as_json() == first
    assert [item["amendment"] for item in sent(inbox, "adviser")["items"]] == [None]


def test_a_reason_serves_once(inbox, clerk):
    filing = invoice(inbox)
    sent(inbox)
    for total in ("1.00", "119.00"):
        correct(filing, clerk, gross_total=total)
        actions.amend(filing, "Checked.", user=clerk)
    correct(filing, clerk, gross_total="1.00")
    assert state(filing) == CHANGED
    correct(filing, clerk, gross_total="119.00")
    assert state(filing) == "accepted"


def test_rejecting_or_splitting_withdraws_a_voucher(inbox, clerk):
    rejected, batch = another(inbox), filed(inbox, "one", "two", **USUAL)
    sent(inbox)
    decisions.reject(sitting(rejected, clerk), "not_ours", "For the neighbours.")
    parts.split(batch, [2], user=clerk)
    second = sent(inbox)
    reasons = [item["amendment"]["reason"] for item in second["items"] if item["amendment"]["withdrawn"]]
    assert reasons == ["rejected in review: it is not meant for us: For the neighbours.", SPLIT]
    assert second["totals"][0]["amendments"] == "-238.00"
    assert state(invoice(inbox)) == "accepted"  # A part is no duplicate of what it was cut from.


def test_erasure_leaves_nothing_but_a_count(inbox, clerk):
    filing = invoice(inbox, seller_name="markerzq")
    another(inbox, seller_name="Kiosk", seller_vat_id=None)
    sent(inbox)
    correct(filing, clerk, order_number="markerzq")
    actions.amend(filing, "markerzq", user=clerk)
    sent(inbox)
    Retention.objects.create(collection=inbox)
    erasure.erase(filing.document_id, "asked")
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT count(*) FROM {table} t WHERE t::text LIKE '%markerzq%'")
            assert cursor.fetchone() == (0,), table
    assert [HandoverStatement(made).erased for made in inbox.handovers.all()] == [1, 1]
    assert "amendment" not in message_of(Event.objects.get(kind="amended"))["data"]


STEPS = ["arrive", "copy", "doubtful", "correct", "amend", "reprocess", "take", "reject", "reopen", "a", "b"]


@settings(max_examples=15, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 2), st.integers(1, 4)), min_size=12, max_size=25))
def test_hand_overs_and_amendments_always_add_up_to_the_view(inbox, clerk, steps):
    with transaction.atomic():
        filings, ledgers = [another(inbox)], {"a": Ledger(), "b": Ledger()}
        for step, which, amount in [*steps, ("a", 0, 0), ("b", 0, 0)]:
            if step in ledgers:
                ledgers[step].take(sent(inbox, step))
                ledgers[step].compare_with_view(filings)
            else:
                perform(step, filings, filings[-1 - which % len(filings)], f"{amount}.50", clerk)
        transaction.set_rollback(True)


def perform(step, filings, filing, amount, clerk):
    collection, before = filing.collection, rows("filing_id, gross_total")
    try:
        match step:
            case "arrive":
                filings.append(another(collection, gross_total=amount, document_type="credit_note"))
            case "copy":
                filings.append(invoice(collection))
            case "doubtful":
                filings.append(another(collection, doubted=["gross_total"]))
            case "correct":
                correct(filing, clerk, gross_total=amount)
            case "amend":
                correct(filing, clerk, gross_total=amount)
                actions.amend(filing, "Checked.", user=clerk)
            case "reprocess":
                read_again(filing, gross_total=amount)
                if filing.versions.exists() and filing.pk in dict(before):
                    assert rows("filing_id, gross_total") == before
            case "take":
                read_again(filing, gross_total=amount)
                actions.take_new_reading(filing, "Better.", seen=disputes(filing), user=clerk)
            case "reject":
                decisions.reject(sitting(filing, clerk), "rescan")
            case "reopen":
                decisions.reopen(sitting(filing, clerk))
                decisions.save(sitting(filing, clerk), [])
    except (actions.Refused, decisions.Impossible):
        pass


class Ledger:
    """Accounting's side, which knows only what the hand-overs tell it."""

    def __init__(self):
        self.rows, self.total, self.arrivals = {}, Decimal(0), Counter()

    def take(self, handover):
        for item in handover["items"] if handover else ():
            voucher = item["voucher_id"]
            if amendment := item["amendment"]:
                for change in amendment["changes"]:
                    assert (self.rows[voucher].get(change["field"]) == change["old"]) or change["field"] == "schema"
                    self.rows[voucher][change["field"]] = change["new"]
            else:
                self.rows[voucher] = item["row"]
                self.arrivals[voucher] += 1
        self.total += sum(Decimal(total["total_with_amendments"]) for total in handover["totals"]) if handover else 0

    def compare_with_view(self, filings):
        """A voucher that a person has open in review is out of the view, and stands in the ledger as it was."""
        booked = {v: Decimal(row["signed_gross_total"]) for v, row in self.rows.items() if row["signed_gross_total"]}
        assert set(self.arrivals.values()) <= {1} and sum(booked.values()) == self.total
        still_open = {keys.voucher_id(f.document_id) for f in filings if state(f) and f.status == "review"}
        view = dict(rows("voucher_id, signed_gross_total"))
        assert {voucher: total for voucher, total in booked.items() if voucher not in still_open} == view


@pytest.mark.parametrize("at_the_desk", [True, False])
def test_keeping_the_old_reading_counts_as_one_review(inbox, clerk, at_the_desk):
    filing = invoice(inbox)
    sent(inbox)
    read_again(filing, gross_total="191.00")
    if at_the_desk:
        decisions.save(sitting(filing, clerk), [])
    else:
        actions.keep_old_reading(filing, seen=disputes(filing), user=clerk)
    assert filing.acts.filter(kind="kept_reading").count() == 1
    assert figures.desk_work(clerk, filing.outcome.day)["reviews"] == 1
