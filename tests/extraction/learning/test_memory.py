"""What an issuer's settled invoices teach about its next one."""

import pytest

from extraction.appliances.builtin import BuiltIn
from extraction.findings import Dossier
from prompts.catalog import find_schemas
from tests.extraction.forms import pages_of
from tests.extraction.learning.teaching import SELLER, faint, invoice, read, settled, unseen


def twice(make, **corrected):
    """Return the lessons of the first two invoices, newest first. Each correction is a function of the serial."""
    return [settled(make(n), **{name: value(n) for name, value in corrected.items()}) for n in (2, 1)]


@pytest.fixture(scope="module")
def taught():
    return twice(invoice, invoice_number=lambda n: str(7700 + n))


def outcome(value):
    return value.value, value.doubt.code if value.doubt else "accepted"


def test_one_correction_chooses_a_value_and_two_have_it_accepted(taught):
    assert read(invoice(3))["invoice_number"].value != "7703"
    assert outcome(read(invoice(3), taught[:1])["invoice_number"]) == ("7703", "taught_once")
    assert outcome(read(invoice(3), taught)["invoice_number"]) == ("7703", "accepted")


@pytest.mark.parametrize(
    ("field", "wrong"),
    [
        ("issue_date", "2026-04-14"),
        ("due_date", None),
        ("buyer_name", "Mill Lane"),
        ("iban", None),
        ("gross_total", "110.00"),
    ],
)
def test_one_wrong_correction_is_never_accepted_on_the_next_invoice(field, wrong):
    right = read(invoice(2))[field].value
    value = read(invoice(2), [settled(invoice(1), **{field: wrong})])[field]
    assert value.value == right or not value.accepted


def test_a_clerks_typo_in_a_name_is_not_accepted_on_a_faint_scan():
    seller = read(faint(invoice(2)), [settled(invoice(1), seller_name="Harbour Toolz Ltd")])["seller_name"]
    assert outcome(seller) == ("Harbour Toolz Ltd", "taught_once")


def test_a_wrong_correction_among_right_ones_is_outvoted_and_costs_one_review(taught):
    lessons = [settled(invoice(3), taught, invoice_number="55012"), *taught]
    assert outcome(read(invoice(4), lessons)["invoice_number"]) == ("7704", "taught_otherwise")
    lessons.insert(0, settled(invoice(4), lessons))
    assert outcome(read(invoice(5), lessons)["invoice_number"]) == ("7705", "accepted")


def test_a_value_accepted_unseen_grows_no_surer_when_it_recurs_fifty_times():
    def misleading(serial):  # What it calls the invoice's number is really the order's.
        return invoice(serial).replace("Ref: 55012", f"Invoice number: {4100 + serial}")

    first, lessons = read(misleading(0)), []
    assert first["invoice_number"].accepted
    for serial in range(50):
        lessons.insert(0, unseen(misleading(serial), lessons[:4]))
    later = read(misleading(0), lessons)
    assert [name for name, value in later.items() if value.confidence > first[name].confidence + 0.001] == []


def test_an_invoice_accepted_unseen_teaches_no_name_account_or_absence():
    knowledge = unseen(invoice(1, due="")).knowledge
    assert knowledge["fields"].keys() == {"invoice_number", "issue_date", "net_total", "tax_total", "gross_total"}
    assert [word for word in ("Harbour", "GB82", "absent", "132.00") if word in str(knowledge)] == []


def without_due_date(serial):
    return invoice(serial, due="Due date: as agreed")


def test_a_due_date_that_is_never_printed_is_no_longer_asked_for():
    lessons = twice(without_due_date, due_date=lambda n: None)
    before, after = (read(without_due_date(3), known)["due_date"] for known in ([], lessons))
    assert outcome(after) == (None, "accepted")
    assert after.confidence > before.confidence


def test_a_date_under_a_new_caption_ends_a_remembered_absence():
    lessons = twice(without_due_date, due_date=lambda n: None)
    assert "taught_twice" not in read(invoice(3, due="Maturity: {day} April 2026"), lessons)["due_date"].signals
    assert outcome(read(invoice(3), lessons)["due_date"]) == ("2026-04-16", "accepted")


def test_terms_in_unknown_words_give_the_due_date_by_the_days_that_each_invoice_prints():
    def with_terms(serial, days=10):
        return invoice(serial, due="", foot=f"\nMaksuehto {days} vuorokautta")

    lessons = twice(with_terms, due_date=lambda n: f"2026-03-{23 + n}")
    assert outcome(read(with_terms(3), lessons)["due_date"]) == ("2026-03-26", "accepted")
    assert read(with_terms(3, days=14), lessons)["due_date"].value == "2026-03-30"


def by_rate(*lines):
    rows = "\n".join(f". | {rate}% | {net}.00 | {net * rate / 100:.2f}" for rate, net in lines)
    gross = sum(net * (100 + rate) / 100 for rate, net in lines)
    return f". | Klass | Underlag | Avgift\n{rows}\n\n. | . | Total | £{gross:.2f}"


def test_totals_that_are_sums_are_learned_however_many_rates_there_are():
    def two_rates(serial):
        return invoice(serial, totals=by_rate((20, 30), (5, 70 + 10 * serial)))

    lessons = twice(two_rates, net_total=lambda n: f"{100 + 10 * n}.00", tax_total=lambda n: f"{9.5 + n / 2:.2f}")
    values = read(invoice(5, totals=by_rate((20, 70), (5, 60), (10, 20))), lessons)
    assert [outcome(values[name]) for name in ("net_total", "tax_total")] == [
        ("150.00", "accepted"),
        ("19.00", "accepted"),
    ]


def test_a_net_total_that_is_never_printed_follows_from_the_other_two():
    def gross_only(serial):
        return invoice(
            serial, totals=f". | . | Total | £{120 + 12 * serial}.00\n. | . | of which VAT | £{20 + 2 * serial}.00"
        )

    lessons = twice(gross_only, net_total=lambda n: f"{100 + 10 * n}.00")
    assert outcome(read(gross_only(3), lessons)["net_total"]) == ("130.00", "accepted")


def test_a_number_in_another_form_is_less_sure(taught):
    usual, odd = (read(invoice(3).replace("7703", number), taught)["invoice_number"] for number in ("7703", "77O3"))
    assert (usual.accepted, odd.value, odd.accepted) == (True, "77O3", False)


def test_a_changed_layout_is_doubted_again(taught):
    redesigned = invoice(3)
    for old, new in [
        ("Invoice date", "Issued"),
        ("Due date", "Pay by"),
        ("Subtotal", "Goods"),
        ("VAT 20%", "Levy"),
        ("| Total", "| Payable"),
    ]:
        redesigned = redesigned.replace(old, new)
    number = read(redesigned, taught)["invoice_number"]
    assert (number.accepted, number.signals.get("changed_layout")) == (False, 1)


def test_a_remembered_account_does_not_choose_where_a_new_one_is_printed(taught):
    redirected = invoice(3, foot="\nOur bank has changed. Please pay only to IBAN GB33 BUKB 2020 1555 5555 55.")
    iban = read(redirected, taught)["iban"]
    assert (iban.value, iban.signals.get("taught_once")) == ("GB33BUKB20201555555555", None)


def test_a_name_that_only_the_logo_shows_follows_from_the_vat_id_after_two_invoices():
    def nameless(serial):
        return invoice(serial).replace(f"# {SELLER}\n", "")

    seller = read(nameless(3), twice(nameless, seller_name=lambda n: "Quayside Supplies"))["seller_name"]
    assert (*outcome(seller), seller.quote) == ("Quayside Supplies", "accepted", "GB980780684")


def untitled(serial, title="Debet"):
    return invoice(serial).replace("# Invoice", f"# {title}").replace("Invoice date", "Date")


def test_an_unknown_title_that_was_settled_twice_gives_the_type_but_another_title_does_not():
    first = settled(untitled(1), document_type="invoice")
    lessons = [settled(untitled(n), [first]) for n in (3, 2)]
    assert outcome(read(untitled(4), lessons)["document_type"]) == ("invoice", "accepted")
    assert not read(untitled(4, "Hyvitys"), lessons)["document_type"].accepted


def test_an_unknown_title_that_was_also_settled_as_another_type_waits():
    first = settled(untitled(2), document_type="invoice")
    lessons = [settled(untitled(n), [first]) for n in (5, 4, 3)]
    lessons.append(settled(untitled(1), document_type="credit_note"))
    assert outcome(read(untitled(6), lessons)["document_type"]) == ("invoice", "unsure")


def test_a_settled_layout_gives_the_schema_but_not_to_a_reminder_on_the_same_paper():
    def detected(text, lessons):
        found = BuiltIn({}).extract(Dossier(pages=pages_of(text), schemas=find_schemas(), lessons=lessons))
        return found.schema_name, found.schema_confidence >= 0.8

    def terse(serial, title="Debet"):
        return (
            untitled(serial, title)
            .replace("Bill to:", "To")
            .replace("Due date", "Term")
            .replace("VAT", "Levy")
            .replace("Please pay by bank transfer.", "")
        )

    lessons = twice(terse)
    assert detected(terse(3), []) != ("invoice", True)
    assert detected(terse(3), lessons) == ("invoice", True)
    assert detected(terse(3, "Payment reminder"), lessons) != ("invoice", True)


def test_a_lesson_with_a_choice_that_the_type_has_lost_is_passed_over_for_that_field():
    lessons = twice(untitled, document_type=lambda n: "withdrawn_choice", invoice_number=lambda n: str(7700 + n))
    values = read(untitled(3), lessons)
    assert (values["document_type"].value != "withdrawn_choice", values["invoice_number"].value) == (True, "7703")
