"""How large a file may be, and how large its pages are drawn. See docs/operators/reading.md."""

MAX_PAGES = 10_000
MAX_IMAGE_PIXELS = 140_000_000  # A4 at 1,200 dpi.
MAX_JPEG_PIXELS = 210_000_000  # A 200-megapixel phone camera. A JPEG can be decoded at a fraction of its size.
MAX_PDF_IMAGE_PIXELS = 1_000_000_000  # MuPDF shrinks an image while it decodes it.
MAX_GLYPHS = 200_000  # On one page. A newspaper's page has about 40,000.

OCR_DPI = 300
MAX_RENDERED_PIXELS = 20_000_000  # A3 at 300 dpi fits.
MAX_RENDERED_SIDE = 30_000
MIN_RENDERED_SIDE = 1600
MAX_VIEW_WIDTH = 4000


def fitting_scale(width: float, height: float, wanted: float) -> float:
    """Return the `wanted` scale, reduced if a page of this size would otherwise exceed the limits."""
    return min(wanted, (MAX_RENDERED_PIXELS / (width * height)) ** 0.5, MAX_RENDERED_SIDE / max(width, height))
