import csv
import io
import json
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from lxml import etree

from booking.handovers import making
from booking.handovers.package import Package
from booking.rules import actions
from extraction.findings import Finding
from extraction.records import corrections
from tests.booking.vouchers import another, rows
from tests.support import ROOT, sha256


def unpacked(handover, **options):
    with zipfile.ZipFile(io.BytesIO(b"".join(Package(**options).chunks(handover)))) as package:
        return {name: package.read(name) for name in package.namelist()}


def amend(filing, clerk):
    corrections.correct(filing, [Finding(field="gross_total", value="191.00")], user=clerk)
    actions.amend(filing, "=Swapped", user=clerk)


def test_rows_and_originals_are_the_same_after_an_amendment(inbox, clerk):
    filing = another(inbox, tax_lines=[{"rate": "19", "tax": "19.00"}])
    first, [voucher] = making.hand_over(inbox), rows("voucher_id")
    before = unpacked(first, format="csv", dialect="de")
    amend(filing, clerk)
    assert unpacked(first, format="csv", dialect="de") == before
    assert sha256(before[f"originals/{voucher}.pdf"]) == filing.document_id
    [row] = csv.DictReader(before["invoice_rows.csv"].decode("utf-8-sig").splitlines(), delimiter=";")
    assert (row["voucher_id"], row["signed_gross_total"], row["issue_date"]) == (voucher, "119,00", "2026-03-16")
    assert voucher.encode() in before["invoice_tax_lines.csv"]
    assert json.loads(unpacked(first, format="jsonl")["items.jsonl"])["row"]["tax_lines"][0]["signed_tax"] == "19.00"

    book = openpyxl.load_workbook(io.BytesIO(unpacked(making.hand_over(inbox))["inbox-accounting-0002.xlsx"]))
    assert book.sheetnames == ["amendments", "totals", "left_out"]
    assert list(book["amendments"].values)[1][:7] == (voucher, 2, False, "=Swapped", "gross_total", 119, 191)
    assert list(book["totals"].values)[1] == ("EUR", 0, 0, 72, 72)


def test_the_datev_package_keeps_to_the_published_schema(inbox):
    if not (schema := ROOT.parent / "shared/datev/Document_v060.xsd").is_file():
        pytest.skip("../shared/datev is not beside this checkout")
    (
        another(inbox, seller_name="A <&> \x07 B" * 40),
        another(inbox, seller_name=None, invoice_number=None, gross_total="1"),
    )
    package = unpacked(making.hand_over(inbox), format="datev")
    index = etree.fromstring(package.pop("document.xml"))
    etree.XMLSchema(file=str(schema)).assertValid(index)
    assert index.xpath("//@name") == list(package) == [f"{voucher}.pdf" for voucher in rows("voucher_id")]


def test_the_command(inbox, clerk, tmp_path, capsys):
    filing = another(inbox)
    with pytest.raises(CommandError, match="no folder"):
        call_command("handover", tmp_path / "march.zip")
    for _ in range(2):
        call_command("handover", tmp_path)
    out, err = capsys.readouterr()
    assert out == f"{tmp_path}/inbox-accounting-0001.zip\n" and "Total: 119.00 EUR" in err and "nothing new" in err

    amend(filing, clerk)
    with pytest.raises(CommandError, match=r"cannot hold amendments.*--again 2"):
        call_command("handover", tmp_path, "--format", "datev")
    with pytest.raises(CommandError, match="cannot be made"):
        call_command("handover", tmp_path / "unmounted/out")
    call_command("handover", tmp_path / "out", "--again", "2")
    assert zipfile.is_zipfile(tmp_path / "out/inbox-accounting-0002.zip")
