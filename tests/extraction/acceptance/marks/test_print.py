"""Print that the text layer or the OCR network would misreport: signs, boldness, raised cents and rare letters."""

import io

import openpyxl
import pymupdf
import pytest

from tests.extraction.acceptance.marks.bills import HEADER, IBAN, Bill, read

NEGATIVE = HEADER | {name: f"-{HEADER[name]}" for name in ("net_total", "tax_total", "gross_total")}


def unmap(document, code):
    """Makes the text layer say that the glyph with this code is a space."""
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    ranges = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <20> <ff> <0020> endbfrange"
    document.update_stream(table, f"begincmap {ranges} 1 beginbfchar <{code:02x}> <0020> endbfchar endcmap".encode())
    for xref, _, _, _, name, *_ in document[0].get_fonts():
        if name in ("helv", "tiro", "cour"):
            document.xref_set_key(xref, "ToUnicode", f"{table} 0 R")


@pytest.mark.parametrize(("language", "form"), [("en", "-{}"), ("de", "{}-"), ("fr", "-{}"), ("nl", "{}-")])
def test_a_minus_that_the_text_layer_calls_a_space_is_read(home, language, form):
    bill = Bill(language, write_amount=lambda bill, at, value: bill.text(at, form.format(bill.style.amount(value))))
    unmap(bill.document, ord("-"))
    assert read(bill.pdf(), home).header == NEGATIVE


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_minus_that_is_drawn_as_a_line_is_read(home, language):
    def write_amount(bill, at, value):
        bill.page.draw_line((at[0] - 6, at[1] - 3), (at[0] - 1.5, at[1] - 3), width=0.7)
        bill.text(at, bill.style.amount(value))

    assert read(Bill(language, write_amount=write_amount).pdf(), home).header == NEGATIVE


def test_a_dashed_leader_is_no_minus(home):
    def write_amount(bill, at, value):
        bill.page.draw_line((at[0] - 36, at[1] - 3), (at[0] - 2, at[1] - 3), width=0.7, dashes="[4 2] 0")
        bill.text(at, bill.style.amount(value))

    assert read(Bill("en", write_amount=write_amount).pdf(), home).header == HEADER


@pytest.mark.parametrize(
    ("language", "letters", "shifts"),
    [("en", 1, [(0.3, 0)]), ("de", 1, [(0.25, 0), (0, 0.25), (0.25, 0.25)]), ("nl", 3, [(-0.5, 0), (0.5, 0)])],
)
def test_overprinted_letters_count_once(home, language, letters, shifts):
    def write(bill, at, text, size):
        shape = bill.page.new_shape()
        for start in range(0, len(text), letters):
            for across, down in [(0, 0), *shifts]:
                place = (at[0] + bill.width(text[:start], size) + across, at[1] + down)
                shape.insert_text(place, text[start : start + letters], fontname=bill.style.font, fontsize=size)
        shape.commit()

    result = read(Bill(language, write=write).pdf(), home)
    assert (result.header, result.reasons) == (HEADER, [])


def raised(size, rise, *, keeps_mark=False):
    def write_amount(bill, at, value):
        text = bill.style.amount(value)
        units = bill.text(at, text[: -2 if keeps_mark else -3])
        bill.text((units.x1 + 0.6, at[1] - rise * bill.style.size), text[-2:], size * bill.style.size)

    return write_amount


@pytest.mark.parametrize(
    ("language", "write_amount"),
    [
        ("en", raised(0.6, 0.3)),
        ("de", raised(0.7, 0.35)),
        ("fr", raised(0.65, 0.24)),
        ("nl", raised(0.7, 0.3, keeps_mark=True)),
    ],
)
def test_raised_cents_are_cents(home, language, write_amount):
    result = read(Bill(language, write_amount=write_amount).pdf(), home)
    assert (result.header, result.reasons) == (HEADER, [])


@pytest.mark.parametrize("language", ["en", "de"])
def test_raised_cents_on_a_scan_are_cents(home, language):
    assert read(Bill(language, write_amount=raised(0.65, 0.3)).scan(300), home).header == HEADER


@pytest.mark.parametrize(("language", "turn", "rotate"), [("de", 180, 0), ("fr", 90, 0), ("nl", 180, 90)])
def test_a_cropped_half_of_a_sheet_is_read_upright_whatever_was_cut_away(home, language, turn, rotate):
    sheet = pymupdf.open()
    page = sheet.new_page(width=1684, height=842)
    other = Bill("en", number="2026-0999")
    other.text((60, 600), "More words than the invoice that is kept has. " * 2)
    page.show_pdf_page(pymupdf.Rect(0, 0, 842, 842), other.document)
    page.show_pdf_page(pymupdf.Rect(842, 0, 1684, 842), Bill(language).document, rotate=turn)
    page.set_cropbox((842, 0, 1684, 842))
    page.set_rotation(rotate)
    result = read(sheet.tobytes(), home)
    assert (result.header, result.reasons) == (HEADER, [])


def test_a_workbook_is_read_as_its_number_formats_show_it(home):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    money = "#,##0.00\\ [$€-40C]"
    rows = [("Weserwerk Montage GmbH", None, ""), ("Facture", None, ""), ("Facture n°", 20260417, "0000\\-0000")]
    rows += [("Date de facture", 46097, "dd/mm/yyyy"), ("Date d'échéance", 46127, "d mmmm yyyy")]
    rows += [
        ("Total HT", 1240.5, money),
        ("TVA 19%", 235.695, money),
        ("Total TTC", 1476.195, money),
        ("IBAN", IBAN, "@"),
    ]
    for number, (label, value, number_format) in enumerate(rows, 1):
        workbook.active.append([label, value])
        workbook.active.cell(number, 2).number_format = number_format or "General"
    workbook.save(content)
    assert read(content.getvalue(), home).header == HEADER


@pytest.mark.parametrize(
    "seller",
    ["Šťastný s.r.o.", "Baťa Servis s.r.o.", "Ąžuolas UAB", "Ļaudona SIA", "ΚΑΤΟΙΚΙΑ ΑΕ", "Παπαδόπουλος Α.Ε."],
)
def test_a_scanned_name_is_read_right_or_not_accepted(home, seller):
    name = read(Bill("en", seller=seller).scan(), home).fields["seller_name"]
    assert name.value == seller or not name.accepted


@pytest.mark.parametrize("seller", ["Šťastný s.r.o.", "Dvořák Příbram s.r.o.", "Müller Bäckerei GmbH"])
def test_a_scanned_name_with_clear_accents_is_accepted(home, seller):
    name = read(Bill("en", seller=seller).scan(), home).fields["seller_name"]
    assert (name.value, name.accepted) == (seller, True)
