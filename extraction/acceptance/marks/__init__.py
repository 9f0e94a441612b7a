"""What strokes, stamps and payment codes on a page mean for the values read from it, whichever extractor read them."""

from collections.abc import Sequence

from documents.appliances.results import PageReading
from extraction.acceptance.marks import reasons
from extraction.acceptance.marks.amendments import Amendments
from extraction.acceptance.marks.payment_codes import REASONS, agreement_with_codes
from extraction.acceptance.marks.stamps import SpotReader, stamp_problems
from extraction.findings import Extraction

__all__ = ["Amendments", "mark_problems"]


def mark_problems(extraction: Extraction, pages: Sequence[PageReading], read_spots: SpotReader) -> list[str]:
    """The reasons for which marks on the pages hold a document. One of no known type has no values to protect."""
    if not extraction.schema_name:
        return []
    struck = [] if Amendments(pages).are_followed_by(extraction) else [reasons.STRUCK]
    agreement = agreement_with_codes(extraction.findings, pages)
    coded = [REASONS[name] for name, agrees in agreement.items() if not agrees]
    return [*stamp_problems(pages, read_spots), *struck, *coded]
