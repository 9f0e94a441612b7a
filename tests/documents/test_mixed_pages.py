"""Pages that are read partly from their text layer and partly by OCR, through the whole pipeline."""

import pymupdf
import pytest

from documents.appliances.protocol import Failure
from documents.jobs import appliance_pool
from documents.models import Job, Transcript
from exports import searchable_pdf
from extraction import doubts
from tests.documents.appliances.drawing import TOTAL_AT, invoice, paste
from tests.documents.appliances.test_text_layer import cover, with_character_map
from tests.review.papers import opened
from tests.support import processed

FOOTER = "Harbour Joinery Limited, VAT number GB 123 4567 89"


def values(filing):
    return {value.field: value for value in filing.records.get(is_current=True).values.filter(row=None)}


def test_a_page_with_a_pictured_footer_is_read_in_its_first_job(inbox):
    document = invoice()
    paste(document[0], (58, 790), FOOTER, size=7)
    filing = processed(document.tobytes(), inbox)
    transcript = Transcript.objects.current(filing).get()
    assert (transcript.source, transcript.quality, transcript.markdown[-len(FOOTER) :]) == ("text_layer", None, FOOTER)
    assert transcript.model.startswith("text-layer/") and transcript.model.endswith(appliance_pool.greet("rapid").model)
    assert not Job.objects.filter(type="transcribe").exists()
    with searchable_pdf.download(filing).file_to_stream as file:
        page = pymupdf.open(stream=file.read())[0]
    assert (bool(page.search_for("4567")), len(page.get_images()), page.get_text().count("20417")) == (True, 1, 1)


def test_a_total_that_is_painted_over_is_neither_extracted_nor_found(inbox):
    document = invoice()
    cover(document[0])
    document[0].insert_text(TOTAL_AT, "7,450.00")
    filing = processed(document.tobytes(), inbox, schema="invoice")
    assert values(filing)["gross_total"].quote == "7,450.00"
    with searchable_pdf.download(filing).file_to_stream as file:
        page = pymupdf.open(stream=file.read())[0]
    assert (bool(page.search_for("7,450.00")), bool(page.search_for("1,190.00"))) == (True, False)


def test_a_remapped_digit_is_caught_on_a_page_that_ocr_has_added_to(inbox):
    document = with_character_map(invoice(total="1,150.00"), lambda code: ord("9") if code == ord("5") else code)
    paste(document[0], (58, 790), FOOTER, size=7)
    total = values(processed(document.tobytes(), inbox, schema="invoice"))["gross_total"]
    assert (total.quote, total.accepted, total.doubt) == ("1,190.00", False, doubts.PIXELS_DIFFER)


@pytest.mark.parametrize(("picture", "needs_ocr"), [("Northgate", False), (FOOTER, True)])
def test_when_ocr_fails_on_the_regions_only_a_logo_is_done_without(inbox, monkeypatch, picture, needs_ocr):
    def ask(name, *arguments, ask=appliance_pool.ask, **options):
        if name == "rapid":
            raise Failure("crash", "it died")
        return ask(name, *arguments, **options)

    monkeypatch.setattr(appliance_pool, "ask", ask)
    document = invoice()
    paste(document[0], (58, 790), picture)
    assert opened(inbox, document.tobytes()).document.pages.get().needs_ocr == needs_ocr
