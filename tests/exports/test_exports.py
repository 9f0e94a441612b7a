import csv
import datetime
import io
import json

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from documents.models import Filing
from exports import sheets, workbook
from exports.export import Export
from extraction.records import results
from privacy import erasure
from tests.filed import filed
from tests.support import deliver, text_pdf

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1+1", "a;=1+1", "a,=1+1", 'a;"=1+1', "a\n=1+1"]
ITEMS = [{"description": 'Nägel; 发票, "groß"', "amount": "-1234.50"}, {"description": "a\x0bb <c> _x0041_"}]


@pytest.fixture
def invoice(inbox):
    values = {"invoice_number": "0042", "issue_date": "2026-03-16", "gross_total": "-1234.50", "line_items": ITEMS}
    return filed(inbox, file_name="=cmd.pdf", order_number="7", doubted={"order_number"}, **values)


def content(**options):
    return b"".join(Export(**options).chunks(Filing.objects.all()))


def rows(separator=",", **options):
    return list(csv.DictReader(io.StringIO(content(**options).decode("utf-8-sig"), newline=""), delimiter=separator))


def book(**options):
    loaded = openpyxl.load_workbook(io.BytesIO(content(format="xlsx", **options)))
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in sheet.iter_rows(min_row=2)]
        for sheet in loaded
    }


@pytest.mark.parametrize(
    ("dialect", "separator", "number", "total"),
    [("plain", ",", "0042", "-1234.50"), ("en", ",", "'0042", "-1234.50"), ("de", ";", "'0042", "-1234,50")],
)
def test_csv_keeps_zeros_signs_and_letters_and_leaves_out_what_is_in_doubt(invoice, dialect, separator, number, total):
    [row] = rows(separator, dialect=dialect)
    assert (row["invoice_number"], row["gross_total"], row["issue_date"]) == (number, total, "2026-03-16")
    assert (row["order_number"], row["file"], row["sha256"]) == ("", "'=cmd.pdf", invoice.document_id)
    assert content(dialect=dialect).startswith(b"\xef\xbb\xbf") == (dialect != "plain")
    items = rows(separator, dialect=dialect, table="invoice_line_items")
    assert [item["description"] for item in items] == [item["description"] for item in ITEMS]


def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_splits_at(inbox):
    filed(inbox, line_items=[{"description": formula} for formula in FORMULAS])
    for dialect in ("plain", "en", "de"):
        text = content(dialect=dialect, table="invoice_line_items").decode()
        for separator in ",;\t":
            cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
            assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    cells = [row["description"] for row in book()["invoice_line_items"]]
    assert [(cell.value, cell.data_type) for cell in cells] == [(formula, "s") for formula in FORMULAS]


def test_a_workbook_has_real_types_and_a_sheet_for_each_table(invoice, inbox):
    filed(inbox, schema="contract", parties=["A Ltd", "B AG"], effective_date="1850-01-01")
    filed(inbox, schema="receipt", total="12345678901234567.89")
    filed(inbox, file_name="note.pdf", schema="")
    tables = book()
    assert list(tables)[:2] == ["invoice_rows", "invoice_line_items"]
    [row] = [{name: cell.value for name, cell in row.items()} for row in tables["invoice_rows"]]
    assert (row["invoice_number"], row["gross_total"], row["line_items_complete"]) == ("0042", -1234.5, True)
    assert row["issue_date"] == datetime.datetime(2026, 3, 16)
    assert abs(row["arrived_at"].replace(tzinfo=datetime.UTC) - invoice.created_at).total_seconds() < 1
    assert tables["invoice_line_items"][1]["description"].value == "a_x000B_b <c> _x005F_x0041_"  # Excel decodes these.
    assert [tables["contract_rows"][0][name].value for name in ("parties", "effective_date")] == [
        "A Ltd\nB AG",
        "1850-01-01",
    ]
    assert tables["receipt_rows"][0]["total"].value == "12345678901234567.89"
    assert [row["file"].value for row in tables["documents"]] == ["note.pdf"]


def test_rows_past_a_sheets_end_go_on_in_the_next(inbox, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    monkeypatch.setattr(sheets, "BATCH", 3)
    for number in range(5):
        filed(inbox, schema="receipt", total=str(number))
    assert [[row["total"].value for row in sheet] for sheet in book().values()] == [[0, 1], [2, 3], [4]]


def test_only_accepted_documents_are_exported_unless_others_are_asked_for(invoice, inbox):
    filed(inbox, file_name="slip.pdf", schema="receipt", total="5.00", date="2026-01-01", doubted={"total"})
    deliver(text_pdf("unread"), inbox, "new.pdf")
    with connection.cursor() as cursor:
        cursor.execute("SELECT sha256 FROM invoice_rows")
        assert [(row["sha256"],) for row in rows()] == cursor.fetchall()
    assert Export().left_out(Filing.objects.all()) == 2
    everything = [(row["status"], row["gross_total"], row["date"], row["total"]) for row in rows(status="all")]
    assert everything == [
        ("accepted", "-1234.50", "", ""),
        ("review", "", "2026-01-01", ""),
        ("processing", "", "", ""),
    ]
    assert [json.loads(line) for line in content(format="jsonl").splitlines()] == [results.of_filing(invoice)]
    assert (rows(q="nowhere"), book(q="nowhere")) == ([], {"documents": []})


def test_a_document_that_is_erased_during_an_export_is_not_in_its_rest(inbox, monkeypatch):
    monkeypatch.setattr(sheets, "BATCH", 1)
    _, second, third = (filed(inbox, f"page {number}") for number in range(3))
    chunks = Export(format="jsonl").chunks(Filing.objects.all())
    next(chunks)
    erasure.erase(second.document_id, "asked")
    assert [json.loads(chunk)["sha256"] for chunk in chunks if chunk] == [third.document_id]


def test_the_command_writes_a_file_by_its_ending_or_prints(invoice, tmp_path, capsysbinary):
    call_command("export", str(tmp_path / "März.XLSX"), "--dated-from", "2026-03-01")
    assert openpyxl.load_workbook(tmp_path / "März.XLSX")["invoice_rows"].max_row == 2
    call_command("export", "--schema", "invoice", "--search", "0042")
    assert capsysbinary.readouterr().out == content()
    for arguments in (["a.xls"], ["--table", "none"], ["--collection", "none"], [str(tmp_path / "none" / "a.csv")]):
        with pytest.raises(CommandError):
            call_command("export", *arguments)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["März.XLSX", "home"]
