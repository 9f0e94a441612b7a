import pymupdf
import pytest

from tests.documents.appliances.drawing import (
    TOTAL_AT,
    encoded,
    ink_outside,
    invoice,
    parse,
    paste,
    scan,
    stored,
)

OVER_TOTAL = pymupdf.Rect(438, 318, 500, 334)


@pytest.fixture
def read(tmp_path):
    """The first page's reading, or None where it needs OCR."""
    return lambda document: parse(stored(tmp_path, document)).pages[0].reading


def cover(page, area=OVER_TOTAL):
    page.draw_rect(area, color=None, fill=(1, 1, 1))


def with_character_map(document, mapping):
    """Gives the page's font a ToUnicode table that leads each code to `mapping(code)`."""
    pairs = "".join(f"1 beginbfchar <{code:02x}> <{mapping(code):04x}> endbfchar\n" for code in range(33, 127))
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    document.update_stream(
        table, f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {pairs} endcmap".encode()
    )
    document.xref_set_key(document[0].get_fonts()[0][0], "ToUnicode", f"{table} 0 R")
    return document


def test_a_ligature_stays_within_its_word(read):
    document = with_character_map(invoice(), lambda code: code)
    table = int(document.xref_get_key(document[0].get_fonts()[0][0], "ToUnicode")[1].split()[0])
    document.update_stream(table, document.xref_stream(table).replace(b"<0062>", b"<006600660069>"))  # b is ffi.
    assert "Harffiour Joinery Limited" in read(document).markdown


def test_a_digital_page_is_read_from_its_text(read):
    reading = read(invoice())
    assert (reading.status, reading.source) == ("ok", "text_layer")
    assert reading.markdown.startswith("# Invoice 20417\n\nHarbour Joinery Limited\n14 Quay Street, Bristol")
    assert "| Item | Quantity | Amount |\n| --- | --- | --- |\n| Oak shelf | 12 | 1,000.00 |" in reading.markdown


@pytest.mark.parametrize(
    "hide",
    [
        lambda page: page.insert_text((60, 600), "Secret 999.00", render_mode=3),
        lambda page: page.insert_text((60, 600), "Secret 999.00", color=(1, 1, 1)),
        lambda page: page.insert_text((60, 600), "Secret 999.00", color=(0.99, 0.99, 0.99)),
        lambda page: page.insert_text((60, 600), "Secret 999.00", fill_opacity=0),
        lambda page: page.insert_text((60, 600), "Secret 999.00", fontsize=0.5),
        lambda page: page.insert_text((-200, 600), "Secret 999.00"),
        lambda page: page.insert_text((60, 600), "Secret 999.00", oc=page.parent.add_ocg("off", on=False)),
        lambda page: (page.insert_text((60, 600), "Secret 999.00"), cover(page, (50, 580, 200, 610))),
        lambda page: page.insert_text(TOTAL_AT, "Secret 999.00", render_mode=3),
    ],
    ids=["invisible", "white", "faint", "clear", "tiny", "off the page", "hidden layer", "covered", "over real text"],
)
def test_text_that_nobody_sees_is_left_out(read, hide):
    document = invoice()
    hide(document[0])
    assert read(document).words == read(invoice()).words


def test_white_text_on_a_dark_band_is_read(read):
    document = invoice(total=None)
    document[0].draw_rect(OVER_TOTAL, fill=(0, 0, 0.4))
    document[0].insert_text(TOTAL_AT, "1,190.00", color=(1, 1, 1))
    assert "1,190.00" in read(document).markdown


@pytest.mark.parametrize(
    "alter",
    [
        lambda page: (cover(page), page.insert_text(TOTAL_AT, "7,450.00")),
        lambda page: (cover(page), paste(page, (440, 318), "75")),
        lambda page: cover(page, (438, 318, 446.5, 334)),
        lambda page: paste(page, (60, 500), "Our bank has changed"),
        lambda page: paste(page, (60, 790), "Harbour Joinery Limited, VAT number GB 123 4567 89", size=7),
    ],
    ids=["painted over", "pasted over", "partly covered", "pictured line", "pictured footer"],
)
def test_a_page_that_shows_other_text_than_its_layer_needs_ocr(read, alter):
    document = invoice()
    alter(document[0])
    assert read(document) is None


def test_a_logo_rules_and_a_watermark_keep_the_fast_path(read):
    document = invoice()
    page = document[0]
    paste(page, (400, 40), "Harbour", size=20)
    for top in (216, 236, 256):
        page.draw_rect((55, top, 520, top + 20))
    page.insert_text(
        (120, 400), "COPY", fontsize=90, fill_opacity=0.2, morph=(pymupdf.Point(120, 400), pymupdf.Matrix(35))
    )
    markdown = read(document).markdown
    assert "| Brass hinge | 40 | 190.00 |" in markdown
    assert markdown.endswith("\n\nCOPY")


@pytest.mark.parametrize(
    "mapping",
    [lambda code: code - 29, lambda code: 0xE000 + code, lambda code: 0x4E00 + code, lambda code: 33 + code * 7 % 94],
    ids=["shifted", "private use", "ideographs", "shuffled"],
)
def test_a_font_that_maps_to_garbage_needs_ocr(read, mapping):
    assert read(with_character_map(invoice(), lambda code: code)) is not None
    assert read(with_character_map(invoice(), mapping)) is None


@pytest.mark.parametrize("layer", ["invisible", "under the image", "stamp", "stamp on a sideways scan"])
def test_a_scan_needs_ocr_whatever_text_it_carries(tmp_path, layer):
    document = invoice() if layer == "under the image" else pymupdf.open()
    page = document[0] if len(document) else document.new_page()
    page.insert_image(page.rect, stream=encoded(scan()), rotate=90 * ("sideways" in layer), keep_proportion=False)
    page.insert_text((60, 800), "Received in the post room", render_mode=0 if "stamp" in layer else 3)
    inspected = parse(stored(tmp_path, document)).pages[0]
    assert (inspected.reading, inspected.dpi) == (None, 150)


def test_outlined_letters_need_ocr(read):
    outlined = pymupdf.open("svg", invoice()[0].get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    document = pymupdf.open("pdf", outlined)
    document[0].insert_text((60, 800), "Page 1 of 1")
    assert read(document) is None


def test_an_empty_page_is_blank(read):
    document = pymupdf.open()
    document.new_page().insert_text((60, 60), "Secret", color=(1, 1, 1))
    assert (read(document).status, read(document).markdown) == ("blank", "")


def test_text_drawn_twice_for_boldness_counts_once(read):
    document = invoice()
    document[0].insert_text((TOTAL_AT[0] + 0.3, TOTAL_AT[1]), "1,190.00")
    assert read(document).markdown.count("1,190.00") == 1


def test_letter_spaced_text_stays_one_word(read):
    document = invoice()
    document.update_stream(document[0].get_contents()[0], b"BT /helv 11 Tf 2.5 Tc 60 760 Td (INVOICE 20417) Tj 0 Tc ET")
    assert read(document).markdown.startswith("INVOICE 20417")


def test_filled_form_fields_are_read(read):
    document = invoice(total=None)
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.rect = pymupdf.PDF_WIDGET_TYPE_TEXT, "total", OVER_TOTAL
    field.field_value, field.text_fontsize = "1,190.00", 11
    document[0].add_widget(field)
    assert "1,190.00" in read(document).markdown


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("user_unit", [1, 20])
def test_boxes_fit_the_view_of_a_cropped_and_rotated_page(tmp_path, rotate, user_unit):
    document = invoice()
    document[0].set_cropbox((30, 50, 560, 600))
    document[0].set_rotation(rotate)
    document.xref_set_key(document[0].xref, "UserUnit", str(user_unit))
    path = stored(tmp_path, document)
    reading = parse(path).pages[0].reading
    assert reading.rotation == rotate
    assert reading.markdown.startswith("# Invoice 20417")
    assert ink_outside(path, reading) < 0.005
