"""Pictures of pages: for OCR, and for people."""

from pathlib import Path

import numpy as np
from PIL import Image

from documents.appliances import geometry, limits
from documents.appliances.originals import OriginalPage

_WHOLE = (0.0, 0.0, 1.0, 1.0)


def for_ocr(page: OriginalPage, edge: int | None = None) -> np.ndarray:
    scale = min(page.ocr_scale(), (edge or limits.MAX_RENDERED_SIDE) / max(page.size))
    return page.draw(*geometry.window(page.size, 0, _WHOLE, scale))


def write_for_ocr(page: OriginalPage, path: Path, edge: int | None = None) -> None:
    """Write the page's picture for OCR as PGM, which is a header and the bare pixels."""
    pixels = np.ascontiguousarray(for_ocr(page, edge))
    with path.open("wb") as file:
        file.write(b"P5\n%d %d\n255\n" % pixels.shape[::-1])
        file.write(pixels.data)


def write_view(page: OriginalPage, rotation: float, width: int, path: Path) -> None:
    canvas = geometry.turn(page.size, rotation)[1]
    scale = limits.fitting_scale(*canvas, min(width, limits.MAX_VIEW_WIDTH) / canvas[0])
    pixels = page.draw(*geometry.window(page.size, rotation, _WHOLE, scale), colour=True)
    Image.fromarray(pixels).save(path, "JPEG", quality=85)
