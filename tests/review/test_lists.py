"""The list of documents, and the exports that lists lead to."""

import csv
import html
import io
import re
from datetime import timedelta
from urllib.parse import urljoin

import pytest
from django.utils import timezone

from documents.status import set_status
from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.records.rejections import REJECTIONS
from tests.filed import filed
from tests.review.papers import SAMPLE, concluded, opened


@pytest.fixture
def reader(inbox, member, client):
    client.force_login(member("auditor"))
    return client


def follow(client, page, text):
    link = html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', page.text)[1])
    return client.get(urljoin(page.request["PATH_INFO"], link))


def files_on(page):
    return [summary.file_name for summary in page.context["summaries"]]


def exported(client, export_page):
    query = export_page.request["QUERY_STRING"]
    rows = csv.DictReader(io.StringIO(client.get(f"/export/?{query}&kind=csv&download=1").getvalue().decode()))
    return [row["file"] for row in rows]


@pytest.mark.parametrize("path", ["/search/?q=nordlicht&status=all", "/documents/"])
def test_export_these_leaves_out_a_rejected_duplicate_and_says_so(inbox, reader, path):
    filed(inbox, file_name="first.pdf", seller_name="Nordlicht", gross_total="119.00")
    copy = filed(inbox, file_name="copy.pdf", seller_name="Nordlicht", gross_total="119.00")
    set_status(copy, "refused", REJECTIONS["duplicate"])
    export = follow(reader, reader.get(path), "Export these")
    assert ("in this export: 1" in export.text, "rejected or refused: 1" in export.text) == (True, True)
    assert exported(reader, export) == ["first.pdf"]


@pytest.mark.parametrize("printed", ["1190.00", "-1190.00"])
def test_a_credit_note_is_listed_as_one_and_negative(inbox, reader, printed):
    filed(inbox, document_type="invoice", gross_total="50.00")
    filed(inbox, document_type="credit_note", gross_total=printed)
    page = reader.get("/documents/")
    assert [summary.amount for summary in page.context["summaries"]] == ["-1,190.00", "50.00"]
    assert page.text.count("Credit note") == 1


def test_last_months_documents_are_listed_and_exported_by_their_own_date(inbox, reader):
    first = timezone.localdate().replace(day=1)
    start = (first - timedelta(1)).replace(day=1)
    days = {"before": start - timedelta(1), "start": start, "end": first - timedelta(1), "after": first}
    for name, day in days.items():
        filed(inbox, file_name=name, issue_date=day.isoformat(), due_date=(day + timedelta(7)).isoformat())
    page = follow(reader, reader.get("/documents/"), "Dated last month")
    assert files_on(page) == ["end", "start"]
    assert exported(reader, follow(reader, page, "Export these")) == ["start", "end"]
    mistyped = reader.get("/documents/?dated_from=never")
    assert (files_on(mistyped), "notice error" in mistyped.text) == ([], True)


def test_documents_without_a_schema_are_counted_listed_and_exported(inbox, reader):
    filed(inbox, file_name="invoice.pdf")
    filed(inbox, file_name="letter.pdf", schema="")
    assert "No known type <b>1</b>" in (everything := reader.get("/documents/")).text
    assert files_on(page := follow(reader, everything, "No known type")) == ["letter.pdf"]
    assert exported(reader, follow(reader, page, "Export these")) == ["letter.pdf"]
    assert reader.get("/dashboard/").context["backlog"]["without_schema"] == 1


def test_the_queue_filters_by_no_known_type(inbox, reader):
    filed(inbox, iban="DE89370400440532013000", doubted={"iban"})
    concluded(opened(inbox, SAMPLE, "unclear.pdf"), None, problems=[UNSURE_OF_SCHEMA])
    assert "No known type <b>1</b>" in reader.get("/review/").text
    assert [row["summary"].file_name for row in reader.get("/review/?schema=none").context["rows"]] == ["unclear.pdf"]
