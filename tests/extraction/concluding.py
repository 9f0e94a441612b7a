"""Takes typeset pages through the whole of pass 2 in this process, with no database and no file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from extraction import schemas
from extraction.appliances.builtin import BuiltIn
from extraction.assessment import BUILT_IN, Assessment
from extraction.findings import Dossier
from extraction.records import settlement
from prompts.catalog import find_schemas
from tests.extraction.forms import pages_of


@dataclass
class Result:
    schema: str | None
    fields: dict[str, str | None]
    reasons: list[str]  # Empty when the document is accepted.


@cache
def _extractor():
    return BuiltIn({})


class _InProcess(Assessment):
    def _ask(self, extractor, dossier, *more):
        return _extractor().extract(dossier)

    def _read_spots(self, spots):
        return []


def concluded(*texts):
    """Each text starts a new page."""
    pages = [page for text in texts for page in pages_of(text)]
    assessment = _InProcess("", Path(), Path(), False, Dossier(pages=pages, schemas=find_schemas()))
    conclusion = assessment.conclude(BUILT_IN, assessment.first_opinion())
    name, collection = conclusion.extraction.schema_name, SimpleNamespace(rows_block=False)
    reasons = settlement.reasons_for_review(schemas.named(name), conclusion.values, conclusion.problems, collection)
    return Result(name, {value.field: value.value for value in conclusion.values if value.row is None}, reasons)
