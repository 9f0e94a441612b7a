"""The rules on documents as they are printed, through the whole pipeline."""

import csv
import datetime
from decimal import Decimal
from email.message import EmailMessage

import pymupdf
import pytest

from booking import reasons
from booking.master_data import policies
from booking.master_data.supplier_list import Listed
from booking.models import Policy
from documents.models import Filing
from exports.export import Export
from extraction.records import results
from tests.booking.vouchers import IBAN, OTHER_IBAN, correct, printed, rows, state
from tests.support import corpus, deliver, eventually, processed, scan_of

in_both_languages = pytest.mark.parametrize("language", ["de", "en"])


def value(filing, field):
    return results.of_filing(filing)["fields"][field]["value"]


def exported(filing, column):
    """Whatever its status is."""
    chunks = Export(status="all").chunks(Filing.objects.filter(pk=filing.pk))
    [row] = csv.DictReader(b"".join(chunks).decode().splitlines())
    return row[column]


@in_both_languages
def test_a_rescan_and_a_new_account(inbox, language):
    assert state(processed(printed(language), inbox)) == "accepted"
    assert rows("signed_gross_total, due_date, due_date_derived") == [(119, datetime.date(2026, 3, 30), True)]
    assert rows("rate, net, tax, category", "invoice_tax_lines") == [(19, 100, 19, "standard")]
    assert reasons.DUPLICATE in state(processed(scan_of(printed(language)), inbox))
    assert state(processed(printed(language, number="2026-0143", iban=OTHER_IBAN), inbox)) == reasons.NEW_IBAN


@in_both_languages
def test_the_collections_settings(inbox, language):
    Policy.objects.create(collection=inbox, own_names=["Harbourlight Logistics GmbH"], review_above=500)
    policies.replace_suppliers(inbox, {"70001": Listed(vat_ids={"DE136695976"}, ibans={IBAN})})
    papers = {
        "accepted": printed(language, number="2026-0001"),
        reasons.LARGE: printed(language, number="2026-0002", net=500),
        reasons.OTHER_BUYER: printed(language, number="2026-0003", buyer="Nordwind Reederei GmbH"),
        reasons.UNLISTED_IBAN: printed(language, number="2026-0004", iban=OTHER_IBAN),
    }
    assert [state(processed(paper, inbox)) for paper in papers.values()] == list(papers)
    assert rows("creditor_number") == ["70001"]


@pytest.mark.parametrize(
    ("language", "title", "terms", "kind", "signed"),
    [
        ("de", "Gutschrift", "Wir erstatten Ihnen den Betrag zu Rechnung Nr. 2026-0099.", "credit_note", "-119.00"),
        ("en", "Credit Note", "We refund this amount for invoice no. 2026-0099.", "credit_note", "-119.00"),
        ("de", "Gutschrift", "Abrechnung im Gutschriftsverfahren gemäß § 14 Abs. 2 UStG.", "self_billed", "119.00"),
        ("en", "Self-billing invoice", None, "self_billed", "119.00"),
        ("de", "Anzahlungsrechnung", None, "prepayment", "119.00"),
        ("en", "Prepayment invoice", None, "prepayment", "119.00"),
        ("de", "Korrigierte Rechnung", "Korrektur zur Rechnung Nr. 2026-0099.", "corrective", "119.00"),
        ("en", "Corrected invoice", "Replaces invoice no. 2026-0099.", "corrective", "119.00"),
        ("de", "Rechnung/Lieferschein", None, "invoice", "119.00"),
        ("en", "Invoice / Delivery note", None, "invoice", "119.00"),
    ],
)
def test_what_kind_of_paper_it_is(inbox, clerk, language, title, terms, kind, signed):
    filing = processed(printed(language, title, terms=terms), inbox)
    assert (value(filing, "document_type"), value(filing, "gross_total")) == (kind, "119.00")
    correct(filing, clerk, document_type=kind)  # While the kind is in doubt, there is no signed amount.
    assert exported(filing, "signed_gross_total") == signed
    assert value(filing, "preceding_invoice") == ("2026-0099" if "0099" in (terms or "") else None)


LOOK_ALIKES = {
    "de": ["Mahnung", "Kontoauszug", "Proforma-Rechnung", "Angebot", "Auftragsbestätigung", "Lieferschein"],
    "en": ["Payment reminder", "Statement", "Pro forma invoice", "Quotation", "Order confirmation", "Delivery note"],
}


@in_both_languages
def test_no_look_alike_reaches_the_rows(inbox, language):
    for number, title in enumerate(LOOK_ALIKES[language]):
        processed(printed(language, title, number=f"2026-{number:04}"), inbox)
    assert rows("sha256") == []


@pytest.mark.parametrize(
    ("language", "labels"), [("de", ["Offener Saldo", "Zu zahlen"]), ("en", ["Previous balance", "Amount due"])]
)
def test_an_old_balance_goes_to_review(inbox, language, labels):
    filing = processed(printed(language, below=zip(labels, [50, 169], strict=True)), inbox)
    assert "old balance" in state(filing)


@pytest.mark.parametrize(
    "text", ["Ihre Rechnung liegt im Kundenportal bereit: https://portal.example/1", "Your invoice is in the portal."]
)
def test_a_mail_with_only_a_link_goes_to_a_clerk(inbox, text):
    Policy.objects.create(collection=inbox, schemas=["invoice"])
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "billing@seller.example", "ap@buyer.example", "März / March"
    mail["Date"] = "Mon, 16 Mar 2026 09:00:00 +0100"
    mail.set_content(text)
    processed(bytes(mail), inbox, "mail.eml")
    assert reasons.UNWANTED in Filing.objects.get(status="review").reason


def test_four_workers_accept_one_of_an_invoice_and_its_copies(docpipe, inbox):
    for copy in range(4):
        deliver(printed("en") + b"%%%d\n" % copy, inbox)
    for _ in range(4):
        docpipe.start("worker", DOCPIPE_CORES="1")
    eventually(lambda: not Filing.objects.filter(status="processing").exists(), 400)
    assert sorted(map(state, Filing.objects.all())) == ["accepted", *[reasons.DUPLICATE] * 3]


def test_real_invoices(inbox):
    def read(name):
        return processed((corpus("invoices") / name).read_bytes(), inbox)

    assert len(results.of_filing(read("horstoeko-1.pdf"))["fields"]["tax_lines"]) == 2
    assert value(read("ferd-2.0-3.pdf"), "amount_due") == "521.91"
    assert value(read("chargebee-1.pdf"), "payment_method") == "paid"


def test_a_real_credit_note_is_as_negative_from_its_page_as_from_its_xml(inbox):
    with pymupdf.open(corpus("einvoices") / "facturx-basic-1.pdf") as hybrid, pymupdf.open() as page_only:
        page_only.insert_pdf(hybrid)
        xml, page = processed(hybrid.embfile_get(0), inbox), processed(page_only.tobytes(), inbox)
    assert [Decimal(exported(each, "signed_gross_total")) for each in (xml, page)] == [Decimal("-233.47")] * 2
    assert reasons.DUPLICATE in state(page)
