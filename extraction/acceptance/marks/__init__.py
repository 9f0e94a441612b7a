"""What strokes and stamps on a page mean for the values read from it, whichever extractor read them."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.acceptance.marks import reasons
from extraction.acceptance.marks.amendments import Amendments
from extraction.acceptance.marks.stamps import SpotReader, stamp_problems
from extraction.findings import Extraction

__all__ = ["Amendments", "mark_problems"]


def mark_problems(extraction: Extraction, pages: Sequence[PageReading], read_spots: SpotReader) -> list[str]:
    """The reasons for which marks on the pages hold a document. One of no known type has no values to protect."""
    if not extraction.schema_name:
        return []
    struck = [] if Amendments(pages).are_followed_by(extraction) else [reasons.STRUCK]
    return [*stamp_problems(pages, read_spots), *struck]
