from extraction.findings import Finding
from extraction.learning.issuer_keys import Stationery
from extraction.learning.lessons import learn
from tests.extraction.forms import ENGLISH, GERMAN, INVOICE, extract, pages_of, read, values_of

ODD = ENGLISH.replace("Invoice number: HT-2041", "Docket: {number}").replace("Customer number", "Ref")


def lesson_from(text, **settled):
    return learn(INVOICE, pages_of(text), [Finding(field=name, value=value) for name, value in settled.items()])


def test_a_correction_teaches_where_an_issuer_prints_a_value():
    first, second = ODD.format(number="7734"), ODD.format(number="7790")
    assert values_of(second)["invoice_number"] != "7790"
    lesson = lesson_from(first, invoice_number="7734")
    assert set(lesson.keys) & set(Stationery(pages_of(second)).keys())
    assert values_of(second, lessons=[lesson])["invoice_number"] == "7790"


def test_a_corrected_name_keeps_its_spelling_where_ocr_garbles_it():
    lesson = lesson_from(ENGLISH, seller_name="Harbour Tools Ltd")
    (page,) = pages_of(ENGLISH.replace("Harbour Tools", "Harbcur Too1s"))
    faint = page.model_copy(update={"words": [word._replace(confidence=0.8) for word in page.words]})
    seller = next(one for one in extract([faint], lessons=[lesson]).findings if one.field == "seller_name")
    assert (seller.value, seller.quote) == ("Harbour Tools Ltd", "Harbcur Too1s Ltd")


def test_a_name_that_only_the_logo_shows_is_offered_and_not_accepted():
    nameless = ENGLISH.replace("# Harbour Tools Ltd\n", "")
    seller = read(nameless, lessons=[lesson_from(nameless, seller_name="Quayside Supplies")])[0]["seller_name"]
    assert (seller.value, seller.accepted) == ("Quayside Supplies", False)


def test_one_correction_suggests_the_order_of_day_and_month_and_two_settle_it():
    text = "# Invoice\nAcme Widgets Inc.\nInvoice number: 7741\nInvoice date: {}\nTotal | 120.00"
    lesson = lesson_from(text.format("03/04/2026"), issue_date="2026-03-04")
    date = read(text.format("05/06/2026"), lessons=[lesson])[0]["issue_date"]
    assert (date.value, date.doubt.code) == ("2026-05-06", "taught_once")
    second = lesson_from(text.format("04/05/2026"), issue_date="2026-04-05")
    date = read(text.format("05/06/2026"), lessons=[second, lesson])[0]["issue_date"]
    assert (date.value, date.accepted) == ("2026-05-06", True)


def test_a_remembered_iban_never_replaces_the_printed_one():
    lesson = lesson_from(GERMAN, seller_name="Falkner Elektro GmbH", iban="DE89370400440532013000")
    changed = GERMAN.replace("DE89 3704 0044 0532 0130 00", "DE62 3704 0044 0532 0130 01")
    assert values_of(changed, lessons=[lesson])["iban"] == "DE62370400440532013001"


def test_a_similar_name_is_not_taken_for_the_remembered_one():
    lesson = lesson_from(ENGLISH, seller_name="Harbour Tools Ltd", buyer_name="Juniper Bakery Ltd")
    buyer = read(ENGLISH.replace("Juniper Bakery", "Juniper Brewery"), lessons=[lesson])[0]["buyer_name"]
    assert buyer.value == "Juniper Brewery Ltd"


def test_a_lesson_about_another_issuer_changes_nothing():
    lesson = lesson_from(ENGLISH, seller_name="Harbour Tools Ltd", buyer_name="Juniper Bakery Ltd", iban=None)
    same_buyer = GERMAN.replace("Moser Druck AG", "Juniper Bakery Ltd")
    assert read(same_buyer, lessons=[lesson]) == read(same_buyer)


def test_the_newest_lesson_wins():
    text = ODD.format(number="7734")
    older, newer = lesson_from(text, invoice_number="55012"), lesson_from(text, invoice_number="7734")
    assert values_of(text, lessons=[newer, older])["invoice_number"] == "7734"
