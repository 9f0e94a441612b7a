"""Opens any page of a TIFF at the same cost. Pillow alone would walk past all earlier pages each time."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Literal

from PIL import ExifTags, TiffImagePlugin

from documents.appliances import limits

FARTHEST = 2**40


def page_offsets(path: Path) -> list[int]:
    status = path.stat()
    return _page_offsets(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _page_offsets(path: Path, *version: int) -> list[int]:
    offsets: list[int] = []
    with _Bounded(path) as file, TiffImagePlugin.TiffImageFile(file) as image:
        for frame in range(2 * limits.MAX_PAGES + 2):
            try:
                image.seek(frame)
            except EOFError:
                break
            is_thumbnail = image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1
            if not (offsets and is_thumbnail):
                offsets.append(image.tag_v2.offset)
    return offsets


class _Bounded(io.FileIO):
    """A file that raises `ValueError` for an impossible offset, so that damage is not taken for a disk's fault."""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if not -FARTHEST < offset < FARTHEST:
            raise ValueError("offset out of range")
        return super().seek(offset, whence)


class StartingAt(_Bounded):
    """The file, with a header that names the page at `offset` as its first."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        header = super().read(8)
        order: Literal["little", "big"] = "little" if header.startswith(b"II") else "big"
        width = 8 if b"+" in header[2:4] else 4  # BigTIFF.
        self._header = header[:width] + offset.to_bytes(width, order)
        self.seek(0)

    def read(self, size: int | None = -1) -> bytes:
        start, data = self.tell(), super().read(size)
        changed = self._header[start : start + len(data)]
        return changed + data[len(changed) :]
