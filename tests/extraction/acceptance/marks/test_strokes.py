"""A struck value loses to its replacement, and holds the document if it has none."""

import io

import openpyxl
import pymupdf
import pytest
from openpyxl.styles import Font

from documents.models import Transcript
from extraction.acceptance.marks.reasons import STRUCK
from tests.extraction.acceptance.marks.bills import BLUE, HEADER, IBAN, OLD_IBAN, RED, STYLES, Bill, read
from tests.packing import mail_of, word_file, word_paragraph
from tests.support import processed


def middle(box):
    return box.y1 - 0.42 * box.height


def wavy(box):
    return [(box.x0 - 3 + (box.width + 6) * step / 12, middle(box) + (0, 0.6, 0, -0.6)[step % 4]) for step in range(13)]


def bar(box):
    return (box.x0, middle(box) - 0.4, box.x1, middle(box) + 0.4)


STROKES = {
    "line": lambda page, box: page.draw_line((box.x0, middle(box)), (box.x1, middle(box)), width=0.6),
    "rectangle": lambda page, box: page.draw_rect(bar(box), color=None, fill=(0, 0, 0)),
    "slash": lambda page, box: page.draw_line(box.bl + (-3, -1), box.tr + (3, 1), color=RED),  # noqa: RUF005
    "pen": lambda page, box: page.draw_polyline(wavy(box), color=BLUE, width=0.9, closePath=False),
    "scribble": lambda page, box: page.add_ink_annot(
        [[(box.x0 + box.width * n / 10, box[1 + n % 2 * 2]) for n in range(11)]]
    ),
    "StrikeOut": lambda page, box: page.add_strikeout_annot(box + (0, -2, 0, 2)),  # noqa: RUF005
    "Line": lambda page, box: page.add_line_annot((box.x0 - 2, middle(box)), (box.x1 + 2, middle(box) - 1)),
    "Ink": lambda page, box: page.add_ink_annot([wavy(box)]),
}


def corrected(language, field, stroke, where):
    style = STYLES[language]
    old, new = {
        "iban": (OLD_IBAN, IBAN),
        "due": (style.day(30, 3), style.day(15, 4)),
        "total": (1746.2, style.amount(1476.2)),
        "number": ("2026-0471", "2026-0417"),
    }[field]
    bill = Bill(language, **{field: old})
    box = bill.places[field]
    STROKES[stroke](bill.page, box)
    if where == "note":
        bill.page.add_freetext_annot((box.x1 + 9, box.y0 - 2, box.x1 + 190, box.y1 + 6), new, text_color=RED)
    elif where:
        bill.text((box.x1 + 9, box.y1) if where == "beside" else (box.x0, box.y1 + 13), new, color=BLUE)
    return bill


@pytest.mark.parametrize(
    "case",
    [
        "en iban StrikeOut below",
        "de iban Ink note",
        "fr iban rectangle beside",
        "nl iban slash below",
        "en due Line beside",
        "de due line below",
        "fr due pen below",
        "nl due StrikeOut note",
        "de due scribble beside",
        "en total slash beside",
        "de total rectangle below",
        "nl number line beside",
    ],
)
def test_the_replacement_of_a_struck_value_is_taken(home, case):
    result = read(corrected(*case.split()).pdf(), home)
    assert (result.header, result.reasons) == (HEADER, [])


@pytest.mark.parametrize(
    "case", ["en iban pen below", "de due line beside", "nl total pen beside", "fr due slash below"]
)
def test_the_replacement_of_a_value_struck_on_paper_is_taken(home, case):
    assert read(corrected(*case.split()).scan(), home).header == HEADER


def test_a_replacement_keeps_the_box_where_it_is_printed(home):
    bill = corrected("de", "due", "line", "below")
    assert read(bill.pdf(), home).fields["due_date"].box[1] > bill.places["due"].y1 / bill.page.rect.height


@pytest.mark.parametrize(
    ("language", "field", "stroke", "medium"),
    [
        ("en", "iban", "Ink", "pdf"),
        ("de", "date", "line", "pdf"),  # The due date below it has a label of its own,
        ("fr", "date", "rectangle", "pdf"),  # the one beside it a column,
        ("en", "price 0", "StrikeOut", "pdf"),  # and so have the amounts around this one.
        ("nl", "tax", "slash", "pdf"),
        ("de", "iban", "pen", "scan"),
        ("en", "due", "line", "scan"),
    ],
)
def test_a_struck_value_with_no_replacement_holds_the_document(home, language, field, stroke, medium):
    bill = Bill(language)
    STROKES[stroke](bill.page, bill.places[field])
    assert STRUCK in read(getattr(bill, medium)(), home).reasons


def test_marks_are_stored_with_the_transcript_and_hold_the_filing(inbox):
    bill = Bill("en")
    STROKES["line"](bill.page, bill.places["due"])
    filing = processed(bill.pdf(), inbox)
    (transcript,) = Transcript.objects.current(filing)
    assert [(mark.kind, mark.text) for mark in transcript.reading().marks] == [("struck", "15 April 2026")]
    assert filing.status == "review"
    assert STRUCK in filing.reason


def test_a_struck_part_of_a_value_holds_the_document(home):
    bill = Bill("de")
    box = bill.places["due"]
    STROKES["line"](bill.page, pymupdf.Rect(box.x0, box.y0, box.x0 + bill.width("15", 11), box.y1))
    assert STRUCK in read(bill.pdf(), home).reasons


def test_a_page_that_is_crossed_out_is_held(home):
    bill = Bill("en")
    bill.page.add_line_annot((40, 560), (550, 60))
    assert STRUCK in read(bill.pdf(), home).reasons


@pytest.mark.parametrize("medium", ["pdf", "scan"])
def test_underlines_rules_and_highlights_strike_nothing(home, medium):
    bill = Bill("en")
    for box in bill.places.values():
        bill.page.draw_line((box.x0, box.y1 + 1), (box.x1, box.y1 + 1))
    bill.page.draw_rect(bill.places["total"] + (-4, -3, 4, 3))
    bill.page.add_highlight_annot(bill.places["iban"] + (0, -2, 0, 2))
    result = read(getattr(bill, medium)(), home)
    assert result.header == HEADER
    assert STRUCK not in result.reasons


LINES = [
    *("Weserwerk Montage GmbH", "Deichstraße 4, 28195 Bremen", "Rechnung", "An: Lindenhof Hotel GmbH"),
    *("Rechnungsnummer: 2026-0417", "Rechnungsdatum: 16.03.2026", "Nettobetrag: 1.240,50 EUR"),
    *("MwSt. 19%: 235,70 EUR", "Gesamtbetrag: 1.476,20 EUR", f"IBAN: {IBAN}"),
]


def in_word(old, new):
    label = "<w:r><w:t>Fällig am: </w:t></w:r>"
    return word_file("".join(map(word_paragraph, LINES)) + f"<w:p>{label}{old}{new}</w:p>")


def in_excel(new):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in [*(line.split(": ") for line in LINES), ["Fällig am", "30.03.2026", new]]:
        workbook.active.append(row)
    workbook.active.cell(len(LINES) + 1, 2).font = Font(strike=True)
    workbook.save(content)
    return content.getvalue()


def in_html(due):
    style = "<style>td, .was { text-decoration: line-through }</style>"
    return mail_of(html=style + "".join(f"<p>{line}</p>" for line in [*LINES, f"Fällig am: {due}"])).as_bytes()


STRUCK_RUN = "<w:r><w:rPr><w:strike/></w:rPr><w:t>30.03.2026</w:t></w:r>"
DELETED_RUN = "<w:del><w:r><w:delText>30.03.2026</w:delText></w:r></w:del>"
NEW_RUN = "<w:r><w:t>15.04.2026</w:t></w:r>"


@pytest.mark.parametrize(
    "content",
    [in_word(STRUCK_RUN, NEW_RUN), in_word(DELETED_RUN, f"<w:ins>{NEW_RUN}</w:ins>"), in_excel("15.04.2026")],
    ids=["Word", "tracked in Word", "Excel"],
)
def test_a_value_struck_in_an_office_file_loses(home, content):
    assert read(content, home).header == HEADER


@pytest.mark.parametrize("content", [in_word(STRUCK_RUN, ""), in_word(DELETED_RUN, ""), in_excel(None)], ids=range(3))
def test_a_value_struck_in_an_office_file_with_no_replacement_holds_it(home, content):
    assert STRUCK in read(content, home).reasons


@pytest.mark.parametrize(
    "old", ["<s>{}</s>", "<b class='was'>{}</b>", "<i style='text-decoration:line-through'>{}</i>"]
)
def test_a_value_struck_in_a_mail_loses(home, old):
    assert read(in_html(old.format("30.03.2026") + " 15.04.2026"), home).header == HEADER
