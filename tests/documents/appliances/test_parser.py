import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps

from documents.appliances import limits
from documents.appliances.media import media_type
from documents.appliances.protocol import Failure
from tests.documents.appliances.drawing import ROWS, encoded, invoice, parse, rendered, scan, stored, table


def oriented(image, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(image.rotate(90, expand=True), kind, exif=exif)


def scanned_pdf(dpi, width=595, height=842):
    document = pymupdf.open()
    page = document.new_page(width=width, height=height)
    page.insert_image(page.rect, stream=encoded(scan(dpi=dpi), "JPEG"))
    return document


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\1IDAT"


def cut(content, share=0.6):
    return content[: int(len(content) * share)]


def tiff(pages, **options):
    return encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:], **options)


PICTURES = {
    "png": encoded,
    "webp": lambda image: encoded(image, "WEBP"),
    "cmyk": lambda image: encoded(image.convert("CMYK"), "JPEG"),
    "palette": lambda image: encoded(image.convert("P")),
    "16-bit": lambda image: encoded(Image.fromarray(np.asarray(image).astype(np.uint16) * 257)),
    "12-bit": lambda image: encoded(Image.fromarray(np.asarray(image).astype(np.uint16) * 16), "TIFF"),
    "black on clear": lambda image: encoded(Image.merge("LA", [Image.new("L", image.size), ImageOps.invert(image)])),
    "turned jpeg": lambda image: oriented(image, "JPEG"),
    "turned png": lambda image: oriented(image, "PNG"),
    "turned tiff": lambda image: oriented(image, "TIFF"),
    "fax": lambda image: encoded(image.resize((image.width, image.height // 2)), "TIFF", dpi=(204, 102)),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_every_kind_of_picture_renders_as_a_person_sees_it(tmp_path, kind):
    image = scan(dpi=72)
    path = stored(tmp_path, PICTURES[kind](image))
    view = Image.open(parse(path, action="view", page=1, width=image.width, folder=tmp_path).paths[0])
    for picture in (rendered(path), view.convert("L")):
        assert picture.size == image.size
        assert np.corrcoef(np.ravel(picture), np.ravel(image))[0, 1] > 0.85
        assert np.median(picture) > 250


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_each_frame_of_a_tiff_is_a_page(tmp_path, options):
    path = stored(tmp_path, tiff([Image.new("L", (40 + shade, 60), shade) for shade in (10, 20, 30)], **options))
    inspection = parse(path, first=2, last=50)
    assert (inspection.page_count, [page.number for page in inspection.pages]) == (3, [2, 3])
    assert [(rendered(path, n).width, rendered(path, n).getpixel((0, 0))) for n in (3, 1)] == [(70, 30), (50, 10)]


@pytest.mark.parametrize(
    ("document", "longest_side"),
    [
        (invoice, 3508),
        (lambda: scanned_pdf(200), 2339),
        (lambda: scanned_pdf(400), 3508),
        (lambda: scanned_pdf(150, 595 * 20, 842 * 20), 1755),
        (lambda: scanned_pdf(150, 59.5, 84.2), limits.MIN_RENDERED_SIDE),
    ],
    ids=["digital", "coarse scan", "fine scan", "scan as a poster", "scan as a stamp"],
)
def test_pages_render_at_300_dpi_but_no_finer_than_their_scan(tmp_path, document, longest_side):
    assert rendered(stored(tmp_path, document())).height == pytest.approx(longest_side, abs=3)


def test_a_reader_can_ask_for_fewer_pixels(tmp_path):
    written = parse(stored(tmp_path, invoice()), action="render", pages=[1], folder=tmp_path, edge=1000)
    assert Image.open(written.paths[0]).size == (707, 1000)


def test_a_poster_renders_within_the_pixel_limit(tmp_path):
    document = invoice()
    document.xref_set_key(document[0].xref, "UserUnit", "50")
    width, height = rendered(stored(tmp_path, document)).size
    assert width * height == pytest.approx(limits.MAX_RENDERED_PIXELS, rel=0.001)


@pytest.mark.parametrize(
    "content",
    [
        lambda: b"\xef\xbb\xbfprinter noise\n" + invoice().tobytes(),
        lambda: invoice().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", permissions=0),
        lambda: invoice().tobytes().replace(b"startxref\n", b"startxref\n1"),
    ],
    ids=["bytes before the header", "owner password", "wrong offsets"],
)
def test_odd_but_whole_pdfs_are_read(tmp_path, content):
    assert "1,190.00" in parse(stored(tmp_path, content())).pages[0].reading.markdown


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a PDF"),
        (lambda: b"Dear Sir", "not a PDF"),
        (lambda: b"%PDF-1.7\n%%EOF\n", "damaged"),
        (lambda: cut(scanned_pdf(100).tobytes()), "cut off"),
        (lambda: cut(encoded(scan(), "JPEG")), "cut off"),
        (lambda: cut(encoded(scan())), "cut off"),
        (lambda: cut(tiff([scan(dpi=72)] * 3, compression="tiff_lzw")), "cut off"),
        (lambda: invoice().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="user"), "needs a password"),
        (lambda: png_header(13_000, 13_000), "megapixels"),
        (lambda: png_header(90_000, 90_000), "megapixels"),
    ],
)
def test_a_file_that_can_never_be_read_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(Failure, match=cause) as raised:
        rendered(stored(tmp_path, content()))
    assert raised.value.kind == "input"


@pytest.mark.parametrize(("limit", "cause"), [("MAX_PAGES", "pages"), ("MAX_GLYPHS", "characters")])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    document = invoice()
    document.new_page()
    with pytest.raises(Failure, match=f"more than 1 {cause}"):
        parse(stored(tmp_path, document))


def test_sections_continued_tables_and_attachments_are_marked(tmp_path):
    document = pymupdf.open()
    table(document.new_page(), 700, ROWS)
    table(document.new_page(), 60, ROWS[1:])
    document.insert_pdf(invoice())
    for _ in range(2):
        document.new_page().insert_text((60, 60), "The parties agree as follows.")
    document.set_toc([[1, "Terms", 5]])
    assert not parse(stored(tmp_path, document)).has_attachments
    document.embfile_add("factur-x.xml", b"<Invoice/>")
    inspection = parse(stored(tmp_path, document), first=2)
    assert inspection.has_attachments
    marks = [(page.continues_table, page.starts_section) for page in inspection.pages]
    assert marks == [(True, False), (False, True), (False, False), (False, True)]


def test_the_entry_file_keeps_the_contract(tmp_path):
    command = [sys.executable, "-P", "-m", "documents.appliances.parser", stored(tmp_path, invoice())]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["result"]["page_count"] == 1


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"%PDF-1.4\n", "application/pdf"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "image/heic"),
        (b"\0\0\0\x18ftypmif1\0\0\0\0mif1heic", "image/heic"),
        (b"\0\0\0\x18ftypisom\0\0\0\0mp42", None),
        (b"RIFF\0\0\0\0WAVE", None),
        (b'<?xml version="1.0"?><a/>', "application/xml"),
        (b"\xef\xbb\xbf\n<!-- note --><rsm:CrossIndustryInvoice xmlns:rsm='x'>", "application/xml"),
        ("<Invoice>".encode("utf-16"), "application/xml"),
        (b"<!DOCTYPE html><html>", None),
        (b"<3 Anna", None),
    ],
)
def test_the_type_comes_from_the_bytes(head, expected):
    assert media_type(head) == expected


@pytest.mark.parametrize("head", [b"PK\x03\x04 a.pdf%PDF-1.4", b"From: a@example.org\n\n%PDF-1.4"])
def test_a_container_that_holds_a_pdf_is_no_pdf(head):
    assert media_type(head) != "application/pdf"
