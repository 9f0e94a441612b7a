"""Pass 1 inside the calling process, for training and tests. The worker runs the appliances as children instead."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from documents.appliances import regions, rendering
from documents.appliances.originals import OriginalPage, opened
from documents.appliances.results import InspectedPage, PageReading, Spot, SpotReading

if TYPE_CHECKING:
    from documents.appliances.proofreader import Proofreader
    from documents.appliances.rapid import Rapid


def read_file(path: Path | str) -> list[PageReading]:
    """Read each page of a file: from its text layer where that can be trusted, else by OCR."""
    with opened(Path(path)) as original:
        pages = (original.page(number) for number in range(1, original.page_count + 1))
        return [_from_text_layer(page.inspect()) or _by_ocr(page) for page in pages]


def _from_text_layer(page: InspectedPage) -> PageReading | None:
    if not page.collage:
        return page.reading
    return regions.merged(page.collage, _rapid().read(page.collage.picture, is_collage=True))


def _by_ocr(page: OriginalPage) -> PageReading:
    picture, outline = rendering.flattened_for_ocr(page)
    return _rapid().read(picture).model_copy(update={"outline": outline})


def proofread(path: Path | str, spots: list[Spot]) -> list[SpotReading]:
    return _proofreader().read(Path(path), spots)


@cache
def _proofreader() -> "Proofreader":
    from documents.appliances.proofreader import Proofreader

    return Proofreader({})


@cache
def _rapid() -> "Rapid":
    from documents.appliances.rapid import Rapid

    return Rapid({})
