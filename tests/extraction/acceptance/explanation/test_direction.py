import pytest

from extraction.acceptance.explanation import reasons
from tests.extraction.acceptance.explanation.papers import CAPTIONS, LAYOUTS, Paper, expected, outcome

CREDIT_TITLES = [
    ("de", "Gutschrift zur Rechnung RE-1"),
    ("de", "Gutschrift zu Rechnung Nr. 2026-0101 vom 02.03.2026"),
    ("de", "Stornorechnung"),
    ("de", "Gutschrift wegen Mängelrüge zur Rechnung 88"),
    ("en", "Refund for invoice 88"),
    ("fr", "Avoir commercial suite à retour"),
    ("de", "Retourengutschrift"),
    ("de", "Rechnungskorrektur / Gutschrift"),
    ("de", "G U T S C H R I F T"),
    ("en", "Credit note for invoice HT-1990"),
    ("en", "Credit memo against invoice 4471"),
    ("en", "Credit Note - Invoice 4471"),
    ("en", "CREDIT INVOICE"),
    ("fr", "Avoir sur facture F-2026-12"),
    ("fr", "Facture d'avoir"),
    ("fr", "Note de crédit relative à la facture 881"),
    ("nl", "Creditnota op factuur 20260044"),
    ("nl", "Creditfactuur"),
    ("es", "Nota de crédito de la factura A-77"),
    ("es", "Factura de abono"),
    ("it", "Nota di credito su fattura n. 45"),
    ("en", "Kreditfaktura"),
    ("en", "Hyvityslasku"),
    ("en", "Dobropis k faktuře 261100"),
    ("en", "Πιστωτικό τιμολόγιο"),
    ("en", "Кредитно известие към фактура 100045"),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("language", CAPTIONS)
def test_a_clean_invoice_is_accepted(language, layout):
    assert outcome(Paper(language, layout)) == (expected(), {})


@pytest.mark.parametrize(("size", "layout"), [("# ", LAYOUTS[0]), ("", LAYOUTS[1])], ids=["large", "small"])
@pytest.mark.parametrize(("language", "title"), CREDIT_TITLES)
def test_a_credit_note_is_known_by_its_title_whatever_its_captions_say(language, title, size, layout):
    values, held = outcome(Paper(language, layout, title=size + title))
    assert values == expected(document_type="credit_note")
    assert "document_type" not in held


def test_a_credit_note_may_print_its_amounts_negative():
    values, held = outcome(Paper("de", title="# Gutschrift", number_caption="Gutschriftsnummer", minus="-{}"))
    assert (values["document_type"], values["gross_total"], held) == ("credit_note", "-1200.00", {})


@pytest.mark.parametrize(
    "paper",
    [
        Paper("de", text="Datum | Beschreibung | Belastung EUR | Gutschrift EUR"),
        Paper("de", text="Datum | Leistung | Soll | Gutschrift\n11.04.2026 | Mastercard | . | 1.200,00"),
        Paper("en", text="Date | Description | Charges | Credit note"),
        Paper("fr", text="Date | Désignation | Débit | Avoir"),
        Paper("de", text="Für Retouren erhalten Sie von uns eine Gutschrift."),
        Paper("en", text="If goods are returned, the price will be credited to your account."),
        Paper("de", title="# Beitragsrechnung Betriebshaftpflicht"),
        Paper("de", title="Ihre Rechnung für April 2026"),
    ],
    ids=lambda paper: (paper.text or paper.title)[-25:],
)
def test_a_column_or_a_sentence_does_not_make_a_credit_note(paper):
    values, held = outcome(paper)
    assert values == expected() and "document_type" not in held


@pytest.mark.parametrize(
    ("paper", "doubt"),
    [
        (Paper("en", minus="-{}"), reasons.NEGATIVE_INVOICE),
        (Paper("it", minus="{}-"), reasons.NEGATIVE_INVOICE),
        (Paper("de", number_caption="Gutschriftsnummer"), reasons.TITLES_DIFFER),
        (Paper("de", title="# Rechnung\nGutschrift zur Rechnung RE-1"), reasons.TITLES_DIFFER),
        (Paper("de", title="# Rechnung (Storno)"), reasons.TITLES_DIFFER),
        (Paper("en", title="# Invoice / Credit Note"), reasons.TITLES_DIFFER),
        (Paper("de", text="Den Betrag schreiben wir Ihrem Konto gut."), reasons.WORDING_OF_A_CREDIT),
        (Paper("en", text="This amount will be refunded to your account."), reasons.WORDING_OF_A_CREDIT),
        (
            Paper("en", title="Dear Sirs, please find below our credit note for the damaged goods."),
            reasons.WORDING_OF_A_CREDIT,
        ),
        (Paper("fr", text="Solde en votre faveur."), reasons.WORDING_OF_A_CREDIT),
        (Paper("es", text="Saldo a su favor."), reasons.WORDING_OF_A_CREDIT),
        (Paper("de", title="# Gutschrift", text="Bitte überweisen Sie den Betrag."), reasons.WORDING_OF_A_DEBT),
        (
            Paper("de", title="# Rechnungskorrektur", text="Wir erstatten Ihnen den Betrag."),
            reasons.WORDING_OF_A_CREDIT,
        ),
        (Paper("fr", text="Annule et remplace la facture F-12."), reasons.REPLACES_ANOTHER),
        (Paper("de", title="# Mitteilung", number_caption="Belegnummer"), reasons.NO_TITLE),
    ],
    ids=lambda value: "" if isinstance(value, Paper) else value[:30],
)
def test_a_conflict_between_title_wording_and_sign_holds_the_document(paper, doubt):
    assert outcome(paper)[1].get("document_type") == doubt


def test_an_amount_due_with_the_other_sign_holds_the_document():
    assert outcome(Paper("en", under_totals="Amount due = -1200"))[1].get("gross_total") == reasons.SIGNS_DIFFER


@pytest.mark.parametrize(
    ("dates", "problem"),
    [
        (
            {"23.04.2026": "23.04.2062", "23.05.2026": "23.05.2062"},
            "the issue date is far in the future or in the past",
        ),
        (
            {"23.04.2026": "23.04.1926", "23.05.2026": "23.05.1926"},
            "the issue date is far in the future or in the past",
        ),
        ({"23.05.2026": "23.05.2062"}, "the due date is years after the issue date"),
    ],
)
def test_an_implausible_date_holds_the_document(dates, problem):
    text = str(Paper("de"))
    for right, wrong in dates.items():
        text = text.replace(right, wrong)
    assert problem in outcome(text)[1]
