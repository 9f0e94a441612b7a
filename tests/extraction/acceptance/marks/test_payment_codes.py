import io

import numpy as np
import pymupdf
import pytest
import zxingcpp
from PIL import Image

from documents.appliances import direct, payment_codes
from documents.appliances.results import Mark
from extraction.acceptance.confidence import judge
from extraction.acceptance.marks import mark_problems, reasons
from extraction.parsing.payment_codes import parse_payment_code
from tests.extraction.acceptance.explanation.papers import FACTORS, OWN, SECOND, Paper
from tests.extraction.forms import INVOICE, extract, pages_of

REFERENCE = "RF18539007547034"


def giro_code(iban=OWN, amount="EUR1200.00", reference=""):
    return "\n".join(["BCD", "002", "1", "SCT", "", "Falkner Elektro GmbH", iban, amount, "", reference]).strip()


def picture_of(text):
    return np.array(zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode).to_image(scale=6))


def judged(paper, *codes):
    (page,) = pages_of(str(paper))
    pages = [page.model_copy(update={"marks": [Mark("code", (0.7, 0.7, 0.8, 0.8), code) for code in codes]})]
    extraction = extract(pages)
    values = {one.field: one for one in judge(INVOICE, extraction, pages, pixel_readings={}).values if one.row is None}
    return values, mark_problems(extraction, pages, lambda spots: [])


def test_a_swiss_code_is_parsed():
    creditor, nobody = ["S", "Muster AG", "Rue du Lac", "1268", "2501", "Biel", "CH"], [""] * 7
    lines = ["SPC", "0200", "1", "CH4431999123000889012", *creditor, *nobody, "1949.75", "CHF", *nobody]
    code = parse_payment_code("\r\n".join([*lines, "QRR", "210000000003139471430009017", "Auftrag 15", "EPD"]))
    assert (code.iban, str(code.amount), code.currency) == ("CH4431999123000889012", "1949.75", "CHF")
    assert (code.reference, code.message) == ("210000000003139471430009017", "Auftrag 15")


def test_a_code_that_agrees_is_a_witness():
    values, problems = judged(Paper(text=f"Reference: {REFERENCE}"), giro_code(reference=REFERENCE))
    witnessed = {name for name, value in values.items() if value.signals.get("payment_code")}
    assert (problems, witnessed) == ([], {"iban", "currency", "gross_total", "amount_due", "payment_reference"})


@pytest.mark.parametrize(
    ("codes", "field", "reason"),
    [
        ([giro_code(iban=FACTORS)], "iban", reasons.CODE_ACCOUNT_DIFFERS),
        ([giro_code(), giro_code(iban=FACTORS)], "iban", reasons.CODE_ACCOUNT_DIFFERS),
        (["BCD\n002"], "iban", reasons.CODE_ACCOUNT_DIFFERS),
        ([giro_code(amount="EUR2100.00")], "amount_due", reasons.CODE_AMOUNT_DIFFERS),
        ([giro_code(reference="RF712348231")], "payment_reference", reasons.CODE_REFERENCE_DIFFERS),
    ],
)
def test_a_code_that_differs_holds_the_document(codes, field, reason):
    values, problems = judged(Paper(text=f"Reference: {REFERENCE}"), *codes)
    assert (problems, values[field].accepted) == ([reason], False)


def test_of_two_listed_banks_the_codes_is_taken():
    values, problems = judged(Paper(bank="Commerzbank IBAN: {own}\nSparkasse IBAN: {second}"), giro_code(iban=SECOND))
    assert (values["iban"].value, problems) == (SECOND, [])


@pytest.mark.parametrize("points", [50, 70, 140])
def test_a_code_is_read_from_a_pdf_with_a_text_layer(tmp_path, points):
    image = io.BytesIO()
    Image.fromarray(picture_of(giro_code())).save(image, "PNG")
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((60, 80), "Invoice 17 of Falkner Elektro GmbH. Please pay the total of 1,200.00 EUR.")
        page.insert_image((403, 605, 403 + points, 605 + points), stream=image.getvalue())
        pdf.save(tmp_path / "a.pdf")
    (reading,) = direct.read_file(tmp_path / "a.pdf")
    assert reading.source == "text_layer"
    assert [mark.text for mark in reading.marks if mark.kind == "code"] == [giro_code()]


def test_only_payment_codes_are_kept_from_a_scan():
    scan = np.full((1000, 1000), 255, np.uint8)
    for top, code in ((50, picture_of("https://shop.example/feedback")), (600, picture_of(giro_code()))):
        scan[top : top + len(code), 100 : 100 + len(code)] = code
    (mark,) = payment_codes.in_picture(scan, np.eye(2, 3), (1000, 1000))
    assert mark.text == giro_code() and 0.6 < mark.box[1] < 0.65
