import numpy as np
import pymupdf
import pytest

from documents.appliances import geometry
from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading, Word
from documents.models import Filing, Transcript
from exports import searchable_pdf
from tests.support import deliver, picture, text_pdf

BOX = (0.6, 0.2, 0.7, 0.225)


def searchable(collection, content, *readings):
    filing = deliver(content, collection).filing
    filing.status, filing.document.page_count = Filing.Status.ACCEPTED, len(readings)
    for number, reading in enumerate(readings, 1):
        Transcript.of(reading, page=filing.document.pages.create(number=number), appliance="test", model="test").save()
    response = searchable_pdf.download(filing)
    with response.file_to_stream as file:
        return pymupdf.open(stream=file.read())


def read(*words, rotation=0):
    boxes = [(BOX[0], BOX[1] + line / 10, BOX[2], BOX[3] + line / 10) for line in range(len(words))]
    return PageReading(status="ok", words=[Word(*pair) for pair in zip(words, boxes, strict=True)], rotation=rotation)


def test_words_lie_on_the_ink_that_they_were_read_from_however_a_scan_is_turned(inbox):
    turns = [(0, 0), (0, 90), (90, 0), (270, 180), (0, 4.5)]
    with pymupdf.open() as scan:
        for stored, needed in turns:
            page = scan.new_page()
            page.set_rotation(stored)
            matrix, canvas = geometry.turn((page.rect.width, page.rect.height), needed)
            centre = np.mean([BOX[:2], BOX[2:]], axis=0) * canvas
            spot = np.linalg.solve(matrix[:, :2], centre - matrix[:, 2])
            page.draw_circle(pymupdf.Point(*spot) * page.derotation_matrix, 3, fill=0)
        before = [page.get_pixmap().samples for page in scan]
        pdf = searchable(inbox, scan.tobytes(), *(read("Rechnung", rotation=needed) for _, needed in turns))
    for page, samples in zip(pdf, before, strict=True):
        [found], [ink] = page.search_for("Rechnung"), page.get_drawings()
        assert abs((found.tl + found.br) - (ink["rect"].tl + ink["rect"].br)) / 2 < 8
        shown = np.frombuffer(page.get_pixmap().samples, np.uint8).astype(int)
        assert np.abs(shown - np.frombuffer(samples, np.uint8)).mean() < 0.01


def test_a_picture_becomes_a_page_in_any_script_and_leaves_no_file(inbox, home):
    words = ["Größe€", "增值税发票", "Счёт", "Łódź"]
    pdf = searchable(inbox, picture("a"), read(*words))
    assert (pdf[0].get_text().split(), len(pdf[0].get_images())) == (words, 1)
    assert len(pdf.tobytes()) < 200_000
    assert not list((home / "scratch").iterdir())


def test_trusted_text_stays_and_text_that_was_not_trusted_goes(inbox):
    content = text_pdf("Trusted", "Stale", "Trusted too")
    trusted = PageReading(status="ok", source="text_layer")
    pdf = searchable(inbox, content, trusted, read("Fresh"), trusted)
    assert [page.get_text().strip() for page in pdf] == ["Trusted", "Fresh", "Trusted too"]


def test_an_unread_document_has_none(inbox, member, client):
    filing = deliver(text_pdf("Unread"), inbox).filing
    with pytest.raises(Failure, match="not been read"):
        searchable_pdf.download(filing)
    client.force_login(member("auditor"))
    assert "No searchable PDF" in client.get(f"/documents/{filing.pk}/pdf/", follow=True).text
