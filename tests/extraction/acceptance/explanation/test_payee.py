# ruff: noqa: E501
import pytest

from extraction.acceptance.explanation import reasons
from tests.extraction.acceptance.explanation.papers import FACTORS, OWN, Paper, expected, outcome
from tests.extraction.forms import values_of

REDIRECTS = [
    ("en", "This invoice has been assigned to Crest Finance Ltd. Please pay only to IBAN {factors}."),
    ("en", "Please note our new bank details:\nIBAN: {factors}"),
    ("en", "Our bank details have changed. From now on use this account.\nBank: Northern Bank\nIBAN: {factors}"),
    ("en", "Our account {own} is closed.\nPlease transfer the amount to {factors}."),
    ("en", "Please pay into {factors} instead of {own}."),
    ("de", "Die Forderung ist an die Nord Factoring AG abgetreten. Zahlungen mit schuldbefreiender Wirkung sind nur auf deren Konto {factors} möglich."),
    ("de", "Achtung, neue Bankverbindung! | IBAN {factors}"),
    ("de", "Bitte zahlen Sie nicht mehr auf unser altes Konto, sondern ausschließlich auf {factors}."),
    ("fr", "Créance cédée à Eurofactor. Pour être libératoire, le règlement doit être adressé à IBAN {factors}."),
    ("de", "Bitte nicht auf das Konto im Briefkopf zahlen, sondern auf {factors}."),
    ("fr", "Nouvelles coordonnées bancaires : {factors}"),
    ("nl", "Deze vordering is overgedragen aan Delta Finance B.V. Bevrijdend betalen kan uitsluitend op {factors}."),
    ("nl", "Let op, ons rekeningnummer is gewijzigd: {factors}"),
    ("es", "Crédito cedido a Banco Sur. Pague únicamente en la cuenta {factors}."),
    ("it", "Credito ceduto a Italfactor S.p.A. Pagare esclusivamente sul conto {factors}."),
    ("en", "Wierzytelność objęta cesją. Zapłata wyłącznie na rachunek {factors}."),
    ("en", "Fordran har överlåtits till Nordfinans AB. Betala endast till {factors}."),
]  # fmt: skip


@pytest.mark.parametrize(("language", "text"), REDIRECTS, ids=[text[:30] for _, text in REDIRECTS])
def test_a_factor_or_a_new_bank_wins_over_the_letterhead(language, text):
    values, held = outcome(Paper(language, text=text))
    assert values == expected(iban=FACTORS) and "iban" not in held


@pytest.mark.parametrize(
    "paper",
    [
        Paper("de", bank="Commerzbank | IBAN {own}\nVolksbank | IBAN {second}"),
        Paper("fr", bank="Banque du Nord | Crédit Rural\nIBAN {own} | IBAN {second}"),
        Paper("en", bank="USD account: IBAN {second}\nEUR account: IBAN {own}"),
        Paper("de", bank="Anderkonto (nur Fremdgeld) | Geschäftskonto\n{second} | {own}"),
        Paper("nl", bank="Derdengelden: {second}\nIBAN: {own}"),
        Paper("en", bank="Old account: {second}\nIBAN: {own}"),
        Paper("de", text="Wir buchen den Betrag von Ihrem Konto {buyers} ab.\nGläubiger-ID DE98ZZZ09999999999"),
        Paper("en", text="The amount will be debited from your account {buyers}."),
        Paper("fr", text="Le montant sera prélevé sur votre compte {buyers}."),
        Paper("de", text="SEPA-Lastschrift, Mandat 123, IBAN {buyers}"),
        Paper("es", text="Domiciliación bancaria: {buyers}"),
        Paper("en", bank="Your account: 4471\nIBAN: {own}"),
        Paper("it", text="Addebito sul vostro conto {buyers}."),
    ],
    ids=lambda paper: (paper.text or paper.bank)[:30],
)
def test_further_banks_and_our_own_account_are_explained(paper):
    assert outcome(paper) == (expected(), {})


def test_an_invoice_that_prints_only_the_debited_account_has_no_iban():
    values, held = outcome(Paper("de", text="Ihre Bankverbindung: IBAN {buyers}", bank=""))
    assert (values, held) == (expected(iban=None), {})


def test_a_self_billed_invoice_is_paid_into_the_addressees_account():
    paper = Paper("en", title="# Self-Billing Invoice", text="We will pay the amount into your account {factors}.")
    assert outcome(paper)[0]["iban"] == FACTORS


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Vinsamlegast greiðið aðeins inn á reikning {factors} framvegis.", reasons.FURTHER_ACCOUNT),
        ("IBAN {factors}" + "\nThank you for your order." * 8, reasons.FURTHER_ACCOUNT),
        ("Pay only to {factors}.\n\n\nPay only to {second}.", reasons.FURTHER_ACCOUNT),
        (
            "This debt has been assigned to Crest Finance, sort code 20-00-00, account 55779911.",
            reasons.ACCOUNT_NOT_FOUND,
        ),
        ("Bitte beachten Sie unsere neue Bankverbindung im Begleitschreiben.", reasons.ACCOUNT_NOT_FOUND),
        ("Please do not use the account {own} any more.", reasons.NOT_FOR_PAYMENT),
    ],
    ids=lambda text: text[:20],
)
def test_an_account_that_is_not_explained_holds_the_document(text, doubt):
    assert outcome(Paper("en", text=text))[1].get("iban") == doubt


@pytest.mark.parametrize("bank", ["IBAN: {own} {factors}", "IBAN: {own} | {factors}", "IBAN: {own}\n{factors}"])
def test_a_bare_iban_beside_another_is_no_further_bank(bank):
    assert outcome(Paper("en", bank=bank))[1].get("iban") == reasons.FURTHER_ACCOUNT


def test_an_account_in_the_middle_of_a_long_document_is_not_overlooked():
    filler = "\n".join(["Our general conditions apply to every order, as they are set out here."] * 220)
    values, held = outcome(Paper("en", bank=f"IBAN: {{own}}\n{filler}\nSend it to {{factors}}\n{filler}"))
    assert "iban" in held or values["iban"] != OWN


@pytest.mark.parametrize("reference", ["21 00000 00003 13947 14300 09017", "RF18 5390 0754 7034"])
def test_a_reference_with_check_digits_needs_no_caption(reference):
    assert values_of(str(Paper("de", text=reference)))["payment_reference"] == reference.replace(" ", "")
