"""What the built-in extractor accepts on an issuer's first invoice, and what it must not."""

import pytest

from extraction.builtin.lexicon import has_legal_form
from tests.extraction.acceptance.explanation.papers import Paper
from tests.extraction.forms import RECEIPT, read

HOTEL = """
# Hotel Seeblick
Uferweg 2
78462 Konstanz

Moser Druck AG | Rechnungsnummer: 55120934
Hafenstraße 21 | Rechnungsdatum: 21.04.2026
20457 Hamburg | Abreise: 23.04.2026

# Rechnung

Leistung | Menge | Preis | Betrag
Übernachtung | 2 | 107,00 | 214,00
Parken | 1 | 23,80 | 23,80

. | . | Gesamtbetrag | 237,80 €
. | . | Karte ****4471 | -237,80 €
. | . | Offener Saldo | 0,00 €

Satz | Netto | MwSt. | Brutto
7 % | 200,00 | 14,00 | 214,00
19 % | 20,00 | 3,80 | 23,80


Hotel Seeblick Betriebs GmbH, Uferweg 2, 78462 Konstanz
USt-IdNr.: DE136695976
"""


def accepted(text, *names):
    """The values of these fields, with a question mark for each that is doubted."""
    fields, _ = read(str(text))
    return [fields[name].value if fields[name].accepted else "?" for name in names]


def with_fact(fact):
    return str(Paper("de")).replace("20457 Hamburg | .", f"20457 Hamburg | {fact}")


def without_due_date(text):
    return str(Paper("de", text=text)).replace("Fällig am: 23.05.2026", ".")


def test_a_tax_summary_gives_totals_that_are_not_printed():
    assert accepted(HOTEL, "net_total", "tax_total", "gross_total") == ["220.00", "17.80", "237.80"]


def test_a_summary_that_does_not_make_up_the_total_proves_nothing():
    fields, _ = read(HOTEL.replace("19 % | 20,00 | 3,80", "19 % | 30,00 | 5,70"))
    assert not fields["net_total"].accepted and not fields["tax_total"].accepted


def test_a_bill_that_is_paid_in_full_leaves_nothing_due():
    assert accepted(HOTEL, "amount_due", "prepaid_amount", "payment_method") == ["0.00", "237.80", "paid"]


def test_a_brand_gives_way_to_its_company():
    assert read(HOTEL)[0]["seller_name"].value == "Hotel Seeblick Betriebs GmbH"


def test_a_departure_is_no_reason_to_ask_for_a_due_date():
    assert accepted(HOTEL, "due_date", "iban") == [None, None]


def test_a_taxed_and_an_untaxed_column_add_up_to_the_net_total():
    paper = Paper("de", totals="Summen = 400 600\n19 % MwSt. = 114\nEndbetrag = 1114")
    assert accepted(paper, "net_total", "tax_total", "gross_total") == ["1000.00", "114.00", "1114.00"]


def test_rates_and_rows_count_for_the_totals_only_where_they_agree():
    signals = read(str(Paper()))[0]["tax_total"].signals
    assert signals["rates_agree"] == signals["rows_agree"] == 1
    signals = read(str(Paper(totals="Subtotal = 900\nVAT 20 % = 200\nTotal = 1100")))[0]["tax_total"].signals
    assert not {"rates_agree", "rows_agree"} & signals.keys()


@pytest.mark.parametrize("language", ["en", "de", "fr", "it"])
def test_a_clean_invoice_is_due_in_full_and_by_transfer(language):
    assert accepted(Paper(language), "amount_due", "payment_method") == ["1200.00", "transfer"]


def test_the_total_is_not_taken_as_due_beside_a_payment():
    assert accepted(Paper(under_totals="Deposit received = 200"), "amount_due") != ["1200.00"]


@pytest.mark.parametrize(
    "words", ["Wird per Lastschrift eingezogen.", "Płatność: polecenie zapłaty", "Betales via Betalingsservice"]
)
def test_an_iban_does_not_make_a_direct_debit_a_transfer(words):
    assert read(str(Paper("de", text=words)))[0]["payment_method"].value == "direct_debit"


@pytest.mark.parametrize(
    "words", ["Bitte überweisen Sie den Betrag binnen 14 Tagen.", "Termin płatności: 14 dni", "Bonifico 14 gg"]
)
def test_a_due_date_is_counted_from_terms(words):
    assert read(without_due_date(words))[0]["due_date"].value == "2026-05-07"


def test_terms_from_the_end_of_the_month_are_left_to_a_person():
    assert accepted(without_due_date("Zahlbar 30 Tage zum Monatsende"), "due_date") == ["?"]


def test_days_under_a_way_to_pay_are_no_terms():
    assert read(without_due_date("Zahlung per Überweisung\nLieferzeit 5 Tage"))[0]["due_date"].value is None


@pytest.mark.parametrize(
    "caption", ["Objednávka č.:", "Zamówienia numer:", "Uimhir ordaithe:", "Numru tal-ordni:", "Bestell-№"]
)
def test_an_order_number_is_found_under_a_foreign_or_inflected_caption(caption):
    assert read(with_fact(f"{caption} 4500771203"))[0]["order_number"].value == "4500771203"


def test_a_caption_may_wrap():
    text = str(Paper("de", text="Ihre | 4500771203\nReferenz: | ."))
    assert read(text)[0]["order_number"].value == "4500771203"


@pytest.mark.parametrize(
    "totals",
    [
        "Fo-iomlán = 1000\nCBL 20 % = 200\nMéid dlite = 1200",
        "Total mingħajr VAT = 1000\nTotal tal-VAT = 200\nAmmont dovut = 1200",
    ],
)
def test_irish_and_maltese_totals_are_read(totals):
    names = ("net_total", "tax_total", "amount_due")
    assert accepted(Paper(totals=totals), *names) == ["1000.00", "200.00", "1200.00"]


def test_a_receipts_address_is_read_but_holds_nothing_up():
    till = "# Bäckerei Sonne GmbH\nMarktstraße 4\n70173 Stuttgart\n\n23.04.2026 08:12\nBrezel | 1,20\nSumme | 1,20 €"
    assert read(till, RECEIPT)[0]["merchant_address"].value == "Marktstraße 4, 70173 Stuttgart"
    assert not RECEIPT.fields["merchant_address"].blocking


@pytest.mark.parametrize("name", ["Acme S.r.l.", "ACME SRL", "Stal Sp. z o.o.", "Bau GmbH & Co. KG", "Ήλιος ΑΕ"])
def test_legal_forms_are_known_with_and_without_points(name):
    assert has_legal_form(name)


def test_an_iban_that_cannot_be_read_is_not_accepted_as_absent():
    assert accepted(Paper(bank="IBAN: 0E8g 3704 0044 0532 0130 00"), "iban") == ["?"]


def test_an_untaxed_line_under_the_balance_is_no_earlier_invoice():
    text = HOTEL.replace("19 % | 20,00 | 3,80 | 23,80", "0 % MwSt. | 23,80 | 0,00 | 23,80")
    text = text.replace("7 % |", "7 % MwSt. |").replace("Offener Saldo", "Noch zu zahlen")
    assert accepted(text, "gross_total") == ["237.80"]


def test_the_next_instalment_is_not_taken_for_the_total():
    totals = "Strom = 1000 200 1200\nabzüglich Abschläge = -750 -150 -900\nNachzahlung = 250 50 300"
    instalment = "Ihr neuer Abschlag monatlich\nNetto, USt., Gesamtbetrag | 90,00 € | 18,00 € | 108,00 €"
    assert accepted(Paper("de", totals=totals, text=instalment), "gross_total") in (["1200.00"], ["?"])


@pytest.mark.parametrize(
    "facts",
    [
        "Bestellnummer: 171-5520931-0042117\n. | PO-Nummer: 4500771203",
        "PO-Nummer: 4500771203\n. | Bestellnummer: 171-5520931-0042117",
        "Auftragsnummer: 88120455\n. | Ihre Bestellung: 4500771203",
    ],
)
def test_the_buyers_purchase_order_comes_before_the_sellers_order_number(facts):
    fields, _ = read(with_fact(facts))
    assert fields["order_number"].value == "4500771203"


def test_a_plain_total_before_tax_is_not_the_amount_due():
    head = HOTEL[: HOTEL.index("Leistung")]
    lines = """Pos. | Beschreibung | Menge | Einzelpreis | Preis in CHF
1 | Saalmiete | 1.00 | 2'400.00 | 2'400.00
2 | Technik | 6.00 | 97.00 | 582.00
. | . | . | Total | 2'982.00
. | . | . | Zzgl. MWST 8.10% | 241.54
. | . | . | Rundungsdifferenz | 0.01
. | . | . | Betrag inkl. MWST | 3'223.55
"""
    fields, _ = read(head + lines)
    assert fields["gross_total"].value == "3223.55"
    assert fields["amount_due"].value in (None, "3223.55")
