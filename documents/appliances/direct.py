"""Pass 1 inside the calling process, for training and tests. The worker runs the appliances as children instead."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from documents.appliances import rendering
from documents.appliances.originals import opened
from documents.appliances.results import PageReading, Spot, SpotReading

if TYPE_CHECKING:
    from documents.appliances.proofreader import Proofreader
    from documents.appliances.rapid import Rapid


def read_file(path: Path | str) -> list[PageReading]:
    """Read each page of a file: from its text layer where that can be trusted, else by OCR."""
    with opened(Path(path)) as original:
        pages = (original.page(number) for number in range(1, original.page_count + 1))
        return [page.inspect().reading or _rapid().read(rendering.for_ocr(page)) for page in pages]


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
