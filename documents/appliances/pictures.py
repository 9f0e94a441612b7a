"""Scans and photos as pages: upright by their EXIF tag, on white, with square pixels of eight bits."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from documents.appliances import limits
from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage

cv2.setNumThreads(0)
Image.MAX_IMAGE_PIXELS = limits.MAX_IMAGE_PIXELS

_TOO_LARGE = f"The image has more than {limits.MAX_IMAGE_PIXELS // 10**6} megapixels. Scan it at a lower resolution."
_DAMAGED = "The image is damaged or cut off. Ask the sender for a new copy."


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
        raise Failure("input", _DAMAGED) from None


class Picture:
    has_attachments = False

    def __init__(self, path: Path, kind: str) -> None:
        if kind == "image/heic":
            import pi_heif

            pi_heif.register_heif_opener(decode_threads=1)
        self._path = path
        with _decoding():
            self._image = Image.open(path)
            # Further frames of any other format are previews, depth maps or animation.
            self._frames = self._tiff_pages() if kind == "image/tiff" else [self._image.tell()]
        self.page_count = len(self._frames)

    def _tiff_pages(self) -> list[int]:
        pages: list[int] = []
        for frame in range(2 * limits.MAX_PAGES + 2):
            try:
                self._image.seek(frame)
            except EOFError:
                break
            is_thumbnail = self._image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
            if not (pages and is_thumbnail):
                pages.append(frame)
        return pages

    def page(self, number: int) -> "PicturePage":
        with _decoding():
            self._image.seek(self._frames[number - 1])
            return PicturePage(self._image, number)

    def close(self) -> None:
        self._image.close()


class PicturePage:
    """Valid until its picture is asked for another page."""

    def __init__(self, image: Image.Image, number: int) -> None:
        if image.width * image.height > limits.MAX_IMAGE_PIXELS:
            raise Failure("input", _TOO_LARGE)
        self._image, self._number = image, number
        self._decoded: dict[bool, np.ndarray] = {}
        across, down = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
        known = min(across, down) >= 50 and max(across, down) <= 4 * min(across, down)
        self._dpi = round(min(across, down)) if known else None
        stretch = (max(1, down / across), max(1, across / down)) if known else (1, 1)  # A fax has oblong pixels.
        width, height = image.width * stretch[0], image.height * stretch[1]
        # Pillow reports a TIFF's size with its orientation applied, and that of other formats without.
        sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        self.size = (float(height), float(width)) if sideways else (float(width), float(height))

    def inspect(self) -> InspectedPage:
        return InspectedPage(number=self._number, dpi=self._dpi)

    def ocr_scale(self) -> float:
        return limits.fitting_scale(*self.size, 1)

    def draw(self, matrix: np.ndarray, pixels: tuple[int, int], *, colour: bool = False) -> np.ndarray:
        if colour not in self._decoded:
            with _decoding():
                self._decoded[colour] = self._decode("RGB" if colour else "L")
        source = self._decoded[colour]
        return warp(source, matrix * (self.size[0] / source.shape[1], self.size[1] / source.shape[0], 1), pixels)

    def _decode(self, mode: str) -> np.ndarray:
        image, scale = self._image, self.ocr_scale()
        image.draft(mode, (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            image = Image.fromarray(_eight_bits(np.asarray(image)))
        elif image.mode == "LAB":
            image = image.getchannel("L")
        elif image.has_transparency_data:
            image = _on_white(image, mode)
        return np.asarray(image if image.mode == mode else image.convert(mode))


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """Scaled by the brightest value, since scanners put 10 to 16 bits into these files."""
    native = values.astype(values.dtype.newbyteorder("="), copy=False)
    return cv2.convertScaleAbs(native, alpha=255 / (float(native.max()) or 1))


def _on_white(image: Image.Image, mode: str) -> Image.Image:
    layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    page = Image.new(mode, image.size, "white")
    page.paste(layer.convert(mode), mask=layer.getchannel("A"))
    return page


def warp(source: np.ndarray, matrix: np.ndarray, pixels: tuple[int, int]) -> np.ndarray:
    """`source` as `matrix` places it on a white picture. Only the part that shows is touched."""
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
