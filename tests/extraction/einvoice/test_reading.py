import pymupdf
import pytest

from documents.appliances.protocol import Failure
from extraction import doubts
from extraction.einvoice import reader
from extraction.einvoice.statement import statement_of
from tests.extraction.einvoice.samples import CII, TO_ZUGFERD_1, UBL, VALUES, changed, extracted, hybrid, values_of

ENVELOPE = '<StandardBusinessDocument xmlns="http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader">'
SYNTAXES = {
    "cii": CII,
    "zugferd-1": changed(CII, TO_ZUGFERD_1),
    "ubl": UBL,
    "peppol-envelope": f"{ENVELOPE}<StandardBusinessDocumentHeader/>{UBL}</StandardBusinessDocument>",
}


def said(changes, xml=UBL):
    return statement_of(reader.read_xml(changed(xml, changes).encode()))


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_every_field_is_read(tmp_path, syntax):
    values = values_of(extracted(hybrid(tmp_path, "a price list", "<other/>", SYNTAXES[syntax])))
    assert {name: values[name] for name in VALUES} == VALUES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_the_declared_encoding_is_followed(encoding):
    xml = changed(CII, {"UTF-8": encoding.removesuffix("-sig")}).encode(encoding)
    assert statement_of(reader.read_xml(xml)).get("buyer_name") == "Mühle & Söhne KG"


def test_a_ubl_credit_note_keeps_its_sign_and_names_its_invoice():
    reference = (
        "<BillingReference><InvoiceDocumentReference><ID>RE-7</ID></InvoiceDocumentReference></BillingReference>"
    )
    changes = {"<InvoiceTypeCode>380</InvoiceTypeCode>": reference, "u:Invoice": "u:CreditNote"}
    note = said(changes | {"Invoice-2": "CreditNote-2", "InvoiceLine": "CreditNoteLine", "Invoiced": "Credited"})
    assert [note.get(name) for name in ("document_type", "gross_total", "preceding_invoice")] == [
        "credit_note",
        "172.50",
        "RE-7",
    ]
    assert note.rows("line_items") == VALUES["line_items"]


@pytest.mark.parametrize(
    ("changes", "name", "value"),
    [
        ({">380<": ">384<"}, "document_type", "corrective"),
        ({">380<": ">389<"}, "document_type", "self_billed"),
        ({">380<": ">386<"}, "document_type", "prepayment"),
        ({">58<": ">59<"}, "payment_method", "direct_debit"),
        ({">152.50<": ">0<", ">20.00<": ">172.50<"}, "payment_method", "paid"),
        ({">172.50<": ">-172.5<"}, "gross_total", "-172.50"),
        ({VALUES["iban"]: "202051"}, "iban", None),
        ({"#SKONTO#TAGE=10#PROZENT=2.00#": "Bis 03.06.2026 netto, 2,5 % Skonto in 8 Tagen"}, "discount_percent", "2.5"),
        (
            {"#SKONTO#TAGE=10#PROZENT=2.00#": "Bis 03.06.2026 netto, 3% Skonto in 8 Tagen"},
            "discount_date",
            "2026-05-12",
        ),
        ({"#SKONTO#TAGE=10#PROZENT=2.00#": "No discount. Late payment costs 8 %."}, "discount_percent", None),
    ],
)
def test_terms_become_values(changes, name, value):
    assert said(changes).get(name) == value


@pytest.mark.parametrize(
    ("changes", "name", "doubt"),
    [
        ({">172.50<": ">172,50<"}, "gross_total", doubts.UNPARSABLE),
        ({">172.50<": ">1E999999<"}, "gross_total", doubts.UNPARSABLE),
        ({"2026-05-04": "2026-02-30"}, "issue_date", doubts.UNPARSABLE),
        ({"<ID>RE-2026-118</ID>": ""}, "invoice_number", doubts.UNSURE_ABSENT),
    ],
)
def test_what_the_standard_forbids_is_doubted(changes, name, doubt):
    statement = said(changes)
    assert (statement.get(name), statement.doubts[name, None, ""]) == (None, doubt)


def test_instalments_leave_the_due_date_to_a_person():
    statement = said({"<CalculationPercent>2.00</CalculationPercent>": ""}, CII)
    assert statement.doubts["due_date", None, ""] == doubts.SEVERAL_VALUES


def test_entities_are_refused(tmp_path):
    (tmp_path / "private").write_text("marker")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for declarations in (f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">', f'<!ENTITY e0 "ha">{nested}'):
        with pytest.raises(Failure, match="DOCTYPE"):
            reader.read_xml(f"<!DOCTYPE Invoice [{declarations}]>{changed(UBL, {'RE-2026-118': '&e9;'})}".encode())


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<Invoice><ID>marker</ID></Invoice>", "not an e-invoice"),
        (changed(UBL, {"</IssueDate>": "</marker>"}), "malformed at line 2"),
        (UBL[:400], "malformed"),
        ("", "malformed"),
        (UBL.split("\n")[0] + "</u:Invoice>", "neither a number nor totals"),
        (changed(UBL, {"B-7731": "marker" * 20_000}), "100,000 characters"),
        (changed(UBL, {"<ID>RE": f"<Note>{'x' * 99_000}</Note>" * 102 + "<ID>RE"}), "10,000,000 characters"),
        (changed(UBL, {"</u:Invoice>": "<InvoiceLine/>" * 20_000 + "</u:Invoice>"}), "20,000 lines"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refusal_gives_its_cause_and_quotes_nothing(xml, cause):
    with pytest.raises(Failure, match=cause) as refusal:
        reader.read_xml(xml.encode())
    assert refusal.value.kind == "input"
    assert "marker" not in refusal.value.message


def test_an_attachment_is_measured_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 20_000)
    with pytest.raises(Failure, match="larger than"):
        extracted(hybrid(tmp_path, UBL + " " * 100_000))


def test_a_large_file_inside_the_xml_is_no_obstacle():
    assert said({"</u:Invoice>": f"<Binary>{'A' * 11_000_000}</Binary></u:Invoice>"}).get("gross_total") == "172.50"


def test_an_attachment_among_the_associated_files_alone_is_found(tmp_path):
    with pymupdf.open(hybrid(tmp_path, CII), filetype="pdf") as document:
        names = document.xref_get_key(document.pdf_catalog(), "Names/EmbeddedFiles/Names")[1]
        document.xref_set_key(document.pdf_catalog(), "AF", f"[{names[names.index('<<') :]}")
        document.xref_set_key(document.pdf_catalog(), "Names", "null")
        document.save(tmp_path / "associated")
    assert extracted(tmp_path / "associated").schema_name == "invoice"


@pytest.mark.parametrize("attachments", [(), ("<other/>",), (CII[:900],), (changed(UBL, {">380<": ">325<"}),)])
def test_without_an_invoice_the_pages_are_left_to_another_extractor(tmp_path, attachments):
    assert extracted(hybrid(tmp_path, *attachments)).schema_name is None


def test_a_given_schema_is_respected(tmp_path):
    assert extracted(hybrid(tmp_path, CII), schema_name="receipt").schema_name is None
