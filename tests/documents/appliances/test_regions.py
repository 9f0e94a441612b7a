"""Pages whose text layer is kept word by word, while OCR reads the rest."""

import pymupdf
import pytest

from documents.appliances import direct, regions
from documents.appliances.originals import opened
from documents.appliances.results import Collage, PageReading, Region, Spot, Word
from extraction.acceptance.pixel_check import pixels_agree
from extraction.parsing import Conventions
from prompts.fields import Kind
from tests.documents.appliances.drawing import IBAN, TOTAL_AT, encoded, invoice, parse, paste, scan, stored
from tests.documents.appliances.test_text_layer import cover, with_character_map

FOOTER = "Harbour Joinery Limited, VAT number GB 123 4567 89"


@pytest.fixture
def read(tmp_path):
    return lambda document: direct.read_file(stored(tmp_path, document))[0]


def from_ocr(reading):
    assert reading.source == "text_layer"
    return [word.text for word in reading.words if word.confidence is not None]


def collage_of(tmp_path, document):
    with opened(stored(tmp_path, document)) as original:
        return original.page(1).inspect().collage


def unnamed(document, characters, changed=None):
    """Give these characters of the page's font private codes, and the `changed` ones those of others."""
    codes = {ord(character): 0xE000 + ord(character) for character in characters}
    codes |= {ord(shown): ord(named) for shown, named in (changed or {}).items()}
    return with_character_map(document, lambda code: codes.get(code, code))


def test_a_plain_page_needs_no_ocr(tmp_path):
    document = invoice()
    for top in (216, 236, 256):
        document[0].draw_rect((55, top, 520, top + 20), fill=(0.9, 0.9, 0.9), overlay=False)
    assert collage_of(tmp_path, document) is None


def test_a_pictured_line_and_footer_take_their_places_in_the_text(read):
    document = invoice()
    paste(document[0], (58, 360), "Our bank has changed")
    paste(document[0], (58, 790), FOOTER, size=7)
    reading = read(document)
    assert " ".join(from_ocr(reading)) == f"Our bank has changed {FOOTER}"
    places = [reading.markdown.index(text) for text in ("1,190.00", "Our bank has changed", IBAN, FOOTER)]
    assert places == sorted(places)


def test_a_pictured_cell_joins_its_table(read):
    document = invoice()
    document[0].insert_text((60, 290), "Steel bracket", fontsize=11)
    document[0].insert_text((300, 290), "8", fontsize=11)
    paste(document[0], (438, 278), "2,468.50")
    assert "| Steel bracket | 8 | 2,468.50 |" in read(document).markdown


def test_a_logo_is_read_from_a_small_picture(tmp_path, read):
    document = invoice()
    paste(document[0], (380, 40), "Northgate", size=30)
    assert collage_of(tmp_path, document).picture.size < 100_000
    reading = read(document)
    assert from_ocr(reading) == ["Northgate"]
    assert [mark.kind for mark in reading.marks if mark.kind != "picture"] == ["logo"]
    (word,) = (word for word in reading.words if word.text == "Northgate")
    assert word.box == pytest.approx((382 / 595, 49 / 842, 514 / 595, 79 / 842), abs=0.008)


def test_the_logo_of_later_pages_is_not_read(tmp_path):
    document = invoice()
    paste(document[0], (380, 40), "Northgate", size=30)
    document.fullcopy_page(0)
    first, second = parse(stored(tmp_path, document), folder=tmp_path).pages
    assert (bool(first.collage), second.collage, second.reading.source) == (True, None, "text_layer")


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_word_that_its_cell_cuts_short_is_read_as_shown(read, rotate):
    document = invoice()
    document[0].insert_text((60, 500), "Reference Washington", fontsize=11)
    cover(document[0], (142.5, 485, 200, 505))
    document[0].draw_line((143.5, 480), (143.5, 510))
    document[0].set_rotation(rotate)
    reading = read(document)
    assert (from_ocr(reading), reading.markdown.split("\n")[-1]) == (["Wash"], "Reference Wash")


@pytest.mark.parametrize(
    ("forge", "shown"),
    [
        (lambda page: (cover(page), page.insert_text(TOTAL_AT, "7,450.00")), "7,450.00"),
        (lambda page: (cover(page), paste(page, (440, 318), "7,450.00")), "7,450.00"),
        (lambda page: (cover(page), paste(page, (440, 318), "75")), "75"),
        (lambda page: cover(page, (438, 318, 449, 334)), "190.00"),
        (lambda page: (cover(page, (438, 318, 446, 334)), page.insert_text(TOTAL_AT, "7")), "7,190.00"),
        (lambda page: paste(page, (436, 318), "7"), "7,190.00"),
    ],
    ids=["painted over", "pasted over", "short patch", "digit covered", "digit painted over", "digit pasted over"],
)
def test_a_forged_total_is_read_as_shown(read, forge, shown):
    document = invoice()
    forge(document[0])
    reading = read(document)
    assert (from_ocr(reading), "1,190" in reading.markdown) == ([shown], False)
    assert "overruled" in [mark.kind for mark in reading.marks]


def test_faint_text_over_a_pictured_total_is_not_taken(read):
    document = invoice(total=None)
    paste(document[0], (438, 318), "7,450.00")
    document[0].insert_text(TOTAL_AT, "1,190.00", fill_opacity=0.1)
    assert "1,190" not in read(document).markdown


@pytest.mark.parametrize(("pictured", "count"), [("1,190.00", 1), ("7,450.00", None)])
def test_a_pictured_word_under_a_word_of_the_layer_must_say_the_same(pictured, count):
    box = (0.5, 0.5, 0.6, 0.52)
    layer = PageReading(status="ok", source="text_layer", words=[Word("1,190.00", box)])
    collage = Collage(layer=layer, regions=[Region(box, (0, 0, 1, 1))], letters=8)
    reading = regions.merged(collage, PageReading(status="ok", words=[Word(pictured, (0, 0, 1, 1), 0.99)]))
    assert (reading and len(reading.words)) == count


def test_a_hyphen_without_a_name_needs_no_ocr(tmp_path):
    document = invoice()
    document[0].insert_text((60, 500), "Order 53O0DF-0001", fontsize=11)
    assert "Order 53O0DF-0001" in parse(stored(tmp_path, unnamed(document, "-"))).pages[0].reading.markdown


def test_ocr_fills_in_only_the_glyphs_without_a_name(read):
    document = invoice()
    document[0].insert_text((60, 500), ["Tax number (ESO0281O55) applies", "Carriage 12.50 $"], fontsize=11)
    reading = read(unnamed(document, "()$"))
    assert reading.markdown.endswith("Tax number (ESO0281O55) applies\nCarriage 12.50 $")
    assert from_ocr(reading) == ["(ESO0281O55)", "$"]


def test_a_remapped_digit_beside_a_glyph_without_a_name_is_read_as_shown(read):
    reading = read(unnamed(invoice(total="$1,750.00"), "$", {"5": "3"}))
    assert from_ocr(reading) == ["$1,750.00"]


def test_a_remapped_digit_on_a_mixed_page_fails_its_proofreading(tmp_path, read):
    document = invoice(total="1,750.00")
    paste(document[0], (58, 790), FOOTER, size=7)
    reading = read(unnamed(document, "", {"5": "3"}))
    (total,) = (word for word in reading.words if word.text == "1,730.00")
    (seen,) = direct.proofread(tmp_path / "original", [Spot(page=1, box=total.box)])
    assert (reading.source, total.confidence) == ("text_layer", None)
    assert not pixels_agree(Kind.AMOUNT, total.text, seen.text, Conventions())


def test_only_the_words_of_a_false_font_are_read_by_ocr(read):
    document = pymupdf.open()
    document.new_page().insert_text((60, 500), "Order 88213 of 2025", fontname="tiro")
    with_character_map(document, lambda code: 0xE000 + code)
    document[0].show_pdf_page(document[0].rect, invoice())
    assert from_ocr(read(document)) == ["Order", "88213", "of", "2025"]


def test_a_letterhead_that_is_one_image_keeps_the_text_on_it(read):
    letterhead = pymupdf.open()
    letterhead.new_page().insert_text((60, 790), FOOTER, fontsize=8)
    document = invoice()
    document[0].insert_image(document[0].rect, stream=encoded(scan(letterhead, dpi=200)), overlay=False)
    assert " ".join(from_ocr(read(document))) == FOOTER


def test_a_type_3_font_is_sized_by_its_glyphs(tmp_path):
    document = invoice()
    glyph, font = document.get_new_xref(), document.get_new_xref()
    document.update_object(glyph, "<<>>")
    document.update_stream(glyph, b"60 0 0 0 50 70 d1 5 0 10 70 re 5 0 45 10 re f")
    document.update_object(
        font,
        f"<</Type/Font/Subtype/Type3/FontBBox[0 0 60 70]/FontMatrix[1 0 0 1 0 0]/CharProcs<</L {glyph} 0 R>>"
        "/Encoding<</Differences[76/L]>>/FirstChar 76/LastChar 76/Widths[60]>>",
    )
    resources = int(document.xref_get_key(document[0].xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, "Font/T3", f"{font} 0 R")
    document.update_stream(document[0].get_contents()[0], b"BT /T3 0.1 Tf 60 760 Td (LLL) Tj ET")
    word = parse(stored(tmp_path, document)).pages[0].reading.words[0]
    assert (word.text, round(842 * (word.box[3] - word.box[1]))) == ("LLL", 11)


@pytest.mark.parametrize(
    "seen",
    [
        PageReading(status="unreadable"),
        PageReading(status="ok", words=[Word("Harbour", (0.1, 0.3, 0.2, 0.6), 0.9)], rotation=180),
        PageReading(status="ok", words=[Word("Harbour", (0.1, 0.3, 0.2, 0.6))]),
    ],
    ids=["illegible", "turned", "generated"],
)
def test_a_page_goes_whole_to_ocr_when_its_regions_are_not_read(tmp_path, seen):
    document = invoice()
    paste(document[0], (58, 500), FOOTER)
    assert regions.merged(collage_of(tmp_path, document), seen) is None


def test_an_overruled_amount_never_just_vanishes(tmp_path):
    document = invoice()
    cover(document[0], (438, 318, 449, 334))
    assert regions.merged(collage_of(tmp_path, document), PageReading(status="blank")) is None
