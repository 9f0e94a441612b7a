import pymupdf
import pytest

from documents.appliances import direct
from documents.appliances.results import PageReading, SpotReading
from extraction import doubts
from extraction.acceptance.confidence import failed_checks, judge, spots_to_proofread
from extraction.acceptance.pixel_check import pixels_agree
from extraction.findings import Extraction, Finding
from extraction.parsing import Conventions
from prompts.fields import Kind
from tests.extraction.forms import ENGLISH, INVOICE, extract, pages_of

PAGES = pages_of(ENGLISH)
STORED = [page.model_copy(update={"source": "text_layer"}) for page in PAGES]


def finding(field, value, quote, **signals):
    box = next(word.box for word in PAGES[0].words if word.text == quote)
    return Finding(field=field, value=value, quote=quote, page=1, box=box, signals=signals)


def extraction_of(*findings):
    return Extraction(model="", schema_name="invoice", findings=list(findings))


def judged(one, pages=PAGES, pixel_readings=None, **options):
    return judge(INVOICE, extraction_of(one), pages, pixel_readings=pixel_readings or {}, **options).values[0]


@pytest.mark.parametrize("signals", [{"ranker": 1}, {"xml": 1}, {"llm": 1, "llm_confidence": 1}, {"probability": 1}])
def test_a_value_that_is_not_on_the_page_is_never_accepted(signals):
    value = judged(Finding(field="invoice_number", value="X-1", signals=signals), tolerances={"invoice_number": 1})
    assert (value.accepted, value.doubt) == (False, doubts.NOT_LOCATED)


@pytest.mark.parametrize("signals", [{"ranker": 1}, {"xml": 1}])
@pytest.mark.parametrize(
    ("seen", "doubt"),
    [("£120.00", ""), ("£720.00", doubts.PIXELS_DIFFER), ("", doubts.PIXELS_DIFFER), (None, doubts.NOT_PROOFREAD)],
)
def test_stored_text_is_accepted_only_when_its_pixels_agree(signals, seen, doubt):
    total = finding("gross_total", "120.00", "£120.00", **signals)
    pixel_readings = {} if seen is None else {total.place: SpotReading(text=seen, confidence=0.99)}
    assert list(spots_to_proofread(INVOICE, extraction_of(total), STORED)) == [total.place]
    value = judged(total, STORED, pixel_readings)
    assert (value.doubt, value.accepted) == (doubt, not doubt)


def test_a_text_layer_that_lies_about_the_total_is_caught_by_the_real_proofreader(tmp_path):
    with pymupdf.open() as document:
        page = document.new_page()
        for row, line in enumerate(["Invoice number: 4711", "Total: 720.00 EUR"]):
            page.insert_text((72, 100 + 20 * row), line)
        document.save(path := tmp_path / "invoice.pdf")
    (page,) = direct.read_file(path)
    pages = [page.model_copy(update={"words": [w._replace(text=w.text.replace("720", "120")) for w in page.words]})]
    extraction = extract(pages)
    spots = spots_to_proofread(INVOICE, extraction, pages)
    pixel_readings = dict(zip(spots, direct.proofread(path, list(spots.values())), strict=True))
    values = {value.field: value for value in judge(INVOICE, extraction, pages, pixel_readings=pixel_readings).values}
    assert (values["gross_total"].value, values["gross_total"].doubt) == ("120.00", doubts.PIXELS_DIFFER)
    assert values["invoice_number"].doubt != doubts.PIXELS_DIFFER
    assert (values["currency"].value, values["currency"].doubt) == ("EUR", doubts.NOT_PROOFREAD)


@pytest.mark.parametrize(
    ("kind", "quote", "seen", "agree"),
    [
        (Kind.AMOUNT, "1 234,50", "1234.50", True),
        (Kind.AMOUNT, "1.234,50", "1,234.50 €", True),
        (Kind.AMOUNT, "12.50", "1250", False),
        (Kind.AMOUNT, "12.50", "112.50", False),
        (Kind.AMOUNT, "12.50", "-12.50", False),
        (Kind.IDENTIFIER, "INV-10", "INV-1O", True),
        (Kind.IDENTIFIER, "4711", "No.4711", True),
        (Kind.IDENTIFIER, "4711", "47110", False),
        (Kind.IDENTIFIER, "4711", "4711 0", False),
        (Kind.DATE, "3 April 2026", "8 April 2026", False),
    ],
)
def test_what_counts_as_the_same_pixels(kind, quote, seen, agree):
    assert pixels_agree(kind, quote, seen, Conventions()) is agree


def test_a_model_that_writes_the_page_out_is_proofread_too():
    pages = [page.model_copy(update={"words": [w._replace(confidence=None) for w in page.words]}) for page in PAGES]
    total = finding("gross_total", "120.00", "£120.00", ranker=1)
    assert spots_to_proofread(INVOICE, extraction_of(total), pages)[total.place].box[0] < total.box[0]
    assert judged(total, pages, {total.place: SpotReading(text="£128.00", confidence=1)}).doubt == doubts.SECOND_READING


def test_ocr_and_bare_xml_need_no_proofreading():
    total = finding("gross_total", "120.00", "£120.00", xml=1, bare_xml=1)
    assert not spots_to_proofread(INVOICE, extraction_of(total), STORED) and judged(total, STORED).accepted
    assert not spots_to_proofread(INVOICE, extract(PAGES), PAGES)


def test_a_language_models_own_confidence_accepts_nothing():
    assert not judged(finding("invoice_number", "55012", "55012", llm=1, llm_confidence=1)).accepted


def test_a_language_model_is_believed_where_the_built_in_extractor_agrees():
    answers = [finding("invoice_number", number, number, llm=1, llm_confidence=1) for number in ("HT-2041", "55012")]
    agreeing, differing = (judged(one, second_opinion=extract(PAGES)) for one in answers)
    assert agreeing.accepted and differing.doubt == doubts.READERS_DIFFER


def test_a_language_model_is_believed_where_the_fields_label_stands_beside_its_value():
    assert judged(finding("invoice_number", "HT-2041", "HT-2041", llm=1, llm_confidence=0.9)).accepted
    assert not judged(finding("invoice_number", "HT-2041", "HT-2041", llm=1, llm_confidence=0.4)).accepted


def test_a_real_quote_that_is_not_the_value_is_doubted():
    assert judged(finding("gross_total", "999.00", "£120.00", llm=1)).doubt == doubts.NOT_THE_QUOTE


def test_the_operators_tolerance_sets_the_threshold():
    total = finding("gross_total", "120.00", "£120.00", probability=0.98)
    assert [judged(total, tolerances={"gross_total": error}).accepted for error in (0.01, 0.03)] == [False, True]


def test_amounts_bear_less_error_than_names_by_default():
    assert not judged(finding("gross_total", "120.00", "£120.00", probability=0.94)).accepted
    assert judged(finding("buyer_name", "Juniper", "Juniper", probability=0.94)).accepted


def test_a_value_is_not_absent_while_a_page_is_unread():
    absent = Finding(field="order_number", signals={"ranker": 1})
    assert judged(absent).accepted
    assert judged(absent, [*PAGES, PageReading(status="unreadable")]).doubt == doubts.PAGE_UNREADABLE


def test_checks_run_on_corrected_values_and_on_rows():
    def failures(gross, *taxes):
        totals = {"net_total": "100.00", "tax_total": "19.00", "gross_total": gross}
        rows = [Finding(field="tax_lines", row=row, column="tax", value=tax) for row, tax in enumerate(taxes)]
        return [
            check.fields
            for check in failed_checks(INVOICE, [*(Finding(field=n, value=v) for n, v in totals.items()), *rows])
        ]

    assert failures("119.00", "12.00", "7.00") == failures(None) == []
    assert failures("119.10") == [("net_total", "tax_total", "gross_total")]
    assert failures("119.00", "12.00") == [("tax_lines",)]
