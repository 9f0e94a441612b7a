import pytest

from extraction import doubts
from tests.extraction.forms import ENGLISH, GERMAN, INVOICE, RECEIPT, extract, pages_of, read, values_of

SLIP = """
Corner Pantry Ltd
48 Albert Road
Bristol BS2 0XA
Tel: 0117 496 0321
21/03/2026 17:42
Milk | 1.20
Sourdough loaf | 3.85
Cheddar | 4.10
TOTAL | 9.15
CASH | 20.00
CHANGE | 10.85
Returns until 20/04/2026
"""


def test_an_english_invoice_is_accepted():
    fields, problems = read(ENGLISH)
    assert {name: fields[name].value for name, spec in INVOICE.fields.items() if spec.blocking} == {
        "document_type": "invoice",
        "invoice_number": "HT-2041",
        "issue_date": "2026-03-14",
        "due_date": "2026-04-13",
        "currency": "GBP",
        "seller_name": "Harbour Tools Ltd",
        "seller_vat_id": "GB980780684",
        "buyer_name": "Juniper Bakery Ltd",
        "iban": "GB82WEST12345698765432",
        "net_total": "100.00",
        "tax_total": "20.00",
        "gross_total": "120.00",
    }
    assert not problems and not [name for name, v in fields.items() if INVOICE.fields[name].blocking and not v.accepted]


def test_a_german_invoice_gives_what_is_needed_to_book_it():
    expected = {
        "invoice_number": "2026-0317",
        "issue_date": "2026-04-03",
        "service_date": "2026-03-30",
        "due_date": "2026-04-17",
        "order_number": "B-7781",
        "seller_name": "Falkner Elektro GmbH",
        "buyer_name": "Moser Druck AG",
        "gross_total": "1309.00",
        "payment_method": "transfer",
        "prepaid_amount": None,
        "buyer_vat_id": None,
    }
    assert expected.items() <= values_of(GERMAN).items()


def test_a_value_points_at_its_words():
    total = read(GERMAN)[0]["gross_total"]
    printed = next(word for word in pages_of(GERMAN)[0].words if word.text == "1.309,00")
    assert (total.quote, total.page, total.box) == ("1.309,00", 1, pytest.approx(printed.box))


def test_a_receipts_total_is_neither_the_cash_nor_the_change():
    assert values_of(SLIP, RECEIPT) == {
        "merchant_name": "Corner Pantry Ltd",
        "merchant_address": "48 Albert Road, Bristol BS2 0XA",
        "date": "2026-03-21",
        "total": "9.15",
        "currency": None,
    }


@pytest.mark.parametrize(
    ("text", "title", "kind"),
    [
        (ENGLISH, "Credit Note", "credit_note"),
        (ENGLISH, "Corrected Invoice", "corrective"),
        (ENGLISH, "Self-Billing Invoice", "self_billed"),
        (ENGLISH, "Deposit Invoice", "prepayment"),
        (GERMAN, "Gutschrift", "credit_note"),
        (GERMAN, "Gutschrift\nAbrechnung im Gutschriftverfahren nach § 14 Abs. 2 UStG", "self_billed"),
        (GERMAN, "Rechnungskorrektur", "corrective"),
        (GERMAN, "Anzahlungsrechnung", "prepayment"),
        (GERMAN, "Rechnung/Lieferschein", "invoice"),
        (GERMAN, "Rechnung\nFür Retouren erhalten Sie von uns eine Gutschrift auf Ihr Kundenkonto.", "invoice"),
    ],
    ids=lambda value: value[:20] if len(value) < 100 else "",
)
def test_the_title_says_what_kind_of_invoice_it_is(text, title, kind):
    titled = text.replace("# Invoice", f"# {title}").replace("# Rechnung", f"# {title}")
    assert values_of(titled)["document_type"] == kind


def test_a_credit_note_names_the_invoice_that_it_credits():
    fields = values_of(
        ENGLISH.replace("# Invoice", "# Credit Note").replace("Customer number: 55012", "Original invoice: HT-1990")
    )
    assert (fields["invoice_number"], fields["preceding_invoice"]) == ("HT-2041", "HT-1990")


@pytest.mark.parametrize(
    ("text", "due"),
    [
        (ENGLISH.replace("Due date: 13 April 2026", "Terms: Net 30"), "2026-04-13"),
        (GERMAN.replace("Zahlbar bis 17.04.2026", "Zahlbar innerhalb von 14 Tagen"), "2026-04-17"),
    ],
    ids=["en", "de"],
)
def test_a_due_date_that_follows_from_the_terms_is_marked_as_derived(text, due):
    date = read(text)[0]["due_date"]
    assert (date.value, date.derived, date.page) == (due, True, 1)


def test_the_last_day_for_a_discount_is_not_the_due_date():
    fields = values_of(GERMAN.replace("per Überweisung.", "ohne Abzug.\n2 % Skonto bis 10.04.2026"))
    assert (fields["due_date"], fields["discount_date"], fields["discount_percent"]) == (
        "2026-04-17",
        "2026-04-10",
        "2",
    )


def test_taxes_at_two_rates_are_added_up():
    two_rates = GERMAN.replace("MwSt. 19 % | 209,00 €", "MwSt. 19 % | 152,00 €\n. | . | MwSt. 7 % | 21,00 €")
    fields, problems = read(two_rates.replace("1.309,00", "1.273,00"))
    assert (fields["tax_total"].value, fields["tax_total"].derived, problems) == ("173.00", True, [])


def test_shipping_after_the_subtotal_is_part_of_the_net_total():
    shipped = ENGLISH.replace(". | . | VAT 20% | £20.00", ". | . | Shipping | £15.00\n. | . | VAT 20% | £23.00")
    fields, problems = read(shipped.replace("£120.00", "£138.00"))
    assert (fields["net_total"].value, fields["gross_total"].value, problems) == ("115.00", "138.00", [])


def test_a_prepayment_lowers_what_is_due_and_not_the_total():
    fields = values_of(
        ENGLISH.replace("£120.00", "£120.00\n. | . | Deposit paid | £50.00\n. | . | Balance due | £70.00")
    )
    assert (fields["gross_total"], fields["prepaid_amount"], fields["amount_due"]) == ("120.00", "50.00", "70.00")


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH.replace("£120.00", "£120.00\n. | . | Previous balance | £300.00\n. | . | Amount due | £420.00"),
        GERMAN.replace("1.309,00 €", "1.309,00 €\n. | . | Alter Saldo | 91,00 €\n. | . | Zu zahlen | 1.400,00 €"),
    ],
    ids=["en", "de"],
)
def test_an_amount_due_with_an_old_balance_goes_to_review(text):
    assert read(text)[1] == ["the amount due is more than the total, and may include an old balance"]


@pytest.mark.parametrize(
    "text", [ENGLISH.replace("£120.00", "£126.00"), GERMAN.replace("209,00", "219,00")], ids=["en", "de"]
)
def test_totals_that_do_not_add_up_go_to_review_and_say_why(text):
    fields, problems = read(text)
    assert "net and tax do not add up to the gross total" in problems
    assert not any(fields[name].accepted for name in ("net_total", "tax_total", "gross_total"))


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("iban", "0130 00", "0130 01"), ("seller_vat_id", "5976", "5977")]
)
def test_failed_check_digits_go_to_review_and_say_why(name, right, wrong):
    value = read(GERMAN.replace(right, wrong))[0][name]
    assert (value.value[-2:], value.accepted, value.doubt) == (wrong[-2:], False, doubts.CHECK_DIGITS)


def test_a_date_that_nothing_settles_goes_to_review_with_both_readings():
    date = read("# Invoice\nAcme Inc.\nInvoice number: 7741\nInvoice date: 03/04/2026\nTotal | 120.00")[0]["issue_date"]
    assert (date.accepted, date.doubt) == (False, doubts.AMBIGUOUS_DATE)
    assert {date.value, date.alternatives[0].value} == {"2026-04-03", "2026-03-04"}


def test_the_account_that_a_direct_debit_is_taken_from_is_not_the_sellers():
    debit = "Der Betrag wird von Ihrem Konto DE02 1203 0000 0000 2020 51 per Lastschrift eingezogen."
    fields = values_of(GERMAN.replace("Zahlbar bis 17.04.2026 per Überweisung.", debit))
    assert (fields["iban"], fields["payment_method"]) == ("DE89370400440532013000", "direct_debit")


def test_totals_are_found_between_many_pages():
    filler = "\n".join(["Our general conditions apply to every order, as they are set out here."] * 300)
    head, totals = ENGLISH.split(". | . | Subtotal")
    fields = read(f"{head}\n{filler}\n. | . | Subtotal{totals}\n{filler}")[0]
    assert fields["gross_total"].value == "120.00" and fields["gross_total"].page > 3


@pytest.mark.parametrize("text", ["", "?", "Total 1" + "0" * 400, "Invoice date 31.12.9999 net 30", "Total : : :"])
def test_a_page_with_next_to_nothing_has_a_finding_for_every_field(text):
    assert {finding.field for finding in extract(pages_of(text)).findings} == set(INVOICE.fields)


def test_an_invoice_without_tax_is_not_held_up_by_its_net_total():
    untaxed = ENGLISH.replace(". | . | VAT 20% | £20.00\n", "").replace("£120.00", "£100.00")
    for text in (untaxed, untaxed.replace(". | . | Subtotal | £100.00\n", "")):
        fields = read(text)[0]
        assert fields["net_total"].value in ("100.00", None) and fields["net_total"].accepted
        assert (fields["tax_total"].value, fields["gross_total"].value) == (None, "100.00")


def test_the_sellers_full_name_wins_over_its_short_one():
    text = ENGLISH.replace("# Harbour Tools Ltd", "# Harbour Tools") + "Bristol Harbour Tools Ltd"
    assert values_of(text)["seller_name"] == "Bristol Harbour Tools Ltd"


def test_the_buyer_is_the_business_under_its_contact():
    text = ENGLISH.replace("Juniper Bakery Ltd", "Susan Whitlock").replace("7 Mill Lane", "Juniper Dental Clinic")
    assert values_of(text.replace("Leeds LS1", "7 Mill Lane, Leeds LS1"))["buyer_name"] == "Juniper Dental Clinic"


def test_a_seller_in_the_small_print_is_offered():
    text = ENGLISH.replace("# Harbour Tools Ltd\n12 Quay Street\nBristol BS1 4DJ\n", "")
    text += "\nHarbour Tools Ltd is a company registered in England"
    seller = read(text)[0]["seller_name"]
    assert "Harbour Tools Ltd" in [seller.value, *(one.value for one in seller.alternatives)]
    assert seller.value == "Harbour Tools Ltd" or not seller.accepted


@pytest.mark.parametrize("caption", ["Invoice number:", "Invoice no", "Numer dokumentu:", "Numer dokumentu"])
@pytest.mark.parametrize("number", ["R2026-2041", "RE2026-2041", "FV/2026/2041", "N2026-2041", "NR-2041", "INV2041"])
def test_the_letters_that_begin_a_number_are_no_part_of_its_caption(caption, number):
    text = ENGLISH.replace("Invoice number: HT-2041", f"{caption} {number}")
    assert values_of(text)["invoice_number"] == number
