"""Lets other records of the collection, such as an order, bear out a document's values."""

from dataclasses import replace

from documents.models import Filing
from extraction import extension_points, schemas
from extraction.assessment import Conclusion


def heard(filing: Filing, conclusion: Conclusion) -> Conclusion:
    """Return the conclusion with those values accepted that a witness confirms."""
    if schema := schemas.named(conclusion.extraction.schema_name):
        for witness in extension_points.value_witnesses:
            conclusion = replace(conclusion, values=witness(filing, schema, conclusion.values))
    return conclusion
