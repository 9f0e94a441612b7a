"""Answers for each labelled document from models and thresholds that never saw its issuer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from documents.appliances import direct
from documents.appliances.results import SpotReading
from extraction.acceptance.confidence import judge, spots_to_proofread
from extraction.acceptance.second_reading import read_again
from extraction.builtin.forms import read_form_and_rows
from extraction.builtin.network import Networks
from extraction.calibration import Weights, terms_of
from extraction.findings import Extraction, JudgedValue, Lesson, Place, Verdict
from extraction.labels import same_value
from extraction.training.calibrating import Outcome
from extraction.training.examples import Example

LEAF = {"value", "confidence", "accepted", "quote", "page", "box"}


@dataclass
class ScoredExample:
    example: Example
    extraction: Extraction
    pixel_readings: dict[Place, SpotReading]

    def verdict(self, weights: Weights | None = None) -> Verdict:
        return judge(
            self.example.schema,
            self.extraction,
            self.example.pages,
            pixel_readings=self.pixel_readings,
            weights=weights,
        )

    def outcomes(self) -> Iterator[Outcome]:
        """Yield the calibration's terms of each labelled value of the ranker, and whether it was right."""
        for value in self.verdict().values:
            spec = self.example.schema.fields[value.field]
            if "ranker" in value.signals and value.field in self.example.fields and not spec.many:
                right = same_value(spec.kind, value.value, self.example.fields[value.field])
                yield terms_of(spec.kind, value.value is None, value.signals), right

    def line(self, weights: Weights) -> dict[str, Any]:
        """Return the result as `process --json` prints it."""
        schema, verdict = self.example.schema, self.verdict(weights)
        reasons = [
            f"{v.field}: {v.doubt}" for v in verdict.values if not v.accepted and schema.fields[v.field].blocking
        ]
        return {
            "file": str(self.example.path),
            "status": "review" if reasons or verdict.problems else "accepted",
            "reason": "; ".join(verdict.problems + reasons),
            "schema": schema.name,
            "fields": _fields(verdict.values, [name for name, spec in schema.fields.items() if spec.many]),
        }


def answer(example: Example, networks: Networks, lessons: Sequence[Lesson] = ()) -> ScoredExample:
    findings = read_form_and_rows(example.schema, example.pages, networks, lessons)
    extraction = Extraction(model="", schema_name=example.schema.name, findings=findings)
    extraction = read_again(example.schema, extraction, example.pages, partial(direct.proofread, example.path))
    spots = spots_to_proofread(example.schema, extraction, example.pages)
    readings = direct.proofread(example.path, list(spots.values())) if spots else []
    return ScoredExample(example, extraction, dict(zip(spots, readings, strict=True)))


def _fields(values: list[JudgedValue], lists: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {name: [] for name in lists}
    for value in values:
        leaf = value.model_dump(mode="json", include=LEAF)
        if value.field not in lists:
            fields[value.field] = leaf
        elif value.row is not None:
            rows = fields[value.field]
            rows += [{} for _ in range(value.row + 1 - len(rows))]
            rows[value.row] |= {value.column: leaf} if value.column else leaf
    return fields
