"""Accounts, cost centres and tax keys: from the supplier list, from a person, and learned."""

import random

import pytest

from booking.coding import actions
from booking.coding.splits import Unsplittable
from booking.handovers import making
from booking.handovers.plans import HandoverPlan
from booking.rules.actions import Refused
from extraction.records import results
from privacy import erasure, restrictions
from tests.booking.ledgers import (
    AMERICAN,
    LINDENHOF,
    POLISH,
    SUPPLIERS,
    SWISS,
    amounts,
    billed,
    booked,
    code,
    coding,
    extf,
    load,
    records,
    set_up,
)
from tests.booking.vouchers import THIRD_IBAN, USUAL, correct, reject, sent, state
from tests.filed import filed


@pytest.fixture
def books(inbox):
    set_up(inbox)
    return inbox


def test_nothing_of_it_shows_until_there_is_a_chart(inbox, clerk, client):
    load(inbox, "suppliers", SUPPLIERS)
    filing = billed(inbox, **LINDENHOF)
    client.force_login(clerk)
    assert "/coding/" not in client.get(f"/documents/{filing.pk}/").text
    result = results.of_filing(filing)
    assert ("coding" in result, result["creditor_number"], result["voucher_id"][:3]) == (False, "70002", "DP-")
    assert sent(inbox)["size"] == 1


def test_tax_keys_follow_from_the_voucher(books):
    load(books, "exchange_rates", "Currency,Date,Rate\nUSD,2026-03-01,1.25\n")
    freight = [("Nachlauf", 100), ("Zoll", 50), ("Einfuhrumsatzsteuer", 800)]
    cases = {
        "two rates": billed(books, (19, 100), (7, 200)),
        "no tax lines": billed(books, (7, 100), tax_lines=[]),
        "court fees": billed(books, (19, 100), untaxed=483),
        "insurance tax": billed(books, (19, 100, "other_tax")),
        "unread insurance tax": filed(books, "Versicherungsteuer", **USUAL | amounts((19, 101)) | {"tax_lines": []}),
        "foreign VAT": billed(books, (8.1, 100), **SWISS),
        "a German rate abroad": billed(books, (19, 100), **POLISH),
        "goods": billed(books, (0, 100, "intra_eu"), doubted=["tax_lines"], **POLISH),
        "services": billed(books, (0, 101, "reverse_charge"), **POLISH),
        "neither is said": billed(books, (0, 102), **POLISH),
        "from America": billed(books, (0, 100, "reverse_charge"), currency="USD", **AMERICAN),
        "no rate": billed(books, (0, 100, "reverse_charge"), currency="GBP", **AMERICAN),
        "exempt": billed(books, (0, 100, "exempt")),
        "import VAT": filed(
            books,
            "Einfuhrumsatzsteuer",
            **USUAL | amounts((19, 100), untaxed=850) | {"invoice_number": "F1"},
            line_items=[{"description": text, "amount": str(net)} for text, net in freight],
        ),
        "unread import VAT": filed(books, "EUSt", **USUAL | amounts((19, 100), untaxed=9) | {"invoice_number": "F2"}),
        "prepayment": billed(books, (19, 500), document_type="prepayment"),
        "odd rate": billed(books, (16, 100)),
    }
    usual = ("6300", "1900")
    assert {name: booked(filing) for name, filing in cases.items()} == {
        "two rates": [("119.00", *usual, "9"), ("214.00", *usual, "8")],
        "no tax lines": [("107.00", *usual, "8")],
        "court fees": [("119.00", *usual, "9"), ("483.00", *usual, "")],
        "insurance tax": [("119.00", *usual, "")],
        "unread insurance tax": "coding_insurance_tax",
        "foreign VAT": [("108.10", "6600", "", "")],
        "a German rate abroad": "coding_unclear_origin",
        "goods": [("100.00", "5200", "", "19")],
        "services": [("101.00", "5200", "", "94")],
        "neither is said": "coding_unclear_origin",
        "from America": [("100.00", "6837", "", "94")],
        "no rate": "coding_no_rate",
        "exempt": [("100.00", *usual, "")],
        "import VAT": [("119.00", *usual, "9"), ("50.00", *usual, ""), ("800.00", "1433", "", "")],
        "unread import VAT": "coding_import_vat",
        "prepayment": "coding_prepayment",
        "odd rate": "coding_unclear_tax",
    }


def test_an_automatic_account_takes_no_key_and_no_other_tax(inbox, clerk):
    set_up(inbox, SUPPLIERS.replace("6300", "3400"), chart="SKR03")
    assert booked(billed(inbox, (19, 100))) == [("119.00", "3400", "1900", "")]
    mixed = billed(inbox, (19, 100), (7, 100))
    assert booked(mixed) == "coding_automatic_account"
    code(mixed, clerk, {"account": "3400", "rate": 19}, {"account": "3300", "rate": 7})
    assert booked(mixed) == [("119.00", "3400", "", ""), ("107.00", "3300", "", "")]


def test_a_person_splits_by_line_or_amount_and_each_change_is_logged(books, clerk):
    filing = billed(books, lines=[("Papier", 30), ("Toner", 70)])
    code(filing, clerk, {"account": "6815", "lines": [1]}, {"account": "420"})
    assert booked(filing) == [("35.70", "6815", "", "9"), ("83.30", "0420", "", "9")]
    code(filing, clerk, {"account": "6815"}, {"account": "6600", "cost_centre": "A1", "amount": "19.00"})
    assert booked(filing) == [("19.00", "6600", "A1", "9"), ("100.00", "6815", "", "9")]
    first, second = (act.content.changes[0] for act in filing.acts.filter(kind="coded").order_by("pk"))
    assert (first["old"], first["new"]) == ("70001 · 119.00 → 6300 1900 vat_19", second["old"])


def test_lines_at_several_rates_are_split_and_learned(books, clerk):
    def hotel_bill(room, meals):
        lines = [("Übernachtung", room, 7), ("Frühstück", meals, 19), ("Parken", 10, 19)]
        items = [{"description": text, "amount": str(net), "tax_rate": str(rate)} for text, net, rate in lines]
        return billed(books, (7, room), (19, meals + 10), line_items=items)

    code(hotel_bill(100, 20), clerk, {"account": "6660", "lines": [1, 3]}, {"account": "6664"})
    assert booked(hotel_bill(200, 30)) == [
        ("214.00", "6660", "", "8"),
        ("11.90", "6660", "", "9"),
        ("35.70", "6664", "", "9"),
    ]


def test_what_cannot_be_booked_is_refused_with_its_cause(books, clerk):
    load(books, "accounts", "Konto;Beschriftung\n6300;Sonstiges\n5300;Waren 7 %\n")
    load(books, "cost_centres", "Kostenstelle;Name\n1900;Verwaltung\n")
    filing, insured = billed(books, untaxed=50), billed(books, (19, 100, "other_tax"))
    for choices, complaint in [
        ([{"account": "6301"}], "not in the chart"),
        ([{"account": "63000"}], "up to 4 digits"),
        ([{"account": "5300"}], "automatic"),
        ([{"account": "6300", "cost_centre": "7"}], "not in the list"),
        ([{"account": "6300", "amount": 100}], "do not add up"),
        ([{"account": "6300", "amount": 200}, {"account": "6300"}], "more than"),
        ([{"account": "6300", "tax": "vat_19"}], "more input VAT"),
        ([{"account": "6300", "lines": [4]}], "each line"),
    ]:
        with pytest.raises(Unsplittable, match=complaint):
            code(filing, clerk, *choices)
    with pytest.raises(Unsplittable, match="no tax key"):
        code(insured, clerk, {"account": "6300", "tax": "vat_19"})
    seen = coding(filing).digest
    code(filing, clerk, {"account": "6300"}, seen=seen)
    with pytest.raises(Refused, match="Someone else"):
        code(filing, clerk, {"account": "6300", "cost_centre": "1900"}, seen=seen)


def test_an_uncoded_voucher_waits_and_the_next_is_coded_unseen(books, clerk):
    first, second = billed(books, **LINDENHOF), billed(books, (19, 200), **LINDENHOF)
    assert (state(first), making.hand_over(books)) == ("accepted", None)
    assert {(each.status, each.reasons[0].code) for each in HandoverPlan(books).omissions} == {
        ("waiting", "coding_no_account")
    }
    code(first, clerk, {"account": "6310", "cost_centre": "A", "amount": "71.40"}, {"account": "6310"})
    assert booked(second) == [("142.80", "6310", "A", "9"), ("95.20", "6310", "", "9")]
    assert (coding(second).source, sent(books)["size"]) == ("learned", 2)


def test_the_tax_that_a_person_chose_for_a_foreign_seller_is_learned(books, clerk):
    first, second = billed(books, (0, 100), **POLISH), billed(books, (0, 200), **POLISH)
    with pytest.raises(Unsplittable, match="Choose the tax"):
        code(first, clerk, {"account": "5900"})
    code(first, clerk, {"account": "5900", "tax": "reverse_charge_eu"})
    assert booked(second) == [("200.00", "5900", "", "94")]


@pytest.mark.parametrize("end", ["erased", "restricted", "rejected", "new default"])
def test_what_was_learned_goes_with_its_source(books, clerk, end):
    example, later = billed(books), billed(books, (19, 200))
    code(example, clerk, {"account": "6815"})
    assert booked(later)[0][1] == "6815"
    if end == "erased":
        erasure.erase(example.document_id, "asked")
    elif end == "restricted":
        restrictions.set_restricted(example, True, user=clerk)
    elif end == "rejected":
        reject(example, clerk)
    else:
        load(books, "suppliers", SUPPLIERS.replace("1900", "2000"))
    assert booked(later)[0][1] == "6300"


def test_a_persons_coding_follows_a_corrected_amount(books, clerk):
    filing = billed(books, tax_lines=[])
    code(filing, clerk, {"account": "6815"})
    correct(filing, clerk, net_total="200.00", tax_total="38.00", gross_total="238.00")
    assert booked(filing) == [("238.00", "6815", "", "9")]


def test_a_stream_is_coded_right_after_each_suppliers_first_invoice(inbox, clerk):
    """A third of the suppliers sell goods for two accounts, and a third are split between two cost centres."""
    draw = random.Random(17)
    names = ["Adler", "Buchner", "Czerny", "Dornfeld", "Eisele", "Fuhrmann"]
    goods = {"Kopierpapier A4": "6815", "Druckertoner schwarz": "6815", "Wartung Kopierer": "6470"}
    set_up(inbox, "Kreditor;Name;IBAN\n" + "".join(f"{70001 + n};{name};\n" for n, name in enumerate(names)))
    met, unseen, right = set(), 0, 0
    for _ in range(66):
        seller = draw.randrange(len(names))
        bought = draw.sample(sorted(goods), draw.randint(2, 3))
        lines = [(f"{text} {draw.randint(1, 12)}/2026", draw.randint(1, 90) * 10) for text in bought]
        net = sum(amount for _text, amount in lines)
        filing = billed(inbox, (19, net), lines=lines, seller_name=names[seller], seller_vat_id=None, iban=None)
        parts = {(str(6300 + seller), ""): net}
        choices = [{"account": str(6300 + seller)}]
        if seller % 3 == 1:
            places = {
                account: [n for n, text in enumerate(bought, 1) if goods[text] == account] for account in goods.values()
            }
            choices = [{"account": account, "lines": own} for account, own in places.items() if own]
            parts = {(each["account"], ""): sum(lines[n - 1][1] for n in each["lines"]) for each in choices}
        elif seller % 3 == 2:
            parts = {("6310", "A"): net * 0.3, ("6310", "B"): net * 0.7}
            choices = [{"account": "6310", "cost_centre": "A", "amount": f"{net * 0.357:.2f}"}]
            choices.append({"account": "6310", "cost_centre": "B"})
        found = booked(filing)
        is_right = sorted(found) == sorted((f"{part * 1.19:.2f}", *target, "9") for target, part in parts.items())
        if seller in met:
            unseen, right = unseen + isinstance(found, list), right + is_right
        if not is_right:
            code(filing, clerk, *choices)
        met.add(seller)
    assert 0.95 * 60 <= right <= unseen


def test_a_new_supplier_is_listed_after_the_check_of_its_account_and_introduced_once(books, clerk):
    stranger = {"seller_name": "Łukasz Neu GmbH", "seller_vat_id": "DE811907980", "iban": THIRD_IBAN}
    filing = billed(books, **stranger)
    with pytest.raises(Refused, match="Check the seller"):
        actions.add_supplier(filing, "70010", user=clerk)
    with pytest.raises(Refused, match="Another supplier"):
        actions.add_supplier(filing, "70001", user=clerk, iban=THIRD_IBAN, how="Phoned.")
    actions.add_supplier(filing, "70010", user=clerk, iban=THIRD_IBAN, how="Phoned.")
    load(books, "suppliers", SUPPLIERS)
    code(filing, clerk, {"account": "6300"})
    [creditor] = records(extf(making.hand_over(books)), "EXTF_Kreditoren")
    assert [value for value in creditor.values() if value] == [
        *("70010", "Lukasz Neu GmbH", "2", "DE", "811907980", "DE", THIRD_IBAN, "1")
    ]
    assert state(billed(books, (19, 5), **stranger)) == "accepted"
    assert records(extf(making.hand_over(books)), "EXTF_Kreditoren") == []
    reject(filing, clerk, "forgery")
    assert not books.suppliers.filter(creditor_number="70010").exists()
