"""Pages that tests draw for themselves, in the fonts that come with PyMuPDF."""

import io

import numpy as np
import pymupdf
from PIL import Image

from documents.appliances.parser import Parser
from documents.appliances.protocol import Request

ROWS = [("Item", "Quantity", "Amount"), ("Oak shelf", "12", "1,000.00"), ("Brass hinge", "40", "190.00")]
IBAN = "DE89 3704 0044 0532 0130 00"
TOTAL_AT = (440, 330)


def invoice(total="1,190.00"):
    """A one-page document. With `total=None` the test draws that amount itself, at TOTAL_AT."""
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((60, 90), "Invoice 20417", fontsize=22)
    page.insert_text((60, 140), ["Harbour Joinery Limited", "14 Quay Street, Bristol"], fontsize=11)
    table(page, 230, ROWS)
    page.insert_text((60, TOTAL_AT[1]), "Total due", fontsize=11)
    if total:
        page.insert_text(TOTAL_AT, total, fontsize=11)
    page.insert_text((60, 420), ["Please pay within thirty days to our account", IBAN], fontsize=11)
    return document


def table(page, top, rows):
    for index, row in enumerate(rows):
        for left, cell in zip((60, 300, 440), row, strict=True):
            page.insert_text((left, top + 20 * index), cell, fontsize=11)


def scan(document=None, dpi=150):
    return (document or invoice())[0].get_pixmap(dpi=dpi).pil_image().convert("L")


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def picture_of(text, size=11):
    """The text as an image, and that image's size in points."""
    width, height = pymupdf.get_text_length(text, fontsize=size) + 4, 1.5 * size
    page = pymupdf.open().new_page(width=width, height=height)
    page.insert_text((2, 1.1 * size), text, fontsize=size)
    return page.get_pixmap(dpi=200).tobytes(), (width, height)


def paste(page, at, text, size=11):
    image, (width, height) = picture_of(text, size)
    page.insert_image((at[0], at[1], at[0] + width, at[1] + height), stream=image)


def stored(folder, content):
    """As originals are stored: with no extension."""
    path = folder / "original"
    path.write_bytes(content if isinstance(content, bytes) else content.tobytes())
    return path


def parse(path, **options):
    return Parser()(Request(paths=[path], options=options))


def rendered(path, page=1):
    return Image.open(parse(path, action="render", pages=[page], folder=path.parent).paths[0])


def box_of(reading, text):
    return next(word.box for word in reading.words if word.text == text)


def ink_outside(path, reading):
    """The share of the view's ink that no word's box covers."""
    view = parse(path, action="view", page=1, rotation=reading.rotation, width=800, folder=path.parent).paths[0]
    dark = np.asarray(Image.open(view).convert("L")) < 128
    height, width = dark.shape
    assert abs(width / height - reading.aspect) < 0.01
    total = dark.sum()
    for left, top, right, bottom in (word.box for word in reading.words):
        dark[int(top * height) - 1 : int(bottom * height) + 2, int(left * width) - 1 : int(right * width) + 2] = False
    return dark.sum() / total
