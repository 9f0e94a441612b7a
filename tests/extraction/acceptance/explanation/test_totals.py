# ruff: noqa: E501
import pytest

from extraction.acceptance.explanation import reasons
from tests.extraction.acceptance.explanation.papers import Paper, expected, outcome
from tests.extraction.forms import extract, pages_of, values_of

REMAINDER = expected(net_total="700.00", tax_total="140.00", gross_total="840.00")
PROGRESS = [
    Paper("de", totals="""
. | Netto | MwSt. | Brutto
Leistungsstand gesamt = 1000 200 1200
./. 1. AR 26-0298 = 100 20 120
./. 2. AR 26-0355 = 200 40 240
Rechnungsbetrag 3. AR = 700 140 840
./. 5 % Einbehalt = 42
Zahlbetrag = 798"""),
    Paper("de", under_totals="abzgl. Abschlagsrechnung 17 = -360\ndarin enthaltene MwSt. = 60\nRestbetrag = 840"),
    Paper("de", under_totals="abzgl. Anzahlung lt. Rechnung 17 = 300\nzzgl. MwSt. 20 % = 60\nZu zahlen = 840"),
    Paper("de", under_totals="Abschlagsrechnungen:\nNr. 17 vom 02.03.2026 = 100 20 120\nNr. 31 vom 02.04.2026 = 200 40 240\nZahlbetrag = 700 140 840"),
    Paper("de", under_totals="abzüglich 1. Abschlag (RE 17) netto = 300\nabzüglich MwSt. 20 % = 60\nZahlbetrag = 840"),
    Paper("en", under_totals="Less previously invoiced = -300 -60 -360\nAmount due = 840"),
    Paper("en", totals="Value of work to date = 1000\nLess previously invoiced = 300\nNet total = 700\nVAT 20 % = 140\nTotal = 840"),
    Paper("en", under_totals="Less deposit invoice 1041 = 360\nNet amount = 700\nVAT 20 % = 140\nTotal due = 840"),
    Paper("fr", under_totals="Facture d'acompte F-12 = -300 -60 -360\nNet à payer = 840"),
    Paper("nl", under_totals="Reeds gefactureerd = -300\nBtw 20 % = -60\nTe betalen = 840"),
    Paper("es", under_totals="Certificaciones anteriores = 300 60 360\nTotal a pagar = 700 140 840"),
    Paper("it", under_totals="Acconto fattura n. 12 = -300 -60 -360\nNetto a pagare = 840"),
]  # fmt: skip
PAYMENTS = [
    Paper("de", totals="Verbrauch | Netto | USt. 20 % | Brutto\nStrom = 1000 200 1200\nabzüglich geleistete Abschläge = -750 -150 -900\nNachzahlung = 250 50 300"),
    Paper("en", under_totals="Less payments received = -900\nBalance due = 300"),
    Paper("en", under_totals="Payment on deposit = 900\nTotal due = 300"),
    Paper("fr", under_totals="Mensualités déjà prélevées = -900\nTotal à payer = 300"),
    Paper("nl", text="Verbruik: 4100 kWh", under_totals="Betaalde termijnbedragen = -750 -150 -900\nTotaal te betalen = 250 50 300"),
    Paper("it", under_totals="Già pagato = 900\nTotale da pagare = 300"),
]  # fmt: skip
OUTLAYS = [
    Paper("de", totals="Zwischensumme netto = 1000\n20 % Umsatzsteuer = 200\nZwischensumme brutto = 1200\nGerichtskosten (steuerfrei) = 483\nGesamtbetrag = 1683"),
    Paper("de", totals="Nettobetrag = 1000\n20 % Umsatzsteuer = 200\nVerauslagte Gebühren = 483\nGesamtbetrag = 1683"),
    Paper("en", under_totals="Court fee = 455\nSearch fees (no VAT) = 28\nTotal payable = 1683"),
    Paper("fr", under_totals="Débours non soumis à TVA = 483\nNet à payer = 1683"),
    Paper("en", under_totals="Disbursements:\nLand Registry = 400\nCourier = 83\nTotal due = 1683"),
    Paper("nl", under_totals="Griffierecht = 483\nTe betalen = 1683"),
    Paper("es", under_totals="Suplidos = 483\nTotal a pagar = 1683"),
    Paper("it", under_totals="Spese anticipate art. 15 = 481\nBollo = 2\nTotale da pagare = 1683"),
]  # fmt: skip


def named(paper):
    return (paper.under_totals or paper.totals).strip()[:30]


@pytest.mark.parametrize("paper", PROGRESS, ids=named)
def test_what_was_invoiced_earlier_is_deducted_with_its_tax(paper):
    assert outcome(paper) == (REMAINDER, {})


def test_a_deduction_that_does_not_show_its_tax_is_computed_and_held():
    values, held = outcome(Paper("en", under_totals="Less previously invoiced = 360\nAmount due = 840"))
    assert (values, held.get("gross_total")) == (REMAINDER, reasons.EARLIER_INVOICES)


def test_a_progress_invoice_without_tax_is_booked_with_its_remainder():
    totals = "Nettobetrag = 1000\nGesamtbetrag = 1000\nabzüglich 1. Abschlagsrechnung = 300\nZahlbetrag = 700"
    values = outcome(Paper("de", totals=totals))[0]
    assert (values["net_total"], values["gross_total"]) == ("700.00", "700.00")


@pytest.mark.parametrize("paper", PAYMENTS, ids=named)
def test_payments_lower_only_the_amount_due(paper):
    assert outcome(paper) == (expected(), {})
    assert {"prepaid_amount": "900.00", "amount_due": "300.00"}.items() <= values_of(str(paper)).items()


def test_an_advance_that_shows_its_tax_may_have_been_invoiced():
    held = outcome(Paper("de", under_totals="abzgl. Anzahlung = 300 60 360\nRestbetrag = 840"))[1]
    assert held.get("gross_total") == reasons.EARLIER_INVOICES


@pytest.mark.parametrize("paper", OUTLAYS, ids=named)
def test_outlays_belong_to_the_total(paper):
    assert outcome(paper) == (expected(net_total="1483.00", gross_total="1683.00"), {})


@pytest.mark.parametrize(
    "paper",
    [
        Paper("en", under_totals="Útlagður kostnaður = 483\nSamtals = 1683"),
        Paper("en", under_totals="Áður reikningsfært = 360\nEftirstöðvar = 840"),
        Paper("en", under_totals="Loyalty bonus = -100\nAmount due = 1100"),
        Paper("en", text="Please pay 950.00 € within 30 days."),
        Paper("de", text="Bitte überweisen Sie 950,00 € auf unser Konto."),
        Paper("fr", text="Net à payer : 950,00 €"),
    ],
    ids=lambda paper: (paper.under_totals or paper.text)[:30],
)
def test_a_further_total_that_nothing_explains_holds_the_document(paper):
    assert outcome(paper)[1].get("gross_total") == reasons.FURTHER_TOTAL


@pytest.mark.parametrize(
    "paper",
    [
        Paper("de", text="Zahlbetrag bei 2 % Skonto: 1.176,00 €"),
        Paper("en", text="Total in USD: 1,296.00"),
        Paper("en", under_totals="Retention 5 % = 60\nAmount due = 1140"),
        Paper("it", under_totals="Ritenuta d'acconto 20 % = 200\nNetto a pagare = 1000"),
    ],
    ids=lambda paper: (paper.under_totals or paper.text)[:30],
)
def test_a_discount_a_conversion_and_a_retention_explain_their_totals(paper):
    values, held = outcome(paper)
    assert values["gross_total"] == "1200.00" and held.get("gross_total") not in vars(reasons).values()


def tax_lines(paper):
    findings = extract(pages_of(str(paper))).findings
    return [(one.column, one.value) for one in findings if one.field == "tax_lines" and one.column]


@pytest.mark.parametrize(
    ("language", "totals"),
    [
        ("de", "Jahresbeitrag netto = 1000\n20 % Versicherungsteuer = 200\nGesamtbetrag = 1200"),
        ("en", "Net premium = 1000\nInsurance Premium Tax 20 % = 200\nTotal = 1200"),
        ("fr", "Total HT = 1000\nTaxe d'assurance 20 % = 200\nTotal TTC = 1200"),
        ("nl", "Subtotaal = 1000\nAssurantiebelasting 20 % = 200\nTotaal = 1200"),
        ("it", "Premio netto = 1000\nImposta sulle assicurazioni 20 % = 200\nTotale = 1200"),
    ],
)
def test_insurance_tax_stays_in_the_tax_total_and_is_no_vat(language, totals):
    paper = Paper(language, totals=totals)
    assert outcome(paper)[0] == expected()
    assert [value for column, value in tax_lines(paper) if column == "category"] == ["other_tax"]


def test_the_tax_line_of_a_progress_invoice_is_that_of_the_remainder():
    assert {("net", "700.00"), ("tax", "140.00")} <= set(tax_lines(PROGRESS[1]))


def test_a_unit_price_is_not_the_net_of_an_untaxed_line():
    rows = "Shaft | 150 | 14,10 | 2.115,00 | 0% | 0,00 | 2.115,00\nPin | 3000 | 0,85 | 2.550,00 | 0% | 0,00 | 2.550,00"
    paper = Paper("de", totals="Nettobetrag = 4665\nMwSt. Betrag = 0\nGesamtbetrag = 4665")
    head, _, rest = str(paper).partition("Kabel")
    lines = tax_lines(head + rows + "\n" + rest.split("\n", 2)[2])
    assert [value for column, value in lines if column == "net"] == ["4665.00"]
