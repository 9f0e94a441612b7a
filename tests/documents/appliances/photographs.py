"""A till slip that tests draw, and photos of it."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pymupdf
from PIL import Image

from benchmarks.photos.camera import Shot, photograph
from tests.documents.appliances.drawing import encoded, scan

ITEMS = [
    ("Rye bread", "3.40"),
    ("Salted butter", "2.85"),
    ("Orange marmalade", "4.10"),
    ("Earl Grey tea", "3.95"),
    ("Cheddar cheese", "5.60"),
    ("Sparkling water", "1.20"),
    ("Dark chocolate", "2.65"),
]
TOTAL = "23.75"
SHOT = Shot(pixels=(900, 1200), tilt=30, tilt_towards=60, turn=14, blur=0.5, noise=2)


def slip(*, band=False):
    """The scan of a receipt. With `band`, its shop's name is white on black."""
    document = pymupdf.open()
    page = document.new_page(width=220, height=400)
    if band:
        page.draw_rect((0, 0, 220, 62), color=None, fill=0.1)
    page.insert_text((26, 40), "Quayside Grocers Ltd", fontsize=17, color=int(band))
    page.insert_text((20, 84), ["14 Quay Street, Bristol", "Receipt", "Date 2026-03-17 14:05"], fontsize=11)
    for row, (name, price) in enumerate([*ITEMS, ("TOTAL GBP", TOTAL), ("Cash", "30.00"), ("Change", "6.25")]):
        page.insert_text((20, 150 + 19 * row), name, fontsize=11)
        page.insert_text((200 - pymupdf.get_text_length(price, fontsize=11), 150 + 19 * row), price, fontsize=11)
    page.insert_text((20, 360), ["Thank you for shopping with us", "Please keep this receipt"], fontsize=11)
    return np.array(scan(document, dpi=170))


def taken(paper=None, **changes):
    """A grey photo of the paper, and the matrix from the paper's pixels to it."""
    photo, camera = photograph(slip() if paper is None else paper, replace(SHOT, **changes))
    return cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), camera


@cache
def photo_file():
    """A JPEG of the slip on a wooden table, under a shadow."""
    return encoded(Image.fromarray(photograph(slip(), replace(SHOT, table="wood", shadow=0.5))[0]), "JPEG", quality=90)


def ink_share_in_boxes(picture, reading):
    """The share of a picture's print that the reading's words cover. Its rim, where the table shows, does not count."""
    grey = np.asarray(picture.convert("L").resize((400, round(400 / reading.aspect)), Image.Resampling.BOX))
    assert abs(picture.width / picture.height - reading.aspect) < 0.01
    ink = grey < 0.7 * cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    covered = np.zeros_like(ink)
    for left, top, right, bottom in (np.multiply(word.box, grey.shape[::-1] * 2).astype(int) for word in reading.words):
        covered[max(0, top - 2) : bottom + 3, max(0, left - 2) : right + 3] = True
    inner = np.s_[24:-24, 24:-24]
    return (ink & covered)[inner].sum() / ink[inner].sum()
