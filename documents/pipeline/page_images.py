"""Makes the upright image of a page when someone first looks at it."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

from documents.appliances.results import Outline, Written
from documents.jobs import appliance_pool
from documents.models import Document
from documents.storage import files


def open_image(
    document: Document, number: int, *, rotation: float, width: int, outline: Outline | None = None
) -> IO[bytes]:
    """Open the page as a JPEG, drawn so that the boxes of a transcript with this rotation and outline fit it."""
    flattened = f"-{zlib.crc32(repr(tuple(outline)).encode()):08x}" if outline else ""
    name = f"page-{number}-{rotation:g}-{width}{flattened}.jpg"
    with suppress(FileNotFoundError):
        return files.opened(document.pk, name)
    with files.local(document.pk, files.pages_file(document)) as path, files.scratch(document.pk) as folder:
        options = {"page": number, "rotation": rotation, "outline": outline, "width": width, "folder": str(folder)}
        image = appliance_pool.ask("parser", Written, [path], action="view", **options).paths[0]
        files.store_derived(document.pk, name, Path(image))
    return files.opened(document.pk, name)
