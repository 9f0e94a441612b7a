"""Signs, dates, currencies and tax numbers, as other countries and programs print them."""

import pymupdf
import pytest

from documents.appliances import direct
from documents.appliances.results import Word
from extraction import doubts
from extraction.acceptance.pixel_check import pixels_agree, spots_to_proofread
from extraction.acceptance.stray_signs import doubt_stray_sign
from extraction.findings import Extraction, Finding
from extraction.parsing import Conventions, check_digits_hold, parse
from extraction.parsing.reasons import SIGN_BESIDE
from prompts.catalog import BUILT_IN, load_schema
from prompts.fields import Kind
from tests.extraction.concluding import concluded
from tests.extraction.forms import ENGLISH, GERMAN, INVOICE, extract, pages_of, read

TOTALS = ("net_total", "tax_total", "gross_total")
ABROAD = """
# Harbour Tools Ltd
{seller}

# Invoice

Bill to: | Invoice number: {number}
Juniper Bakery Ltd | Invoice date: {date}
{buyer} | Due date: {due}

Description | Quantity | Unit price | Amount
Dough scraper | 1 | {net} | {net}

. | . | Subtotal | {sign}{net}
. | . | VAT 10% | {sign}{tax}
. | . | Total | {sign}{gross}

{note}
"""


def abroad(seller, **changes):
    usual = {"number": "HT-4471", "date": "14 March 2026", "due": "13 April 2026", "buyer": "7 Mill Lane", "note": ""}
    usual |= {"sign": "$", "net": "450.00", "tax": "45.00", "gross": "495.00"}
    return concluded(ABROAD.format(seller=seller, **usual | changes))


def totals(result):
    return [result.fields[name] for name in TOTALS]


@pytest.mark.parametrize(
    ("quote", "value"),
    [
        *(
            (quote, "-1234.50")
            for quote in ("£1,234.50 CR", "1,234.50CR", "1,234.50 Cr.", "1,234.50 (cr)", "1.234,50 € Haben")
        ),
        *(
            (quote, "-1234.50")
            for quote in ("1.234,50 €-", "1.234,50 -", "EUR-1.234,50", "-kr 1 234,50", "€ - 1.234,50")
        ),
        *((quote, "-1234.50") for quote in ("Total: - 1,234.50", "( 1,234.50 )", "‑1,234.50", "-HK$1,234.50")),
        *((quote, "-1234567") for quote in ("▲1,234,567", "¥(1,234,567)")),
        *((quote, "1234.50") for quote in ("1,234.50 DR", "1,234.50 CR CARD", "1,234.50 CREAM", "1,234.50 - thanks")),
    ],
)
def test_an_amount_keeps_its_sign(quote, value):
    assert parse(Kind.AMOUNT, quote, Conventions()) == [value]


def with_totals(text, form):
    for amount in ("£100.00", "£20.00", "£120.00", "1.100,00 €", "209,00 €", "1.309,00 €"):
        text = text.replace(f"| {amount}\n", f"| {form.format(amount)}\n")
    return text


@pytest.mark.parametrize("form", ["{} CR", "{} | CR", "- | {}", "– | {}", "( | {})", "{} -"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [(ENGLISH, ["-100.00", "-20.00", "-120.00"]), (GERMAN, ["-1100.00", "-209.00", "-1309.00"])],
    ids=["en", "de"],
)
def test_totals_keep_a_sign_that_stands_apart(text, expected, form):
    text = text.replace(". | . | ", ". | . | . | . | . | . | " if "|" in form else ". | . | ")
    for old, new in (("Nettobetrag", "Netto"), ("Gesamtbetrag", "Gesamt")):
        text = text.replace(old, new)
    assert totals(concluded(with_totals(text, form))) == expected


def test_a_dash_under_its_own_heading_is_an_empty_cell():
    text = ENGLISH.replace("Unit price |", "Unit price | Discount |").replace("0.00 | ", "0.00 | - | ")
    amounts = [finding.value for finding in extract(pages_of(text)).findings if finding.column == "amount"]
    assert amounts == ["40.00", "60.00"]


@pytest.mark.parametrize(
    "total",
    [
        *(f"Total {mark} £120.00" for mark in ("-", ": -", "./.", "| CR")),
        *(f"Total | £120.00 {mark}" for mark in ("-", "| -", "H")),
    ],
)
def test_a_dash_that_may_be_a_minus_holds_the_total(total):
    result = concluded(ENGLISH.replace("Total | £120.00", total))
    assert f"gross_total: {SIGN_BESIDE}" in result.reasons


@pytest.mark.parametrize(("printed", "doubt"), [("-720.00", SIGN_BESIDE), ("720.00 CR", SIGN_BESIDE), ("720.00", "")])
def test_the_pixels_show_a_sign_that_the_text_layer_lacks(tmp_path, printed, doubt):
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 100), "Total")
        page.insert_text((300, 100), printed)
        document.save(path := tmp_path / "invoice.pdf")
    (page,) = direct.read_file(path)
    label, (_, (left, top, right, bottom), _), *_ = page.words
    box = (left + 0.0065 * printed.startswith("-"), top, right, bottom)
    pages = [page.model_copy(update={"words": [label, Word("720.00", box)]})]
    total = Finding(field="gross_total", value="720.00", quote="720.00", page=1, box=box)
    extraction = Extraction(model="", schema_name="invoice", findings=[total])
    checked = doubt_stray_sign(INVOICE, extraction, pages, lambda spots: direct.proofread(path, spots))
    assert checked.findings[0].doubt == doubt


@pytest.mark.parametrize(
    ("seller", "changes"),
    [
        ("Osaka 530-0001, Japan", {"date": "26/06/18", "due": "26/06/28"}),
        ("Tel. +82 2 555 0100", {"date": "26.06.18", "due": "26.07.10"}),
        ("Shenzhen, China", {"date": "26-06-18", "due": "18 July 2026"}),
        ("Taipei, Taiwan", {"date": "26/06/18", "due": "on receipt", "number": "2026-118"}),
        ("Tokyo, Japan", {"date": "令和8年6月18日", "due": "R8.07.18"}),
        ("Tokyo, Japan", {"date": "18/06/26", "due": "28/06/26"}),
        ("Leeds LS1 2AB, England", {"date": "18/06/26", "due": "28/06/26"}),
    ],
)
def test_the_year_stands_where_the_document_shows_it(seller, changes):
    result = abroad(seller, sign="USD ", **changes)
    assert result.fields["issue_date"] == "2026-06-18"
    assert not any(reason.startswith("issue_date") for reason in result.reasons)


@pytest.mark.parametrize("seller", ["Osaka, Japan", "Seoul, Korea"])
def test_a_lone_date_that_may_open_with_the_year_is_held(seller):
    result = abroad(seller, sign="USD ", date="26/06/18", due="on receipt")
    assert f"issue_date: {doubts.AMBIGUOUS_DATE}" in result.reasons


@pytest.mark.parametrize(
    ("seller", "sign", "currency"),
    [
        ("12 Nathan Road, Kowloon, Hong Kong", "$", "HKD"),
        ("Av. Apoquindo 300, Santiago, Chile", "$", "CLP"),
        ("Carrera 7, Bogotá, NIT 900.123.456-7", "$", "COP"),
        ("Corrientes 800, Buenos Aires", "$", "ARS"),
        ("9 Queen Street, Auckland", "$", "NZD"),
        ("Kingston 5, Jamaica, (876) 555-0100", "$", "JMD"),
        ("Toronto, ON M5H 2H7, 416-555-1212", "$", "CAD"),
        ("Av. Amazonas 10, Quito, Ecuador", "$", "USD"),
        ("Albuquerque, New Mexico, NM 87102", "$", "USD"),
        ("Laugavegur 1, Reykjavik, Iceland", "kr ", "ISK"),
        ("Storgata 1, Oslo, Norway", "kr ", "NOK"),
        ("Clifton, Karachi, Pakistan", "Rs ", "PKR"),
        ("Zamalek, Cairo, Egypt", "£", "EGP"),
        ("Pudong, Shanghai, China", "¥", "CNY"),
    ],
)
def test_a_shared_sign_means_the_issuers_currency(seller, sign, currency):
    result = abroad(seller, sign=sign)
    assert result.fields["currency"] == currency
    assert f"currency: {doubts.AMBIGUOUS}" not in result.reasons


@pytest.mark.parametrize(
    ("seller", "changes"),
    [
        ("Kowloon, Hong Kong", {"buyer": "Sydney NSW, Australia"}),
        ("Santiago, Chile", {"buyer": "Springfield, IL 62701"}),
        ("Singapore 049315", {"buyer": "London SW1A 1AA, England"}),
        ("Harbour Road 1", {"sign": "kr "}),
        ("Harbour Road 1", {}),
    ],
)
def test_a_sign_that_the_document_does_not_settle_is_held(seller, changes):
    assert f"currency: {doubts.AMBIGUOUS}" in abroad(seller, **changes).reasons


def test_a_printed_code_settles_the_sign():
    result = abroad("Kowloon, Hong Kong", buyer="Sydney NSW, Australia", note="All amounts in HKD.")
    assert result.fields["currency"] == "HKD" and f"currency: {doubts.AMBIGUOUS}" not in result.reasons


@pytest.mark.parametrize(
    ("name", "code"), [("U.S. dollars", "USD"), ("New Zealand Dollars", "NZD"), ("pesos chilenos", "CLP")]
)
def test_a_currency_in_words_is_not_overruled_by_the_address(name, code):
    result = abroad("Kowloon, Hong Kong", note=f"All prices in {name}.")
    assert result.fields["currency"] == code


def test_a_swiss_vat_id_is_stored_without_the_name_of_the_tax():
    assert parse(Kind.VAT_ID, "CHE-116.281.710 MWST", Conventions()) == ["CHE116281710"]


@pytest.mark.parametrize("printed", ["DE136695976I", "DE136695976l", "IDE136695976", "DE136695976 I"])
def test_a_bar_beside_a_vat_id_is_no_part_of_it(printed):
    assert read(GERMAN.replace("DE136695976", printed))[0]["seller_vat_id"].value == "DE136695976"


@pytest.mark.parametrize("code", ["DE136695975I", "DE13669597", "ATU1358562X7", "NL810433941801", "FR4030326504"])
def test_a_vat_id_without_its_countrys_form_fails_its_check(code):
    assert check_digits_hold(Kind.VAT_ID, code) is False


@pytest.mark.parametrize(
    ("seller", "sign", "printed", "expected"),
    [
        ("Salmiya, Kuwait", "KD ", "450.250 45.025 495.275", "KWD 450.250 45.025 495.275"),
        ("Muscat, Oman", "OMR ", "1,450.500 145.050 1,595.550", "OMR 1450.500 145.050 1595.550"),
        ("Amman", "JOD ", "45.000 4.500 49.500", "JOD 45.000 4.500 49.500"),
        ("Sfax, Tunisia", "TND ", "450,250 45,025 495,275", "TND 450.250 45.025 495.275"),
        ("Manama, Bahrain", "BHD ", "45,000 4,500 49,500", "BHD 45000 4500 49500"),
    ],
)
def test_dinars_have_three_decimals(seller, sign, printed, expected):
    result = abroad(seller, sign=sign, **dict(zip(("net", "tax", "gross"), printed.split(), strict=True)))
    assert [result.fields["currency"], *totals(result)] == expected.split()
    assert not any(reason.startswith((*TOTALS, "seller_vat_id")) for reason in result.reasons)


@pytest.mark.parametrize(
    "note",
    [
        "Euro equivalent: | €138.00\nof which VAT | €23.00",
        "Exchange rate 1.15\nNet EUR 115.00 | VAT EUR 23.00 | Total EUR 138.00",
        "1 GBP = 1.15 EUR\nTotal in EUR | 138.00",
        "Gegenwert: 138,00 EUR",
    ],
)
def test_an_equivalent_under_the_totals_changes_nothing(note):
    result = concluded(ENGLISH.replace("Please pay", f"{note}\n\nPlease pay"))
    assert [result.fields["currency"], *totals(result)] == ["GBP", "100.00", "20.00", "120.00"]
    assert result.reasons == concluded(ENGLISH).reasons


def test_a_converted_amount_that_is_asked_for_stays_a_rival():
    result = concluded(
        ENGLISH.replace("Please pay", "Amount due at the exchange rate of 1.15 | EUR 138.00\n\nPlease pay")
    )
    assert result.reasons


@pytest.mark.parametrize(
    ("quote", "seen", "agree"),
    [
        ("18,99,779.40", "₹18,99,779.40", True),
        ("1,02,03,456", "1.02,03,456", True),
        ("1,55,701.80", "55,701.80", False),
    ],
)
def test_lakhs_are_compared_with_their_pixels(quote, seen, agree):
    assert pixels_agree(Kind.AMOUNT, quote, seen, Conventions()) is agree


def test_a_name_that_wraps_within_a_paragraph_is_not_compared_with_both_whole_lines():
    words = [Word("between", (0.1, 0.1, 0.7, 0.11)), Word("Flow", (0.8, 0.1, 0.9, 0.11))]
    words += [Word("Ltd", (0.1, 0.113, 0.2, 0.123)), Word("and", (0.3, 0.113, 0.4, 0.123))]
    page = pages_of("x")[0].model_copy(update={"words": words, "source": "text_layer"})
    wrapped = Finding(field="parties", row=0, value="Flow Ltd", quote="Flow Ltd", page=1, box=(0.1, 0.1, 0.9, 0.123))
    whole = Finding(field="parties", row=1, value="Flow", quote="Flow", page=1, box=words[1].box)
    extraction = Extraction(model="", schema_name="contract", findings=[wrapped, whole])
    assert list(spots_to_proofread(load_schema(BUILT_IN / "contract"), extraction, [page])) == [whole.place]
