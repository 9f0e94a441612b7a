"""Scanned batches, a clerk's split, and PDFs with a password."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from documents.appliances.containers import cutting, sheets
from documents.appliances.originals import opened
from documents.jobs import queue
from documents.models import Collection, Job
from documents.pipeline import inspection, parts, steps
from documents.storage import files
from tests.packing import barcode_sheet, joined, locked, mail_of, patch_sheet, text_of, unpacked
from tests.support import deliver, picture, processed, scan_of, text_pdf, work

APPLES, PEARS = text_pdf("A letter about apples", "More on apples"), text_pdf("A letter about pears")


def test_a_batch_is_cut_at_its_separator_sheets_and_loses_its_blank_backs(inbox):
    batch = joined(barcode_sheet(), APPLES, patch_sheet(), text_pdf(""), PEARS, text_pdf(""), barcode_sheet())
    outcomes = unpacked(mail_of(attachments={"scan.pdf": batch}), inbox)
    assert {name: part.filing.document.page_count for name, part in outcomes.items()} == {
        "scan · pages 2-3.pdf": 2,
        "scan · page 6.pdf": 1,
    }
    assert text_of(outcomes["scan · page 6.pdf"]) == "A letter about pears"
    assert not Job.objects.filter(type="transcribe").exists()


def test_a_tiff_batch_is_cut_into_tiffs_of_the_same_resolution(inbox):
    outcomes = unpacked(scan_of(joined(PEARS, barcode_sheet(kind="QRCode"), APPLES), "TIFF", dpi=100), inbox, "s.tif")
    assert list(outcomes) == ["s · page 1.tiff", "s · pages 3-4.tiff"]
    assert list(outcomes["s · pages 3-4.tiff"].filing.document.pages.values_list("dpi", flat=True)) == [100, 100]


def test_a_batch_of_nothing_but_separators_is_refused(inbox):
    assert "only separator" in unpacked(joined(patch_sheet(), patch_sheet()), inbox)["container"].filing.reason


def scanned(pdf, folder, *, tilt=0, specks=0):
    image = Image.open(io.BytesIO(scan_of(pdf, dpi=200))).convert("L").rotate(tilt, fillcolor=255, expand=tilt == 90)
    random = np.random.default_rng(0)
    pixels = np.clip(np.asarray(image) * 0.9 + random.normal(0, 6, image.size[::-1]), 0, 255).astype(np.uint8)
    for row, column in random.integers(0, 1600, (specks, 2)):
        pixels[row : row + 2, column : column + 2] = 0
    Image.fromarray(pixels).save(folder / "scan.jpg")
    return opened(folder / "scan.jpg")


@pytest.mark.parametrize(
    ("sheet", "tilt", "separates"),
    [
        (patch_sheet(), 3, True),
        (patch_sheet(), 90, True),
        (patch_sheet((0.2, 0.08, 0.08, 0.2)), 180, True),
        (barcode_sheet(kind="Code128"), 92, True),
        (patch_sheet((0.14,) * 4), 0, False),
        (barcode_sheet("4711-0815"), 0, False),
    ],
    ids=range(6),
)
def test_separators_are_known_when_scanned_askew_and_other_bars_are_none(tmp_path, sheet, tilt, separates):
    with scanned(sheet, tmp_path, tilt=tilt) as original:
        assert sheets.is_separator(original.page(1), ["PATCHT"]) is separates


@pytest.mark.parametrize(("text", "is_blank"), [("", True), ("7", False)])
def test_dust_leaves_a_page_blank_and_one_digit_does_not(tmp_path, text, is_blank):
    with scanned(text_pdf(text), tmp_path, specks=15) as original:
        assert sheets.is_blank(original.page(1)) is is_blank


@pytest.mark.parametrize(("box", "is_blank"), [((0, 0, 6, 842), True), ((3, 3, 9, 9), False)])
def test_a_shadow_leaves_a_page_blank_and_a_mark_near_its_edge_does_not(tmp_path, box, is_blank):
    with pymupdf.open() as pdf:
        pdf.new_page().draw_rect(box, fill=0)
        with scanned(pdf.tobytes(), tmp_path) as original:
            assert sheets.is_blank(original.page(1)) is is_blank


def test_a_cut_is_the_same_every_time_and_carries_nothing_of_the_other_pages(tmp_path):
    with pymupdf.open(stream=text_pdf("Apples", "Secret pears")) as pdf:
        pdf[1].insert_image((0, 200, 240, 320), stream=picture("secret"))
        pdf.xref_set_key(pdf[0].xref, "Resources", pdf.xref_get_key(pdf[1].xref, "Resources")[1])
        pdf[0].insert_link({"kind": pymupdf.LINK_GOTO, "page": 1, "from": pymupdf.Rect(0, 0, 9, 9)})
        pdf.set_metadata({"title": "Secret"})
        pdf.embfile_add("Secret", b"Secret")
        pdf.save(tmp_path / "batch")
    first, again = (
        cutting.cut(tmp_path / "batch", [[1], [2]], tmp_path, drop_blanks=False)[0].path.read_bytes() for _ in range(2)
    )
    assert first == again
    with pymupdf.open(stream=first) as part:
        everything = part.tobytes(expand=255)
        assert part[0].get_text() == "Apples\n"
    assert not any(trace in everything for trace in (b"Secret", b"Secret".hex().encode(), b"/Image"))


def test_a_clerks_split_replaces_the_document_in_that_collection_alone(inbox):
    content = joined(APPLES, PEARS)
    filing, elsewhere = (
        processed(content, inbox, schema="invoice"),
        processed(content, Collection.objects.create(name="x")),
    )
    for starts in ([], [1], [4], [0, 2]):
        with pytest.raises(parts.NotPossible):
            parts.split(filing, starts, user=None)
    parts.split(filing, [3], user=None)
    steps.reprocess(filing, read=True)
    work()
    filing.refresh_from_db()
    elsewhere.refresh_from_db()
    assert (filing.status, filing.jobs.open().count(), filing.records.filter(is_current=True).count()) == (
        "split",
        0,
        0,
    )
    assert [(part.document.page_count, part.schema) for part in parts.filings_in(filing)] == [
        (2, "invoice"),
        (1, "invoice"),
    ]
    assert parts.can_be_split(elsewhere)


def test_a_password_opens_a_pdf_for_one_collection(inbox):
    content = locked(PEARS, "sésame")
    filing = processed(content, inbox, "pay.pdf")
    with pytest.raises(parts.NotPossible, match="wrong"):
        parts.unlock(filing, "barley", user=None)
    parts.unlock(filing, "sésame", user=None)
    [part] = unpacked(content, inbox, "again.pdf").values()
    assert (part.file_name, text_of(part)) == ("again · unlocked.pdf", "A letter about pears")
    assert parts.needs_password(processed(content, Collection.objects.create(name="other")))
    with files.local(filing.document_id) as original:
        assert original.read_bytes() == content


def test_the_stretches_of_a_long_file_are_opened_in_any_order_and_the_last_goes_on(inbox, monkeypatch):
    monkeypatch.setattr(steps, "PAGES_PER_INSPECTION", 2)
    filing = deliver(joined(APPLES, PEARS, patch_sheet(), APPLES), inbox).filing
    inspection.inspect_document(queue.claim(["render"], worker=0))
    middle, end = queue.claim(["render"], worker=0), queue.claim(["render"], worker=0)
    inspection.inspect_document(end)
    assert list(Job.objects.open()) == [middle]
    inspection.inspect_document(middle)
    filing.document.refresh_from_db()
    assert (filing.document.cuts, Job.objects.open().get().type) == ([[1, 2, 3], [5, 6]], "unpack")
