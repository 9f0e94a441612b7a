"""A stamp that cancels a document holds it. Other stamps, and the same words in a sentence, do not."""

import pymupdf
import pytest

from extraction.acceptance.marks.reasons import CANCELLED, NOT_FINAL, STRUCK
from extraction.acceptance.marks.stamps import stamp_problems
from tests.extraction.acceptance.marks.bills import HEADER, RED, Bill, read
from tests.extraction.typeset import typeset

FONT = pymupdf.Font("hebo")


def write(page, at, text, size, angle=0, opacity=1.0, *, framed=False):
    turned = (pymupdf.Point(at), pymupdf.Matrix(angle))
    writer = pymupdf.TextWriter(page.rect, opacity, RED)
    writer.append(at, text, FONT, size)
    writer.write_text(page, morph=turned)
    if framed:
        frame = (at[0] - 8, at[1] - size - 3, at[0] + FONT.text_length(text, size) + 8, at[1] + 0.3 * size + 3)
        page.draw_rect(frame, color=RED, width=2, morph=turned)


def paste(page, *stamp, **options):
    sheet = pymupdf.open().new_page()
    write(sheet, *stamp, **options)
    page.insert_image(page.rect, stream=sheet.get_pixmap(dpi=100, alpha=True).tobytes())


def outline(page, *stamp, **options):
    sheet = pymupdf.open().new_page()
    write(sheet, *stamp, **options)
    drawing = pymupdf.open("svg", sheet.get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    page.show_pdf_page(page.rect, pymupdf.open("pdf", drawing))


@pytest.mark.parametrize(
    ("language", "medium", "stamp", "reason"),
    [
        ("de", "pdf", lambda page: write(page, (120, 520), "STORNIERT", 70, 40, 0.15), CANCELLED),
        ("fr", "pdf", lambda page: write(page, (380, 130), "ANNULÉE", 20, framed=True), CANCELLED),
        ("en", "pdf", lambda page: write(page, (150, 600), "ΑΚΥΡΟ", 60, -20, 0.4), CANCELLED),
        ("nl", "pdf", lambda page: write(page, (150, 500), "C O N C E P T", 60, 45, 0.2), NOT_FINAL),
        ("en", "pdf", lambda page: page.add_stamp_annot((300, 560, 520, 620), pymupdf.STAMP_Draft), NOT_FINAL),
        ("de", "pdf", lambda page: page.add_freetext_annot((300, 560, 560, 590), "storniert laut Anruf"), CANCELLED),
        ("en", "pdf", lambda page: paste(page, (130, 500), "VOID", 130, 35, 0.2), CANCELLED),
        ("de", "pdf", lambda page: paste(page, (330, 620), "UNGÜLTIG", 30, 12, framed=True), CANCELLED),
        ("nl", "pdf", lambda page: paste(page, (330, 130), "ANULOWANO", 28), CANCELLED),
        ("fr", "pdf", lambda page: outline(page, (110, 520), "SPÉCIMEN", 80, 45, 0.2), NOT_FINAL),
        ("en", "scan", lambda page: write(page, (100, 520), "CANCELLED", 75, 38, 0.25), CANCELLED),
        ("de", "scan", lambda page: write(page, (300, 400), "STORNIERT", 32, 15, 0.8, framed=True), CANCELLED),
        ("nl", "scan", lambda page: write(page, (330, 600), "VOID", 24, -20, framed=True), CANCELLED),
        ("fr", "scan", lambda page: write(page, (80, 380), "PRO FORMA", 70, 0, 0.2), NOT_FINAL),
    ],
)
def test_a_stamp_that_withdraws_the_document_holds_it(home, language, medium, stamp, reason):
    bill = Bill(language)
    stamp(bill.page)
    result = read(getattr(bill, medium)(), home)
    assert reason in result.reasons
    assert medium == "scan" or result.header == HEADER


@pytest.mark.parametrize(
    ("language", "stamp"),
    [
        ("en", lambda page: write(page, (130, 500), "PAID", 120, 35, 0.2)),
        ("de", lambda page: write(page, (330, 420), "EINGEGANGEN", 22, 8, framed=True)),
        ("nl", lambda page: paste(page, (300, 560), "BETAALD", 34, 14, 0.5, framed=True)),
    ],
)
def test_another_stamp_cancels_nothing_and_its_frame_strikes_nothing(home, language, stamp):
    bill = Bill(language)
    stamp(bill.page)
    result = read(bill.pdf(), home)
    assert result.header == HEADER
    assert not {CANCELLED, NOT_FINAL, STRUCK} & set(result.reasons)


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ("Status: | Cancelled", [CANCELLED]),
        ("Diese Rechnung wurde am 17.03.2026 storniert.", [CANCELLED]),
        ("# Fattura annullata", [CANCELLED]),
        ("DRAFT - NOT FOR PAYMENT", [CANCELLED, NOT_FINAL]),
        ("Orders can be cancelled within 14 days, and are void where prohibited.", []),
        ("DRAFT | 2 | 9.00", []),
        ("# Muster GmbH", []),
        ("Facsimile: 0117 496 0123", []),
        ("Projet | Chantier Nord", []),
    ],
)
def test_level_text_counts_only_where_it_says_nothing_else(text, problems):
    assert (
        stamp_problems(typeset(f"Harbour Joinery Limited of Bristol thanks you\n{text}"), lambda spots: []) == problems
    )
