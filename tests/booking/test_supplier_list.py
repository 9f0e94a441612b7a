import io

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from booking.master_data.supplier_list import Listed, ListError, read
from tests.booking.vouchers import IBAN, OTHER_IBAN, THIRD_IBAN

EXPECTED = {
    "070001": Listed({"mullersohne"}, {"DE136695976"}, {IBAN, OTHER_IBAN}),
    "070002": Listed({"lindenhof"}, set(), {THIRD_IBAN}),
}
PLAIN = f"""Creditor number,Name,VAT ID,IBAN
070001,Müller & Söhne GmbH,DE136695976,"{IBAN}, {OTHER_IBAN}"
070002,Lindenhof AG,,{THIRD_IBAN}
"""
GERMAN = f"""Kreditorenliste;;;;
Stand: 16.03.2026;;;;

Kreditor-Nr.;Lieferant;USt-IdNr.;IBAN 1;IBAN 2
070001;Müller & Söhne GmbH;DE 136 695 976;DE89 3704 0044 0532 0130 00;{OTHER_IBAN.lower()}
;;;;
070002;Lindenhof AG;-;{THIRD_IBAN}
""".replace("\n", "\r\n")
ROW_PER_ACCOUNT = f"""Vendor No\tVendor name\tVAT Reg. No.\tIBAN
070001\tMüller & Söhne GmbH\tDE136695976\t{IBAN}
070001\tMüller & Söhne GmbH\tDE136695976\t{OTHER_IBAN}
070002.0\tLindenhof AG\tn/a\t{THIRD_IBAN}
"""
DATEV = f""""EXTF";700;16;"Debitoren/Kreditoren";5
Konto;Name (Adressattyp Unternehmen);EU-Land;EU-UStID;IBAN-Nr. 1;IBAN1 korrekt;IBAN-Nr. 2
070001;"Müller & Söhne GmbH";"DE";"136695976";"{IBAN}";1;"{OTHER_IBAN}"
070002;"Lindenhof AG";"";"";"{THIRD_IBAN}";1;""
"""


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Suppliers")
    sheet.append([None, "Supplier ID", "Company", "VAT number", "IBANs"])
    sheet.append([None, 70001, "Müller & Söhne GmbH", "DE136695976", f"DE89 3704 0044 0532 0130 00 {OTHER_IBAN}"])
    sheet.append([None, 70002.0, "Lindenhof AG", None, THIRD_IBAN])
    sheet["B2"].number_format = sheet["B3"].number_format = "000000"
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        GERMAN.encode("cp1252"),
        ROW_PER_ACCOUNT.encode("utf-16"),
        DATEV.encode("cp1252"),
        workbook(),
    ],
    ids=["plain", "german", "row per account", "datev", "workbook"],
)
def test_lists_as_people_save_them(content):
    assert read(io.BytesIO(content)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (PLAIN.replace("DE89", "DE88").encode(), "Row 2 has an IBAN whose check digits"),
        (PLAIN.replace("070002", "").encode(), "Row 3 has no creditor number"),
        (PLAIN.replace("070002", "7.0002E+11").encode(), "Row 3 has no creditor number"),
        (PLAIN.replace("IBAN", "Bank").encode(), "No row has the headings"),
        (PLAIN.splitlines()[0].encode(), "no supplier"),
        (b"", "No row has the headings"),
        (workbook()[:900], "cannot be read"),
    ],
    ids=["iban", "number", "rounded", "heading", "only headings", "empty", "cut off"],
)
def test_a_faulty_list_is_refused_with_its_cause(content, complaint):
    with pytest.raises(ListError, match=complaint):
        read(io.BytesIO(content))


def test_a_faulty_list_leaves_the_one_before(inbox, tmp_path):
    (file := tmp_path / "list.csv").write_text(PLAIN, "utf-8")
    call_command("suppliers", file)
    file.write_text(PLAIN.replace("DE89", "DE88"), "utf-8")
    with pytest.raises(CommandError, match="Row 2"):
        call_command("suppliers", file)
    assert inbox.suppliers.count() == 2
