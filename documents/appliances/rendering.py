"""Pictures of pages: for OCR, and for people."""

from pathlib import Path

import numpy as np
from PIL import Image

from documents.appliances import geometry, limits
from documents.appliances.originals import OriginalPage
from documents.appliances.photos import flat, outlines
from documents.appliances.results import Outline


def for_ocr(page: OriginalPage, edge: int | None = None) -> np.ndarray:
    return page.draw(*geometry.window(page.size, 0, geometry.WHOLE, _scale_for_ocr(page, edge)))


def flattened_for_ocr(page: OriginalPage, edge: int | None = None) -> tuple[np.ndarray, Outline | None]:
    """Return the page's picture for OCR. For a photo that is its paper, pulled flat, with the outline of that."""
    drawn = for_ocr(page, edge)
    if outlines.is_plain_scan(drawn):
        return drawn, None
    sharp = for_ocr(page) if _scale_for_ocr(page, edge) < page.ocr_scale() else drawn
    outline = outlines.find(sharp)
    return (for_ocr(flat.FlatPage(page, outline, sharp), edge) if outline else drawn), outline


def _scale_for_ocr(page: OriginalPage, edge: int | None) -> float:
    return min(page.ocr_scale(), (edge or limits.MAX_RENDERED_SIDE) / max(page.size))


def write_pgm(picture: np.ndarray, path: Path) -> None:
    """Write a grey picture as PGM, which is a header and the bare pixels."""
    with path.open("wb") as file:
        file.write(b"P5\n%d %d\n255\n" % picture.shape[::-1])
        file.write(np.ascontiguousarray(picture).data)


def write_view(page: OriginalPage, rotation: float, width: int, path: Path) -> None:
    canvas = geometry.turn(page.size, rotation)[1]
    scale = limits.fitting_scale(*canvas, min(width, limits.MAX_VIEW_WIDTH) / canvas[0])
    pixels = page.draw(*geometry.window(page.size, rotation, geometry.WHOLE, scale), colour=True)
    Image.fromarray(pixels).save(path, "JPEG", quality=85)
