"""A photographed receipt on its way through the pipeline: every picture of it must fit the stored boxes."""

import io

import pymupdf
import pytest
from django.core.management import call_command
from PIL import Image

from documents.appliances import direct
from documents.appliances.results import PageReading, Spot
from documents.models import Collection, Transcript
from documents.pipeline import steps
from exports import searchable_pdf
from extraction.findings import Finding
from extraction.records.corrections import correct
from review import retyping
from tests.documents.appliances.drawing import box_of, stored
from tests.documents.appliances.photographs import ITEMS, TOTAL, ink_share_in_boxes, photo_file
from tests.documents.appliances.test_photos import in_a_pdf
from tests.support import processed, work


@pytest.fixture
def clerk(member, client):
    client.force_login(user := member("reviewer"))
    return user


def reading_of(filing):
    return Transcript.objects.current(filing).get().reading()


def shown(client, filing, size="normal"):
    return Image.open(io.BytesIO(client.get(f"/documents/{filing.pk}/pages/1/?size={size}").getvalue()))


def as_released(filing):
    """Leave the filing with a reading of the whole photo, as one that was stored before photos were flattened."""
    Transcript.objects.filter(page__document=filing.document).update(outline=None, rotation=0, aspect=0.75)


def read_again(filing, **options):
    steps.reprocess(filing, read=True, **options)
    work()
    return reading_of(filing)


def test_a_photo_is_read_and_shown_flat_and_its_original_stays(inbox, clerk, client):
    filing = processed(photo_file(), inbox, schema="receipt")
    values = {value.field: value.value for value in filing.records.get().current_values.all()}
    assert (values["merchant_name"], values["date"], values["total"]) == ("Quayside Grocers Ltd", "2026-03-17", TOTAL)
    reading = reading_of(filing)
    lines = [" ".join(line.split()) for line in retyping.editable_text(reading).splitlines()]
    assert {f"{name} {price}" for name, price in ITEMS} <= set(lines)
    assert ink_share_in_boxes(shown(client, filing), reading) > 0.95
    assert shown(client, filing, "thumb").size == pytest.approx((160, 160 / reading.aspect), abs=1)
    assert client.get(f"/documents/{filing.pk}/original/").getvalue() == photo_file()

    retyping.transcript_of("\n".join(lines), Transcript.objects.get(), filing).save()
    assert ink_share_in_boxes(shown(client, filing), reading_of(filing)) > 0.95


def test_the_proofreader_finds_a_spot_on_a_photo(tmp_path):
    path = stored(tmp_path, photo_file())
    (reading,) = direct.read_file(path)
    prices = [price for _, price in ITEMS]
    seen = direct.proofread(path, [Spot.on(1, reading, box_of(reading, price)) for price in prices])
    assert [each.text for each in seen] == prices


@pytest.mark.parametrize("is_pdf", [False, True])
def test_a_searchable_pdf_has_its_words_on_the_flat_paper(inbox, is_pdf):
    content = in_a_pdf(Image.open(io.BytesIO(photo_file()))).tobytes() if is_pdf else photo_file()
    with searchable_pdf.download(processed(content, inbox)).file_to_stream as file:
        (page,) = pymupdf.open(stream=file.read())
    _, _, width, height = page.rect
    words = [(w[4], (w[0] / width, w[1] / height, w[2] / width, w[3] / height)) for w in page.get_text("words")]
    laid_on = PageReading(status="ok", words=words, aspect=width / height)
    assert TOTAL in page.get_text()
    assert ink_share_in_boxes(page.get_pixmap().pil_image(), laid_on) > 0.9


def test_an_older_reading_keeps_its_picture_until_the_document_is_read_again(inbox, clerk, client):
    filing = processed(photo_file(), inbox)
    as_released(filing)
    assert shown(client, filing, "thumb").size == (160, 213)
    assert read_again(filing, extract=False).outline is None  # The values that stand have boxes on the whole photo.
    reading = read_again(filing)
    assert reading.outline
    assert ink_share_in_boxes(shown(client, filing), reading) > 0.95


@pytest.mark.parametrize("outlasting", ["correction", "other collection"])
def test_reading_again_keeps_the_picture_that_other_boxes_refer_to(inbox, clerk, outlasting):
    filing = processed(photo_file(), inbox, schema="receipt")
    as_released(filing)
    if outlasting == "correction":
        correct(filing, [Finding(field="total", value="23.70", page=1, box=(0.5, 0.6, 0.6, 0.63))], user=clerk)
    else:
        processed(photo_file(), Collection.objects.create(name="travel"))
    assert read_again(filing).outline is None
    assert Transcript.objects.count() == 2


def test_a_restore_brings_the_outline_back_and_erasure_takes_the_flat_picture(inbox, clerk, client, home, tmp_path):
    filing = processed(photo_file(), inbox)
    before = reading_of(filing)
    call_command("backup", tmp_path / "backup")
    as_released(filing)
    call_command("restore", tmp_path / "backup", "--yes")
    client.force_login(clerk)
    assert reading_of(filing).outline == before.outline
    assert ink_share_in_boxes(shown(client, filing), before) > 0.95
    assert list(home.glob("files/**/page-1-*.jpg"))

    call_command("erase", filing.document_id, "--reason", "Article 17", "--yes")
    assert not list(home.glob("files/**/page-1-*.jpg"))
    assert not Transcript.objects.exists()
