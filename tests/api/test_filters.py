"""Lists, pages and the SQL views filter by supplier, amount and date."""

from django.db import connection

from booking.models import VoucherKeys
from extraction.sql import sql_views
from extraction.sql.models import HeadlineValue
from tests.booking.vouchers import another, correct, rows

NORDWIND = {"seller_name": "Nordwind (Büro) AG", "seller_vat_id": "DE811907980", "iban": None}


def test_the_api_and_the_pages_filter_alike(inbox, caller, member, client):
    small, large = another(inbox, gross_total="0.00"), another(inbox, gross_total="500.00", **NORDWIND)
    api = caller("auditor")
    client.force_login(member("auditor", name="reader"))
    expected = {
        "supplier=nordwind (büro": [large],
        "supplier=DE136695976": [small],
        "supplier=.*": [],
        "amount_from=500": [large],
        "amount_to=0": [small],
        "supplier=müller&amount_from=1": [],
        "amount_from=1&dated_from=2026-03-16": [large],
    }
    for query, filings in expected.items():
        assert [each["sha256"] for each in api.get(f"/documents?{query}").json()["items"]] == [
            filing.document_id for filing in filings
        ], query
        assert [each.filing for each in client.get(f"/documents/?{query}").context["summaries"]] == filings, query
    assert api.get("/documents?amount_from=1,5").status_code == 422


def test_the_indexed_columns_follow_corrections_and_are_filled_after_an_upgrade(inbox, member):
    filing = another(inbox, gross_total="5.00")
    correct(filing, member("reviewer"), gross_total="6.00", seller_vat_id=None)
    assert rows("gross_total, seller_vat_id") == [(6, None)]
    HeadlineValue.objects.all().delete()
    sql_views.rebuild()
    assert rows("gross_total, seller_name, issue_date::text") == [(6, "Müller & Söhne GmbH", "2026-03-16")]


def test_a_filter_on_a_view_starts_from_an_index(inbox):
    another(inbox, gross_total="77777.00", **NORDWIND)
    conditions = {
        "seller_name = 'Nordwind (Büro) AG'": "headlines_by_text",
        "seller_name ILIKE '%nordwind%'": "headlines_by_text",
        "gross_total > 70000": "headlines_by_number",
        "issue_date BETWEEN '2026-03-01' AND '2026-03-31'": "headlines_by_date",
        "creditor_number = '70001'": "entries_by_creditor",
    }
    VoucherKeys.objects.update(creditor_number="70001")
    with connection.cursor() as cursor:
        _add_other_invoices(cursor)
        for condition, index in conditions.items():
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) SELECT * FROM invoice_rows WHERE {condition}")
            steps = list(_steps(cursor.fetchone()[0][0]["Plan"]))
            assert index in [step.get("Index Name") for step in steps], condition
            assert steps[0]["Actual Rows"] == 1
            assert max(step["Actual Loops"] for step in steps if step["Node Type"] == "Aggregate") == 1, condition


def _add_other_invoices(cursor):
    """Copies the invoice's rows 3,000 times, with other sellers, amounts and dates."""
    sha256 = "md5(n::text) || md5(n::text)"
    changes = {
        "documents": f"'sha256', {sha256}",
        "filings": f"'id', -n, 'sha256', {sha256}",
        "records": "'id', -n, 'filing_id', -n",
        "booking_entries": "'filing_id', -n, 'creditor_number', n::text",
        "headline_values": "'filing_id', -n, 'text', left(t.text, 0) || md5(n::text), 'number', t.number * 0 + n, "
        "'date', t.date - 100 - n",
    }
    for table, changed in changes.items():
        cursor.execute(
            f"""INSERT INTO {table} SELECT copy.* FROM {table} t, generate_series(1, 3000) n,
                jsonb_populate_record(t, jsonb_build_object({changed})) copy"""
        )
        cursor.execute(f"ANALYZE {table}")


def _steps(plan):
    yield plan
    for inner in plan.get("Plans", ()):
        yield from _steps(inner)
