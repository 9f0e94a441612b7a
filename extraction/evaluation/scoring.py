"""Scores what a route found against labels. docs/integrators/evaluation.md defines each figure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from extraction.findings import JudgedValue
from extraction.labels import same_value
from prompts.catalog import FieldSpec, Schema

CONFIDENCE_BANDS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.97, 1.0)  # Upper ends. Finer where acceptance is decided.

Figures = dict[str, float | None]


@dataclass(frozen=True)
class RouteResult:
    """What a route made of one document."""

    schema: Schema | None
    values: Sequence[JudgedValue]
    hands_off: bool
    pages: int = 0
    seconds: float = 0

    def items(self, spec: FieldSpec) -> list[Any]:
        """Return a field's values or rows as a list, the form that labels have."""
        values = [value for value in self.values if value.field == spec.name and value.value is not None]
        if not spec.columns:
            return [value.value for value in values]
        rows: dict[int | None, dict[str, str | None]] = defaultdict(dict)
        for value in values:
            rows[value.row][value.column] = value.value
        return list(rows.values())


@dataclass(frozen=True)
class FieldScore:
    """One labelled field of one document."""

    name: str
    is_rows: bool
    found: int
    wanted: int
    hits: int
    accepted: bool
    confidence: float

    @property
    def right(self) -> bool:
        return self.hits == self.found == self.wanted


@dataclass
class Scorecard:
    marks: list[FieldScore] = field(default_factory=list)
    outcomes: list[RouteResult] = field(default_factory=list)
    right_schemas: int = 0
    wrong_hands_off: int = 0

    def add(self, outcome: RouteResult, schema: Schema | None, labels: dict[str, Any]) -> None:
        right_schema = outcome.schema is schema
        scored = outcome if right_schema else RouteResult(None, [], hands_off=False)
        marks = [
            mark(schema, name, scored, label) for name, label in labels.items() if schema and name in schema.fields
        ]
        self.marks += marks
        self.outcomes.append(outcome)
        self.right_schemas += right_schema
        all_right = right_schema and all(mark.right for mark in marks if not mark.is_rows)
        self.wrong_hands_off += outcome.hands_off and not all_right

    @property
    def header_marks(self) -> list[FieldScore]:
        return [mark for mark in self.marks if not mark.is_rows]

    def overall(self) -> Figures:
        hands_off = sum(outcome.hands_off for outcome in self.outcomes)
        seconds, pages = sum(o.seconds for o in self.outcomes), sum(o.pages for o in self.outcomes)
        return {
            "documents": len(self.outcomes),
            "right_schema": share(self.right_schemas, len(self.outcomes)),
            **figures(self.header_marks),
            "hands_off": share(hands_off, len(self.outcomes)),
            "wrong_hands_off": share(self.wrong_hands_off, hands_off),
            "seconds_per_page": share(seconds, pages),
        }

    def by_field(self) -> dict[str, Figures]:
        names = dict.fromkeys(mark.name for mark in self.marks)
        return {name: figures([mark for mark in self.marks if mark.name == name]) for name in names}


def mark(schema: Schema, name: str, outcome: RouteResult, label: Any) -> FieldScore:
    spec = schema.fields[name]
    found, wanted = outcome.items(spec), label if isinstance(label, list) else [] if label is None else [label]
    values = [value for value in outcome.values if value.field == name]
    return FieldScore(
        name=f"{schema.name}.{name}",
        is_rows=bool(spec.columns),
        found=len(found),
        wanted=len(wanted),
        hits=_pairs(found, wanted, lambda item, labelled: _matches(spec, item, labelled)),
        accepted=bool(values) and all(value.accepted for value in values),
        confidence=min((value.confidence for value in values), default=0),
    )


def figures(marks: list[FieldScore]) -> Figures:
    hits, accepted = sum(mark.hits for mark in marks), [mark for mark in marks if mark.accepted]
    gaps = sum(abs(confidence - right) * count for confidence, right, count in reliability(marks))
    return {
        "labels": len(marks),
        "precision": share(hits, sum(mark.found for mark in marks)),
        "recall": share(hits, sum(mark.wanted for mark in marks)),
        "accepted": share(len(accepted), len(marks)),
        "wrong_accepted": share(sum(not mark.right for mark in accepted), len(accepted)),
        "calibration_error": share(gaps, len(marks)),
    }


def reliability(marks: list[FieldScore]) -> list[tuple[float, float, int]]:
    """Return, for each band of confidence, its mean, the share that was right, and how many values it holds."""
    bands: dict[int, list[FieldScore]] = defaultdict(list)
    for item in marks:
        bands[sum(item.confidence > upper for upper in CONFIDENCE_BANDS)].append(item)
    return [
        (fmean(m.confidence for m in band), fmean(m.right for m in band), len(band))
        for _, band in sorted(bands.items())
    ]


def share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _matches(spec: FieldSpec, item: Any, label: Any) -> bool:
    if not spec.columns:
        return same_value(spec.kind, item, label)
    labelled = {name: column for name, column in spec.columns.items() if label.get(name) is not None}
    return all(same_value(column.kind, item.get(name), label[name]) for name, column in labelled.items())


def _pairs(found: list[Any], wanted: list[Any], match: Callable[[Any, Any], bool]) -> int:
    unpaired = list(wanted)
    for item in found:
        for label in unpaired:
            if match(item, label):
                unpaired.remove(label)
                break
    return len(wanted) - len(unpaired)
