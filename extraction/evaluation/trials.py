"""Compares a trial route's records with the current ones."""

from collections import Counter
from dataclasses import dataclass, field

from extraction import schemas
from extraction.checks import fits
from extraction.evaluation.ground_truth import labels_of
from extraction.evaluation.scoring import RouteResult, Scorecard, mark
from extraction.models import Record
from extraction.records import settlement

CURRENT = "current"


@dataclass
class Comparison:
    documents: int = 0
    hands_off: Counter[str] = field(default_factory=Counter)  # By side.
    differences: Counter[str] = field(default_factory=Counter)  # By field.
    scorecards: dict[str, Scorecard] = field(default_factory=dict)  # On the documents that people have settled.


def compare(route: str) -> Comparison:
    comparison = Comparison(scorecards={CURRENT: Scorecard(), route: Scorecard()})
    trials = Record.objects.filter(is_trial=True, route=route).order_by("filing", "-pk").distinct("filing")
    for trial in trials.select_related("filing__collection").iterator():
        outcomes = {CURRENT: _outcome(trial.filing.records.get(is_current=True)), route: _outcome(trial)}
        comparison.documents += 1
        comparison.hands_off.update(side for side, outcome in outcomes.items() if outcome.hands_off)
        comparison.differences.update(_differences(*outcomes.values()))
        if truth := labels_of(trial.filing):
            for side, outcome in outcomes.items():
                comparison.scorecards[side].add(outcome, schemas.named(truth["schema"]), truth["fields"])
    return comparison


def _outcome(record: Record) -> RouteResult:
    """Return a record's result as the machine left it, without corrections."""
    schema = schemas.named(record.schema)
    values = [value for stored in record.values.order_by("pk") if schema and fits(schema, value := stored.judged())]
    reasons = settlement.reasons_for_review(schema, values, record.problems, record.filing.collection)
    return RouteResult(schema, values, hands_off=not reasons)


def _differences(current: RouteResult, trial: RouteResult) -> list[str]:
    if current.schema is not trial.schema:
        return ["schema"]
    if not (schema := current.schema):
        return []
    marks = (mark(schema, name, trial, current.items(spec)) for name, spec in schema.fields.items())
    return [compared.name for compared in marks if not compared.right]
