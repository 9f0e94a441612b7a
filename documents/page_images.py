"""The upright image of a page, made when someone first looks at it."""

from pathlib import Path
from typing import IO

from django.core.files.storage import default_storage

from documents import children, files
from documents.appliances.results import Written
from documents.models import Document


def open_image(document: Document, number: int, *, rotation: float, width: int) -> IO[bytes]:
    """A JPEG that the boxes of a transcript with this rotation fit."""
    name = f"page-{number}-{rotation:g}-{width}.jpg"
    if not default_storage.exists(files.name_of(document.pk, name)):
        with files.local(document.pk, files.pages_file(document)) as path, files.scratch(document.pk) as folder:
            options = {"page": number, "rotation": rotation, "width": width, "folder": str(folder)}
            image = children.ask("parser", Written, [path], action="view", **options).paths[0]
            files.store_derived(document.pk, name, Path(image))
    return default_storage.open(files.name_of(document.pk, name))
