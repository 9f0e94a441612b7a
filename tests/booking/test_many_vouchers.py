"""The work for a page or a list does not grow with the vouchers that it is not about."""

from api.booking import approvals
from booking.coding import current, learning
from booking.handovers.plans import HandoverPlan
from booking.orders import matching
from extraction import schemas
from tests.api.conftest import Caller
from tests.booking.ledgers import billed, code, set_up
from tests.booking.ordering import HEADINGS, ORDER, SCREWS, held_for, load_orders
from tests.booking.ordering import billed as with_lines
from tests.booking.test_approvals import rule
from tests.booking.vouchers import USUAL, another
from tests.filed import filed
from tests.queries import queries_of


def test_a_sellers_codings_are_asked_for_by_indexed_columns(inbox, clerk):
    set_up(inbox)
    code(billed(inbox), clerk, {"account": "6815"})
    found = {}
    [query] = queries_of(lambda: found.update(learning.examples_by_seller(inbox.pk, ["70001"])))
    assert [example.targets for example in found["70001"]] == [{("6815", "")}]
    assert "COALESCE" not in query.partition(" WHERE ")[2]


def test_coding_takes_the_same_queries_for_many_vouchers_as_for_one(inbox):
    set_up(inbox)
    filings = [billed(inbox).pk for _ in range(4)]
    with schemas.including_stored_types():
        for_one = queries_of(lambda: current.codings_of(inbox.pk, filings[:1]))
        assert len(queries_of(lambda: current.codings_of(inbox.pk, filings))) == len(for_one)


def test_a_plan_codes_each_voucher_once_although_approval_needs_its_coding(inbox, member):
    set_up(inbox)
    rule(inbox, member("approver"))
    filing, plan = billed(inbox), HandoverPlan(inbox)
    assert len(queries_of(lambda: plan.barred, "ROW_NUMBER")) == 1
    assert list(plan.barred) == [filing.pk]


def test_a_page_of_approvals_works_out_no_more_than_it_needs(inbox, member, monkeypatch):
    monkeypatch.setattr(approvals, "FEWEST_AT_ONCE", 1)
    rule(inbox, member("approver"))
    filings, api, pages = [another(inbox) for _ in range(4)], Caller("auditor"), []
    [asked] = queries_of(lambda: pages.append(api.get("/approvals?limit=1").json()), 'FROM "approvals"')
    assert f"IN ({filings[0].pk}, {filings[1].pk})" in asked
    pages.append(api.get(f"/approvals?cursor={pages[0]['next']}").json())
    assert [item["sha256"] for page in pages for item in page["items"]] == [filing.document_id for filing in filings]


def test_loading_orders_matches_only_the_vouchers_that_name_one(inbox, monkeypatch):
    load_orders(inbox, f"{HEADINGS}4599999999,70001,{SCREWS},1,1.00\n")
    citing = filed(inbox, f"As ordered with {ORDER}", **USUAL | with_lines((SCREWS, 10, "99.00")))
    another(inbox), another(inbox)
    matched, match_of = set(), matching.match_of
    monkeypatch.setattr(matching, "match_of", lambda voucher: matched.add(voucher.filing.pk) or match_of(voucher))
    assert held_for(citing) == []
    load_orders(inbox)
    assert (matched, bool(held_for(citing))) == ({citing.pk}, True)
