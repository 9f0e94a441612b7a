"""A mail's text, and the sheets that come with an invoice."""

import base64
from decimal import Decimal
from uuid import uuid4

import pytest
from django.db import transaction
from django.urls import reverse

from documents.appliances.containers.unpacking import BODY
from documents.jobs import queue
from documents.models import Event, Filing, Job
from documents.models.parts import CoverNote
from documents.pipeline import steps, unpack
from extraction import compare
from extraction.covering import reasons
from extraction.covering.contradictions import CoveredInvoice, contradictions
from extraction.records import settlement
from privacy import erasure
from search import finding
from tests.extraction.einvoice.samples import IBAN, OTHER_IBAN, PAGE, UBL, changed
from tests.extraction.einvoice.test_national import ITALIAN
from tests.packing import mail_of, unpacked, zip_of
from tests.support import deliver, sha256, text_pdf, work
from tests.wrapping import with_files

VOUCHER = CoveredInvoice(PAGE, Decimal("172.50"), IBAN, "2026-06-03")
INVOICE = UBL.encode()
FLYER = text_pdf("Visit us at the spring fair")


@pytest.mark.parametrize(
    "text",
    [
        "Anbei Rechnung RE-2026-118 über 172,50 €, zahlbar bis 03.06.2026. Anzahlung 20,00 EUR ist verrechnet.",
        "Please pay EUR 152.50 by 3 June 2026 to DE02 1203 0000 0000 2020 51.\nPhone +49 30 1234 5678, 8.30-17.00",
        "Ci-joint la facture de 172,50 €.\n\nSAS au capital de 10 000,00 €",
        "Your invoice is attached.\n\nWeber GmbH, Stammkapital 25.000 EUR. We never change our bank details by mail.",
        "Liitteenä lasku, summa 172,50 €. Eräpäivä 3.6.2026.",
        "Invoice attached. Amount due: 0.00 on your earlier ones. Free shipping from € 49.90!",
    ],
)
def test_a_mail_that_only_repeats_the_invoice_contradicts_nothing(text):
    assert contradictions(VOUCHER, [], [text], []) == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"Unsere Bankverbindung hat sich geändert: {OTHER_IBAN}", reasons.OTHER_ACCOUNT),
        ("Uusi tilinumeromme on FI21\u00a01234\u00a05600\u00a00007\u00a085.", reasons.OTHER_ACCOUNT),
        (f"Not {IBAN} any more, but {OTHER_IBAN.lower()} please", reasons.OTHER_ACCOUNT),
        ("We have moved banks. Sort code 20-45-77, account number 7001 2345.", reasons.OTHER_ACCOUNT),
        ("Bitte überweisen Sie abweichend nur 150,50.", reasons.OTHER_AMOUNT),
        ("Le montant correct est de 1 725 €.", reasons.OTHER_AMOUNT),
        ("Σύνολο 272,50 €", reasons.OTHER_AMOUNT),
        ("Payment is now due on 20 May 2026.", reasons.OTHER_DUE_DATE),
        ("Scadenza: 15/07/2026", reasons.OTHER_DUE_DATE),
        ("The attached invoice was sent in error.", reasons.WITHDRAWN),
        ("Bitte zahlen Sie diese Rechnung nicht, wir verrechnen sie.", reasons.WITHDRAWN),
        ("Merci de ne pas régler cette facture.", reasons.WITHDRAWN),
    ],
)
def test_a_mail_that_changes_what_is_paid_or_where_contradicts_the_invoice(text, problem):
    assert contradictions(VOUCHER, [], [text], []) == [problem]


def test_a_due_date_contradicts_no_invoice_that_has_none():
    assert contradictions(CoveredInvoice("Total 27,50"), [], ["Due date: 2026-05-20"], []) == []


def test_the_other_invoices_of_a_mail_explain_their_amounts_and_their_sum():
    other = CoveredInvoice("Total 27,50", Decimal("27.50"), IBAN)
    assert contradictions(VOUCHER, [other], ["Please pay 172.50 € and 27.50 €, in total 200.00 €."], []) == []


def outcomes_of(message, inbox, **options):
    return {
        name: (each.filing.status, each.filing.reason) for name, each in unpacked(message, inbox, **options).items()
    }


def found_by(word):
    return list(finding.matching(Filing.objects.all(), word).values_list("document", flat=True))


def test_a_mails_text_is_kept_found_and_shown_beside_its_attachments(inbox, member, client):
    message = mail_of("", {"a.xml": INVOICE}, html="<p>For the &lt;b&gt;Zeppelin project</p>", subject="Quokka")
    [outcome] = unpacked(message, inbox).values()
    assert outcome.filing.status == "accepted"
    assert found_by("zeppelin") == found_by("quokka") == [sha256(INVOICE)]
    client.force_login(member("reviewer"))
    pages = [client.get(reverse("review:document", args=[each.filing_id])) for each in (outcome, outcome.parent)]
    desk = client.post(reverse("review:take"), {"lease": uuid4(), "filing": outcome.filing_id}, "application/json")
    assert all("For the &lt;b&gt;Zeppelin project" in page.text for page in [*pages, desk])


def test_a_document_links_to_the_others_of_its_mail_and_an_uploader_sees_no_mail_of_anothers(inbox, member, client):
    outcomes = unpacked(mail_of("For the Zeppelin project", {"a.xml": INVOICE, "flyer.pdf": FLYER}), inbox)
    deliver(INVOICE, inbox, user=(uploader := member("uploader")))
    for user, may_see in [(member("reviewer"), True), (uploader, False)]:
        client.force_login(user)
        shown = client.get(reverse("review:document", args=[outcomes["a.xml"].filing_id])).text
        assert ("Zeppelin" in shown, "flyer.pdf" in shown) == (may_see, may_see)


def test_erasing_one_attachment_takes_the_mails_text_from_the_others(inbox):
    unpacked(mail_of("For the Zeppelin project", {"a.xml": INVOICE, "b.pdf": FLYER}), inbox)
    erasure.erase(sha256(FLYER), "asked for")
    assert (CoverNote.objects.count(), found_by("zeppelin"), found_by("Weber")) == (0, [], [sha256(INVOICE)])


def test_each_mail_of_a_zip_covers_only_its_own_attachments(inbox):
    mails = {"1.eml": mail_of("Hello", {"a": INVOICE}), "2.eml": mail_of(f"Pay to {OTHER_IBAN}", {"b": FLYER})}
    outcomes = outcomes_of(zip_of({name: mail.as_bytes() for name, mail in mails.items()}), inbox)
    assert outcomes["1.eml/a"] == ("accepted", "")


def test_a_text_that_is_the_invoice_is_read_beside_a_flyer(inbox):
    rows = (line.strip("# ").split(" | ") for line in PAGE.strip().splitlines())
    html = "".join(f"<table><tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr></table>" for row in rows)
    record = unpacked(mail_of("", {"flyer.pdf": FLYER}, html=html), inbox)[BODY].filing.records.get(is_current=True)
    values = dict(record.values.filter(row=None).values_list("field", "value"))
    assert (record.schema, values["invoice_number"], values["gross_total"]) == ("invoice", "RE-2026-118", "172.50")


TERMS = "Zahlungsbedingungen\nRechnungen sind binnen 30 Tagen zu zahlen. Jede Mahnung kostet 5,00 EUR.\n"
COVER = "Rechnung RE-2026-118 vom 04.05.2026\nRechnungsbetrag: 172,50 EUR, zahlbar bis 03.06.2026"


@pytest.mark.parametrize("options", [{}, {"schema": "invoice"}])
def test_a_covering_text_and_terms_beside_an_invoice_never_reach_a_person(inbox, options):
    attachments = {"terms.pdf": text_pdf(TERMS * (1 if not options else 14)), "a.xml": INVOICE}
    outcomes = outcomes_of(mail_of(COVER, attachments), inbox, **options)
    assert outcomes == dict.fromkeys([BODY, *attachments], ("accepted", ""))
    assert not Event.objects.filter(kind="review").exists()
    assert Filing.objects.filter(records__is_current=True, records__schema="invoice").count() == 1


def test_a_bill_that_opens_with_its_terms_is_not_taken_for_a_sheet_of_terms(inbox):
    bill = text_pdf("Payment terms\nAtlygis už paslaugas\n1 250,00 €\nMokėtina iki 2026-06-03")
    assert outcomes_of(mail_of("Anbei", {"a.xml": INVOICE, "b.pdf": bill}), inbox)["b.pdf"][0] == "review"


@pytest.mark.parametrize("order", [1, -1])
def test_a_sheet_that_changes_the_account_holds_the_invoice_whichever_is_read_first(inbox, order):
    attachments = [("a.xml", INVOICE), ("terms.pdf", text_pdf(f"{TERMS}Zahlungen nur noch auf {OTHER_IBAN}"))]
    outcomes = outcomes_of(mail_of("Anbei", dict(attachments[::order])), inbox)
    assert outcomes["a.xml"] == ("review", reasons.OTHER_ACCOUNT)
    assert not Event.objects.filter(sha256=sha256(INVOICE), kind="accepted").exists()


def test_an_invoice_waits_for_a_sheet_that_is_read_much_later(inbox):
    deliver(mail_of("Anbei", {"a.xml": INVOICE, "b.pdf": (sheet := text_pdf(f"Konto {OTHER_IBAN}"))}).as_bytes(), inbox)
    unpack.unpack(queue.claim(["unpack"], worker=0))
    Job.objects.filter(document=sha256(sheet)).update(run_after="2999-01-01T00:00Z")
    work()
    waiting = Job.objects.open().get(document=sha256(INVOICE))
    assert (waiting.filing.status, waiting.last_error, waiting.attempts) == ("processing", compare.WAITING, 0)
    Job.objects.open().update(run_after="2000-01-01T00:00Z")
    work()
    assert Filing.objects.get(document=sha256(INVOICE)).reason == reasons.OTHER_ACCOUNT


@pytest.mark.parametrize("text", ["Außerdem offen: Rechnung 77 über 980,00 EUR", "2. Mahnung: bitte 172,50 EUR zahlen"])
def test_a_text_that_demands_something_of_its_own_reaches_a_person(inbox, text):
    assert outcomes_of(mail_of(text, {"a.xml": INVOICE}), inbox)[BODY][0] == "review"


def test_a_known_invoice_that_comes_again_with_another_account_is_held_each_time(inbox, member):
    clerk, filing = member("reviewer"), unpacked(mail_of("Anbei", {"a": INVOICE}), inbox)["a"].filing
    assert outcomes_of(mail_of("Noch einmal", {"a": INVOICE}), inbox)["a"] == ("accepted", "")
    for iban in (OTHER_IBAN, "FI2112345600000785"):
        content = mail_of(f"Neues Konto: {iban}", {"a": INVOICE}).as_bytes()
        assert outcomes_of(content, inbox)["a"] == ("review", reasons.OTHER_ACCOUNT)
        with transaction.atomic():
            settlement.waive(filing, [reasons.OTHER_ACCOUNT], user=clerk)
            settlement.settle(filing, user=clerk)
        assert outcomes_of(content, inbox)["a"] == ("accepted", "")
    assert outcomes_of(mail_of("Und noch einmal", {"a": INVOICE}), inbox)["a"] == ("accepted", "")


def test_reprocessing_a_mail_that_has_no_note_gives_it_one(inbox):
    mail = unpacked(mail_of("For the Zeppelin project", {"a": INVOICE}), inbox)["a"].parent.filing
    CoverNote.objects.all().delete()
    steps.reprocess(mail, read=False)
    work()
    assert CoverNote.objects.get().filings.get().document_id == sha256(INVOICE)


def test_a_hybrid_invoice_with_a_further_attachment_is_still_read_from_its_xml(inbox):
    lines = PAGE.replace(" | ", "     ").replace("€", "EUR").replace("# ", "")
    hybrid = with_files(text_pdf(lines), {"factur-x.xml": INVOICE, "hours.pdf": FLYER})
    outcomes = unpacked(hybrid, inbox, "a.pdf")
    assert list(outcomes) == ["a.pdf", "hours.pdf"]
    assert outcomes["a.pdf"].filing.records.get(is_current=True).extraction_model == "einvoice-1"


def test_the_printed_copy_within_an_italian_invoice_is_no_second_invoice(inbox):
    copy = text_pdf("Niccolò Ferri\nFattura\nNumero fattura: 41/A\nData: 10/03/2026\nIVA 44,00\nTotale 294,00 EUR")
    attached = f"<Allegati><Attachment>{base64.b64encode(copy).decode()}</Attachment></Allegati>"
    outcomes = outcomes_of(changed(ITALIAN, {"</DatiPagamento>": f"</DatiPagamento>{attached}"}).encode(), inbox)
    assert list(outcomes.values()) == [("accepted", "")] * 2
    assert Filing.objects.filter(records__is_current=True, records__schema="invoice").count() == 1
