"""A value that OCR has read is accepted only when a second network reads it alike."""

import pytest

from documents.appliances import direct
from documents.appliances.results import DISPUTED, PageReading, SpotReading, Word
from extraction import doubts
from extraction.acceptance.second_reading import read_again
from extraction.findings import Extraction, Finding
from prompts.catalog import BUILT_IN, load_schema
from tests.documents.appliances.drawing import box_of, encoded, scan, stored

INVOICE = load_schema(BUILT_IN / "invoice")


def page_of(text, confidence=0.9, **more):
    boxes = [(0.1 * place, 0.1, 0.1 * place + 0.09, 0.12) for place in range(9)]
    words = [Word(word, box, confidence) for word, box in zip(text.split(), boxes, strict=False)]
    return PageReading(status="ok", words=words, **{"needs_proofreading": True} | more)


def checked(field, value, quote, seen, sureness=0.99, page=None, is_read_twice=False, **signals):
    page = page or page_of(quote)
    box = (0, 0.1, page.words[-1].box[2], 0.12)
    finding = Finding(field=field, value=value, quote=quote, page=1, box=box, signals={"ocr": 0.9, **signals})
    extraction = Extraction(model="", schema_name="invoice", findings=[finding])
    answers = [] if seen is None else [SpotReading(text=seen, confidence=sureness, is_read_twice=is_read_twice)]
    return read_again(INVOICE, extraction, [page], lambda spots: answers).findings[0]


@pytest.mark.parametrize(
    ("field", "value", "quote", "seen"),
    [
        ("gross_total", "1190.00", "1.190,00", "1.190, 00"),
        ("issue_date", "2026-03-06", "06/03/2026", "06/03/2026"),
        ("seller_name", "Dvořák s.r.o.", "Dvořák s.r.o.", "Dvorak s.r.o"),
        ("currency", "USD", "$", "S"),
    ],
)
def test_a_value_that_both_networks_read_alike_gains_confidence(field, value, quote, seen):
    finding = checked(field, value, quote, seen)
    assert (finding.value, finding.doubt, finding.signals["ocr"]) == (value, "", 0.99)


@pytest.mark.parametrize(
    ("field", "value", "quote", "seen", "shown"),
    [
        ("gross_total", "1190.00", "1,190.00", "1,790.00", "1790.00"),
        ("issue_date", "2016-03-26", "26/03/2016", "26/03/2018", "2018-03-26"),
        ("invoice_number", "20417", "20417", "204177", "204177"),
        ("seller_name", "Saniung Realiti", "Saniung Realiti", "Sanjung Realiti", "Sanjung Realiti"),
    ],
)
def test_a_value_that_they_read_differently_is_doubted_and_both_are_offered(field, value, quote, seen, shown):
    finding = checked(field, value, quote, seen)
    assert (finding.value, finding.quote, finding.doubt) == (shown, seen, doubts.SECOND_READING)
    assert [reading.value for reading in finding.alternatives] == [value]


@pytest.mark.parametrize(
    ("field", "first", "second", "doubt"),
    [
        ("seller_name", "Harbour Joinerv", "Harbour Joinery", ""),
        ("seller_name", "Studio 16", "Studio 18", doubts.SECOND_READING),
        ("invoice_number", "RF-20417", "RE-20417", doubts.SECOND_READING),
    ],
)
def test_only_a_names_letters_are_put_right_when_both_networks_now_read_them_alike(field, first, second, doubt):
    finding = checked(field, first, first, second, is_read_twice=True)
    assert (finding.value, finding.doubt) == (second, doubt)


def test_an_unsure_second_reading_is_only_offered():
    finding = checked("gross_total", "1190.00", "1,190.00", "1,790.00", sureness=0.4)
    assert (finding.value, finding.alternatives[0].value, finding.doubt) == (
        "1190.00",
        "1790.00",
        doubts.SECOND_READING,
    )


def test_letters_that_the_second_network_lacks_are_kept_and_doubted():
    finding = checked("seller_name", "Παπαδόπουλος", "Παπαδόπουλος", "Παπαδπουλος")
    assert (finding.value, finding.doubt) == ("Παπαδόπουλος", doubts.SECOND_READING)


def test_a_value_whose_page_cannot_be_drawn_again_is_doubted():
    assert checked("gross_total", "12.00", "12.00", None).doubt == doubts.SECOND_READING


def test_a_word_that_the_networks_disputed_on_the_page_stays_doubted():
    assert checked("gross_total", "12.00", "12.00", "12.00", page=page_of("12.00", DISPUTED)).doubt


@pytest.mark.parametrize(
    ("page", "signals"),
    [(page_of("12.00", None), {}), (page_of("12.00", needs_proofreading=False), {}), (None, {"xml": 1})],
    ids=["typed by a person", "read by another reader", "also in the XML"],
)
def test_other_values_are_left_alone(page, signals):
    assert checked("gross_total", "12.00", "12.00", "72.00", page=page, **signals).doubt == ""


def test_the_real_proofreader_catches_a_confident_misreading(tmp_path):
    path = stored(tmp_path, encoded(scan()))
    (page,) = direct.read_file(path)
    misread = [word._replace(text="1,790.00") if word.text == "1,190.00" else word for word in page.words]
    findings = [
        Finding(field="gross_total", value="1790.00", quote="1,790.00", page=1, box=box_of(page, "1,190.00")),
        Finding(field="invoice_number", value="20417", quote="20417", page=1, box=box_of(page, "20417")),
    ]
    extraction = Extraction(model="", schema_name="invoice", findings=findings)
    pages = [page.model_copy(update={"words": misread})]
    total, number = read_again(INVOICE, extraction, pages, lambda spots: direct.proofread(path, spots)).findings
    assert (total.value, total.doubt) == ("1190.00", doubts.SECOND_READING)
    assert (number.value, number.doubt) == ("20417", "")
