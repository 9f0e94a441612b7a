"""Replays a labelled folder through pass 2 inside this process, and settles what is doubted as a clerk would.

python -m benchmarks.streams.replay FOLDER CACHE > OUTPUT.jsonl

Each line is a document's result from before it was settled, as `process --json` prints it. CACHE keeps the pages'
readings, so that a second run takes seconds. Booking's holds need the database and are left out.
"""

# ruff: noqa: E402 (the pipeline can be imported only once Django is set up)

import argparse
import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
from pydantic import TypeAdapter

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from documents.appliances import direct
from documents.appliances.results import PageReading, Spot, SpotReading
from documents.models import Collection
from extraction import schemas
from extraction.acceptance.marks import Amendments
from extraction.appliances.builtin import BuiltIn
from extraction.assessment import BUILT_IN, Assessment, Conclusion
from extraction.builtin.taught_types.examples import KEY as EXAMPLE
from extraction.findings import Dossier, Extraction, Finding, Lesson
from extraction.labels import Labelled, read_truth
from extraction.learning import selection
from extraction.learning.example_selection import choose_examples
from extraction.learning.issuer_keys import Stationery
from extraction.learning.lessons import learn, learn_unseen
from extraction.records import results, settlement
from prompts.catalog import Schema

_PAGES, _PIXELS = TypeAdapter(list[PageReading]), TypeAdapter(dict[str, SpotReading])
_EXTRACTOR = BuiltIn({})


@dataclass(frozen=True, kw_only=True)
class InProcessAssessment(Assessment):
    """Pass 2 with no child process, and with the proofreader's answers kept in a file."""

    pixels_file: Path

    def _ask(self, extractor: str, dossier: Dossier, *more: Path) -> Extraction:
        amendments = Amendments(dossier.pages)
        return amendments.located(_EXTRACTOR.extract(dossier.model_copy(update={"pages": amendments.pages()})))

    def _read_spots(self, spots: list[Spot]) -> list[SpotReading]:
        seen = _PIXELS.validate_json(self.pixels_file.read_bytes()) if spots and self.pixels_file.exists() else {}
        if unseen := [spot for spot in spots if repr(spot) not in seen]:
            seen |= dict(zip(map(repr, unseen), direct.proofread(self.original, unseen), strict=True))
            self.pixels_file.write_bytes(_PIXELS.dump_json(seen))
        return [seen[repr(spot)] for spot in spots]


class Replay:
    def __init__(self, cache: Path, *, learns: bool = True) -> None:
        self.cache, self.learns = cache, learns
        self.settled: list[Lesson] = []  # Newest first.
        self.unseen: list[Lesson] = []

    def send(self, labelled: Labelled, *, is_example: bool = False) -> tuple[dict[str, Any], Conclusion]:
        """Return the document's result, and then settle it if it is in review, of the wrong type or an example."""
        pages = self._pages(labelled.path)
        first = self._conclude(labelled.path, pages, labelled.schema_name if is_example else None)
        schema = schemas.named(first.extraction.schema_name)
        reasons = settlement.reasons_for_review(schema, first.values, first.problems, Collection())
        is_mistyped = first.extraction.schema_name != labelled.schema_name
        if self.learns and (right := schemas.named(labelled.schema_name)) and (reasons or is_mistyped or is_example):
            read = self._conclude(labelled.path, pages, right.name) if is_mistyped else first
            self.settled.insert(0, _lesson(right, pages, read, labelled.fields))
        elif (
            self.learns
            and schema
            and selection.has_something_to_add(Stationery(pages).keys(), self.settled + self.unseen)
        ):
            self.unseen.insert(0, learn_unseen(schema, pages, first.values))
        result = {"file": labelled.path.name, "status": "review" if reasons else "accepted"}
        result |= {"reason": "; ".join(reasons), "schema": first.extraction.schema_name or ""}
        return result | {"fields": results.fields_of(schema, first.values)}, first

    def _pages(self, path: Path) -> list[PageReading]:
        if not (file := self.cache / f"{path.name}.json").exists():
            file.write_bytes(_PAGES.dump_json(direct.read_file(path)))
        return _PAGES.validate_json(file.read_bytes())

    def _conclude(self, path: Path, pages: list[PageReading], schema_name: str | None) -> Conclusion:
        keys, lessons = Stationery(pages).keys(), []
        for kept, count in ((self.settled, selection.MOST_SETTLED), (self.unseen, selection.MOST_UNSEEN)):
            lessons += [kept[at] for at in selection.closest(keys, [lesson.keys for lesson in kept], count)]
        parties = selection.own_company(lesson.knowledge.get("parties", {}) for lesson in self.settled)
        dossier = Dossier(
            pages=pages, schemas=schemas.for_extractors(schema_name or ""), schema_name=schema_name, parties=parties
        )
        dossier.lessons = lessons
        taught = [one for one in self.settled if EXAMPLE in one.knowledge]
        known = ((at, one.schema_name, one.knowledge[EXAMPLE]["wording"]) for at, one in enumerate(taught))
        dossier.examples = [taught[at] for at in sorted(choose_examples(known, pages, schema_name))]
        assessment = InProcessAssessment("", path, path, False, dossier, pixels_file=self.cache / f"{path.name}.pixels")
        return assessment.conclude(BUILT_IN, assessment.first_opinion())


def _lesson(schema: Schema, pages: list[PageReading], read: Conclusion, labels: dict[str, Any]) -> Lesson:
    """Return what the labels teach, with the other values that are accepted or that the clerk has to confirm."""
    labels = {name: label for name, label in labels.items() if name in schema.fields}
    doubted = {value.field for value in read.values if not value.accepted}
    reasons = "; ".join(settlement.reasons_for_review(schema, read.values, read.problems, Collection()))
    vouched_for = {name for name in schema.fields if name not in labels and (name not in doubted or name in reasons)}
    settled = [value for value in read.values if value.field in vouched_for]
    given = [finding for name, label in labels.items() for finding in _findings(name, label)]
    return learn(schema, pages, [*settled, *given], read.values)


def _findings(name: str, label: Any) -> Iterator[Finding]:
    if not isinstance(label, list):
        yield Finding(field=name, value=None if label is None else str(label))
    for row, item in enumerate(label) if isinstance(label, list) else ():
        for column, cell in item.items() if isinstance(item, dict) else [("", item)]:
            yield Finding(field=name, row=row, column=column, value=None if cell is None else str(cell))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument(
        "--teach", type=int, default=0, metavar="N", help="settle each type's first N documents in any case"
    )
    parser.add_argument("--first-sight", action="store_true", help="learn nothing")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    replay = Replay(options.cache, learns=not options.first_sight)
    sent: Counter[str | None] = Counter()
    for each in read_truth(options.folder):
        sent[each.schema_name] += 1
        print(json.dumps(replay.send(each, is_example=sent[each.schema_name] <= options.teach)[0]), flush=True)
