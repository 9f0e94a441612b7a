"""Scans and photos as pages: upright by their EXIF tag, on white, with square pixels of eight bits."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from documents.appliances import limits, reasons, tiff
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage

cv2.setNumThreads(0)
Image.MAX_IMAGE_PIXELS = limits.MAX_JPEG_PIXELS

_TOO_LARGE = reasons.IMAGE_TOO_LARGE.format(megapixels=limits.MAX_IMAGE_PIXELS // 10**6)
_JPEGS = ("JPEG", "MPO")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise Failure("input", _TOO_LARGE) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, RuntimeError, struct.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # The disk's fault, not the file's.
        raise Failure("input", reasons.IMAGE_DAMAGED) from None


class Picture:
    has_attachments = False

    def __init__(self, path: Path, kind: str) -> None:
        if kind == "image/heic":
            import pi_heif

            pi_heif.register_heif_opener(decode_threads=1)
        self._path, self._open_page = path, ExitStack()
        with _decoding():
            # Further frames of any other format are previews, depth maps or animation.
            self._offsets = tiff.page_offsets(path) if kind == "image/tiff" else []
        self.page_count = len(self._offsets) or 1

    def frame(self, number: int) -> Image.Image:
        """Open a page as the file stores it, without decoding it yet."""
        self._open_page.close()
        file = tiff.StartingAt(self._path, self._offsets[number - 1]) if self._offsets else self._path.open("rb")
        self._open_page.enter_context(file)
        with _decoding():
            return Image.open(file)

    def page(self, number: int) -> "PicturePage":
        with _decoding():
            return PicturePage(self.frame(number), self._path, number)

    def close(self) -> None:
        self._open_page.close()


class PicturePage:
    """One page of an image file. It is valid only until its `Picture` is asked for another page."""

    def __init__(self, image: Image.Image, path: Path, number: int) -> None:
        if image.width * image.height > (limits.MAX_JPEG_PIXELS if image.format in _JPEGS else limits.MAX_IMAGE_PIXELS):
            raise Failure("input", _TOO_LARGE)
        self._image, self._path, self._number = image, path, number
        self._decoded: dict[bool, np.ndarray] = {}
        across, down = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
        known = min(across, down) >= 50 and max(across, down) <= 4 * min(across, down)
        self._dpi = round(min(across, down)) if known else None
        self._stretch = (max(1, down / across), max(1, across / down)) if known else (1, 1)  # A fax has oblong pixels.

    @cached_property
    def size(self) -> tuple[float, float]:
        """The upright size. To find a PNG's orientation, Pillow decodes all of it."""
        image = self._image
        width, height = image.width * self._stretch[0], image.height * self._stretch[1]
        with _decoding():
            # Pillow reports a TIFF's size with its orientation applied, and that of other formats without.
            sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (float(height), float(width)) if sideways else (float(width), float(height))

    def inspect(self) -> InspectedPage:
        if self._image.format == "PNG" and not _checksums_hold(self._path):
            with _decoding():
                self._image.load()
        return InspectedPage(number=self._number, dpi=self._dpi)

    def ocr_scale(self) -> float:
        enough = max(limits.OCR_DPI / (self._dpi or 1), 2 * limits.MIN_RENDERED_SIDE / max(self.size))
        return limits.fitting_scale(*self.size, enough if enough < 0.7 else 1)

    def draw(
        self, matrix: np.ndarray, pixels: tuple[int, int], *, colour: bool = False, text: bool = True
    ) -> np.ndarray:
        if colour not in self._decoded:
            with _decoding():
                self._decoded[colour] = self._decode("RGB" if colour else "L")
        source = self._decoded[colour]
        return warp(source, matrix * (self.size[0] / source.shape[1], self.size[1] / source.shape[0], 1), pixels)

    def _decode(self, mode: str) -> np.ndarray:
        image, scale = self._image, self.ocr_scale()
        image.draft(mode, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
        image.load()
        if image.width * image.height > 4 * limits.MAX_RENDERED_PIXELS and image.mode in ("RGB", "RGBA", "CMYK"):
            image = image.reduce(2)  # Each step below holds one more copy.
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            image = Image.fromarray(_eight_bits(np.asarray(image)))
        elif image.mode == "LAB":
            image = image.getchannel("L")
        elif image.has_transparency_data:
            image = _on_white(image, mode)
        return np.asarray(image if image.mode == mode else image.convert(mode))


def _checksums_hold(path: Path) -> bool:
    """Return whether a PNG is whole, in a twentieth of the time that decoding takes."""
    with suppress(Failure), _decoding(), Image.open(path) as image:
        image.verify()
        return True
    return False


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """Reduce pixels to eight bits, scaled by the brightest, since scanners put 10 to 16 bits into these files."""
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return cv2.convertScaleAbs(native, alpha=255 / (float(native.max()) or 1))


def _on_white(image: Image.Image, mode: str) -> Image.Image:
    layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    page = Image.new(mode, image.size, "white")
    page.paste(layer.convert(mode), mask=layer.getchannel("A"))
    return page


def warp(source: np.ndarray, matrix: np.ndarray, pixels: tuple[int, int]) -> np.ndarray:
    """Draw `source` where `matrix` places it on a white picture. Only the part that shows is processed."""
    if pixels == source.shape[1::-1] and np.allclose(matrix, np.eye(2, 3), atol=1e-6):
        return source
    corners = np.array([[0, 0, 1], [pixels[0], 0, 1], [0, pixels[1], 1], [*pixels, 1]])
    seen = corners @ cv2.invertAffineTransform(matrix).T
    left, top = np.maximum(0, seen.min(axis=0) - 2).astype(int)
    right, bottom = np.maximum(0, seen.max(axis=0) + 3).astype(int)
    part = source[top:bottom, left:right]
    if not part.size:
        return np.full((pixels[1], pixels[0], *source.shape[2:]), 255, np.uint8)
    linear, shift = matrix[:, :2], matrix @ (left, top, 1)
    shrink = np.minimum(1, np.hypot(*linear))
    if shrink.min() < 0.7:  # Interpolation alone would skip thin strokes.
        smaller = np.maximum(1, np.rint(part.shape[1::-1] * shrink)).astype(int)
        linear = linear * (part.shape[1::-1] / smaller)
        part = cv2.resize(part, smaller.tolist(), interpolation=cv2.INTER_AREA)
    centred = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # OpenCV counts from pixel centres.
    return cv2.warpAffine(part, centred, pixels, flags=cv2.INTER_LINEAR, borderValue=(255, 255, 255))
