"""Records, corrections, and the views that show them."""

import datetime
from decimal import Decimal

import pytest
from django.db import connection

from documents.models import Collection, Job
from documents.pipeline import steps
from extraction.findings import Finding
from extraction.models import StoredLesson
from extraction.records import results
from extraction.records.corrections import CorrectionError, correct
from extraction.sql import sql_views
from extraction.training.generator.sample import sample_invoice
from prompts.catalog import find_schemas
from tests.support import processed, text_pdf, work


def query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def invoice(inbox):
    return processed(sample_invoice(), inbox)


def test_accepted_rows_have_real_types(invoice):
    rows = query("SELECT gross_total, issue_date, line_items_complete FROM invoice_rows")
    assert rows == [(Decimal("2023.00"), datetime.date(2026, 3, 16), True)]
    assert query("SELECT count(*), sum(amount) FROM invoice_line_items") == [(3, Decimal("1700.00"))]


def test_a_doubtful_value_is_null_and_a_list_is_whole_or_missing(invoice):
    query("UPDATE record_values SET accepted = false WHERE field = 'order_number' OR row_index = 1")
    assert query("SELECT order_number, line_items_complete FROM invoice_rows") == [(None, False)]
    assert query("TABLE invoice_line_items") == []


def test_doubtful_rows_hold_a_document_up_only_where_its_collection_says_so(invoice, member):
    query("UPDATE record_values SET accepted = false, doubt = 'faint' WHERE field = 'line_items'")
    clerk, confirmation = member("reviewer"), [Finding(field="currency", value="EUR")]
    correct(invoice, confirmation, user=clerk)
    assert invoice.status == "accepted"
    Collection.objects.update(rows_block=True)
    correct(invoice, confirmation, user=clerk)
    assert (invoice.status, invoice.reason) == ("review", "line_items: faint")


def test_a_correction_that_breaks_a_check_opens_a_review_until_all_its_fields_are_vouched_for(invoice, member):
    clerk = member("reviewer")
    correct(invoice, [Finding(field="gross_total", value="2032.00")], user=clerk)
    assert (invoice.status, "add up" in invoice.reason) == ("review", True)
    assert (query("TABLE invoice_rows"), Job.objects.for_people().open().count()) == ([], 1)
    as_printed = [Finding(field="net_total", value="1700.00"), Finding(field="tax_total", value="323.00")]
    correct(invoice, as_printed, user=clerk)
    assert query("SELECT gross_total FROM invoice_rows") == [(Decimal("2032.00"),)]
    assert not Job.objects.for_people().open().exists()


def test_corrections_outlast_reprocessing_and_pin_whole_lists(invoice, member):
    clerk = member("reviewer")
    row = [Finding(field="line_items", row=0, column="amount", value="1700.00")]
    for name in ("First Try Ltd", "Second Try Ltd"):
        correct(invoice, [Finding(field="buyer_name", value=name), *row], user=clerk)
    steps.reprocess(invoice, read=True)
    work()
    fields = results.of_filing(invoice)["fields"]
    assert invoice.records.count() == 2
    assert (fields["buyer_name"]["value"], len(fields["line_items"])) == ("Second Try Ltd", 1)
    history = invoice.corrections.get(field="buyer_name").history.values_list("previous", "value", "history_user")
    assert history[0] == ("First Try Ltd", "Second Try Ltd", clerk.pk)


@pytest.mark.parametrize(
    "finding",
    [
        Finding(field="gross_total", value="12,5"),
        Finding(field="issue_date", value="2026-02-30"),
        Finding(field="document_type", value="poem"),
        Finding(field="line_items", value="1"),
        Finding(field="colour", value="red"),
    ],
)
def test_an_ill_typed_correction_is_refused(invoice, member, finding):
    with pytest.raises(CorrectionError, match=finding.field):
        correct(invoice, [finding], user=member("reviewer"))


def test_a_correction_teaches_the_next_document_of_its_issuer_in_its_collection_only(inbox, member):
    def slip(number):
        return text_pdf(
            f"Harbour Kiosk Ltd\n12 Quay Street, Bristol BS1 4DB\nTel 0117 496 0123\nwww.harbour-kiosk.example\n"
            f"Receipt\n{number} March 2026\nTotal {number}.50\nOur share {number}.10\nThank you"
        )

    def total(number, collection):
        return results.of_filing(processed(slip(number), collection, schema="receipt"))["fields"]["total"]["value"]

    first = processed(slip(14), inbox, schema="receipt")
    correct(first, [Finding(field="total", value="14.10")], user=member("reviewer"))
    assert total(15, inbox) == "15.10"
    assert total(16, Collection.objects.create(name="other")) == "16.50"
    first.document.delete()
    assert not StoredLesson.objects.exists()


def test_an_audited_document_is_shown_to_clerks_without_being_held_up(inbox, settings):
    settings.AUDIT_SHARE = 1
    filing = processed(sample_invoice(), inbox)
    steps.reprocess(filing, read=False)
    work()
    assert (filing.status, Job.objects.for_people().open().get().payload) == ("accepted", {"audit": True})


def test_a_document_without_text_goes_to_review(inbox):
    filing = processed(text_pdf(""), inbox)
    assert (filing.status, filing.reason) == ("review", "no page has any text")


def test_views_follow_a_changed_schema_and_keep_their_grants(transactional_db, settings, tmp_path):
    query("CREATE ROLE accountant")
    for version, field in enumerate(["weight: float", "select: str"]):
        folder = tmp_path / str(version) / "parcel"
        folder.mkdir(parents=True)
        (folder / "prompt.md").write_text("A parcel label.")
        (folder / "schema.py").write_text(f"import pydantic\nclass Parcel(pydantic.BaseModel):\n    {field}\n")
        settings.SCHEMAS = find_schemas([folder.parent])
        assert not sql_views.are_current()
        sql_views.rebuild()
        if version == 0:
            query("GRANT SELECT ON parcel_rows TO accountant")
    assert query('SELECT "select" FROM parcel_rows') == []
    assert query("SELECT has_table_privilege('accountant', 'parcel_rows', 'SELECT')") == [(True,)]
