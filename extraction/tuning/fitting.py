"""Fits each collection's leeway and the weights of memory, every hour and when the tolerated error changes."""

from collections.abc import Iterator
from typing import NamedTuple

from documents.models import Collection
from extraction import memory_evidence, schemas
from extraction.labels import same_value
from extraction.models import Correction
from extraction.tuning import spot_checks
from extraction.tuning.models import Tuning

USUAL_ERROR = 0.02  # What spot checks must show before memory counts for more, where no error has been chosen.
FEWEST_VALUES, MOST_VALUES = 200, 20_000
STIFFNESS = 5.0  # How strongly each weight is drawn towards the shipped one.


class JudgedMemory(NamedTuple):
    first_sight: float
    terms: dict[str, float]
    was_right: bool


def refit_all() -> None:
    for collection in Collection.objects.all():
        refit(collection)


def refit(collection: Collection) -> None:
    tuning, _is_new = Tuning.objects.get_or_create(collection=collection)
    evidence, shipped = spot_checks.evidence_of(collection), memory_evidence.shipped_weights()
    weights = _fitted_weights(list(_judged_memories(collection)))
    if evidence.spot_checks[spot_checks.DEFAULT].highest > (tuning.tolerated_error or USUAL_ERROR):
        weights = {name: min(weight, shipped[name]) for name, weight in weights.items()}  # A higher one would loosen.
    # Unless an administrator has chosen another error meanwhile, which is fitted by itself.
    unchanged = Tuning.objects.filter(pk=tuning.pk, tolerated_error=tuning.tolerated_error)
    unchanged.update(leeway=evidence.leeway_for(tuning.tolerated_error), memory_weights=weights)


def set_tolerated_error(collection: Collection, tolerated_error: float | None) -> None:
    Tuning.objects.update_or_create(collection=collection, defaults={"tolerated_error": tolerated_error})
    refit(collection)


def _judged_memories(collection: Collection) -> Iterator[JudgedMemory]:
    """Yield the newest values that memory spoke about and a person then confirmed or corrected."""
    observed = spot_checks.recent([collection]).exclude(remembered={})
    settled = Correction.objects.filter(filing__observation__in=observed, in_force=True, row=None).order_by("-pk")
    columns = ("schema", "field", "value", "filing__observation__schema", "filing__observation__remembered")
    for schema_name, field, value, observed_schema, remembered in settled.values_list(*columns)[
        :MOST_VALUES
    ].iterator():
        schema, memory = schemas.named(schema_name), remembered.get(field)
        if memory and schema and schema_name == observed_schema and field in schema.fields:
            was_right = same_value(schema.fields[field].kind, memory["value"], value)
            yield JudgedMemory(memory["first_sight"], memory["terms"], was_right)


def _fitted_weights(memories: list[JudgedMemory]) -> dict[str, float]:
    if len(memories) < FEWEST_VALUES:
        return {}
    from extraction.training.calibrating import calibrate  # Here, since numpy would slow every command's start.

    shipped = memory_evidence.shipped_weights()
    outcomes = [
        ({name: size for name, size in each.terms.items() if name in shipped}, each.was_right) for each in memories
    ]
    fitted = calibrate(outcomes, STIFFNESS, prior=shipped, offsets=[each.first_sight for each in memories])
    return {name: weight for name, weight in fitted.items() if name in shipped}
