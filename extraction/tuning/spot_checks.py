"""Measures the error of what passes unseen, and chooses the leeway that keeps it within what a collection bears."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from documents.models import Act, Collection
from extraction.tuning.models import Observation

TIGHTER, DEFAULT, LOOSER = (0.5, 0.25, 0.1), 1.0, (1.5, 2.0, 3.0)  # Factors on the default tolerances.
LEEWAYS = sorted([*TIGHTER, DEFAULT, *LOOSER])
WINDOW = timedelta(days=180)
CHECKS_PER_STEP = 30  # Among the documents that one step let pass, before the next step is taken.
Z = 1.96  # For an interval of 95%.


class ErrorRate(NamedTuple):
    """So many wrong among so many checked, with Wilson's interval."""

    wrong: int
    checked: int

    @property
    def share(self) -> float:
        return self.wrong / self.checked if self.checked else 0

    @property
    def lowest(self) -> float:
        return max(self._bound(-1), 0) if self.checked else 0

    @property
    def highest(self) -> float:
        return min(self._bound(1), 1) if self.checked else 1

    def _bound(self, side: int) -> float:
        spread = Z * math.sqrt(self.wrong * (1 - self.share) + Z**2 / 4)
        return (self.wrong + Z**2 / 2 + side * spread) / (self.checked + Z**2)


def checks_needed(tolerated_error: float) -> int:
    """Return how many spot checks without a mistake show that the error is at most this."""
    return math.ceil(Z**2 / tolerated_error - Z**2)


@dataclass(frozen=True)
class Evidence:
    """A collection's recent documents. Each mapping is by leeway, and counts all that pass at that leeway."""

    documents: int
    passing: dict[float, int]
    spot_checks: dict[float, ErrorRate]
    reviews: dict[float, ErrorRate]  # Not drawn at random, so they can forbid a step but never justify one.

    def leeway_for(self, tolerated_error: float | None) -> float:
        if tolerated_error is None:
            return DEFAULT
        if self.spot_checks[DEFAULT].lowest > tolerated_error:
            return next((step for step in TIGHTER if self.spot_checks[step].share <= tolerated_error), TIGHTER[-1])
        for step, next_step in pairwise([DEFAULT, *LOOSER]):
            if not self._may_loosen(step, next_step, tolerated_error):
                return step
        return LOOSER[-1]

    def _may_loosen(self, step: float, next_step: float, tolerated_error: float) -> bool:
        measured = self.spot_checks[step]
        is_tried = step == DEFAULT or _added(self.spot_checks, step).checked >= CHECKS_PER_STEP
        if not is_tried or measured.highest > tolerated_error:
            return False
        newly_wrong = max(_added(rates, next_step).share for rates in (self.spot_checks, self.reviews))
        newly_passing = self.passing[next_step] - self.passing[step]
        wrong = measured.highest * self.passing[step] + newly_wrong * newly_passing
        return wrong <= tolerated_error * self.passing[next_step]


def _added(rates: dict[float, ErrorRate], step: float) -> ErrorRate:
    """Return the rate among the documents that pass at this step and not at the one before."""
    here, before = rates[step], rates[LEEWAYS[LEEWAYS.index(step) - 1]]
    return ErrorRate(here.wrong - before.wrong, here.checked - before.checked)


def recent(collections: Sequence[Collection]) -> QuerySet[Observation]:
    since = timezone.now() - WINDOW
    return Observation.objects.filter(collection__in=collections, created_at__gte=since, filing__is_restricted=False)


def evidence_of(collection: Collection) -> Evidence:
    observed = recent([collection])
    counts = observed.aggregate(documents=Count("*"), **_by_leeway("passing"))
    verdicts = Act.objects.filter(filing=OuterRef("filing"), is_undone=False)
    spot_checks = verdicts.filter(facts__contains={"is_audit": True})
    reviews = verdicts.filter(kind=Act.Kind.SAVED).exclude(facts__contains={"is_audit": True})
    passing = {step: counts[f"passing{index}"] for index, step in enumerate(LEEWAYS)}
    return Evidence(counts["documents"], passing, _rates(observed, spot_checks), _rates(observed, reviews))


def _rates(observed: QuerySet[Observation], acts: QuerySet[Act]) -> dict[float, ErrorRate]:
    """Count the documents that have such an act. One that was changed, rejected or retyped was wrong."""
    mistakes = acts.exclude(kind=Act.Kind.SAVED, facts__contains={"fields_changed": 0})
    checked = observed.filter(Exists(acts)).aggregate(**_by_leeway("n"))
    wrong = observed.filter(Exists(mistakes)).aggregate(**_by_leeway("n"))
    return {step: ErrorRate(wrong[f"n{index}"], checked[f"n{index}"]) for index, step in enumerate(LEEWAYS)}


def _by_leeway(name: str) -> dict[str, Count]:
    return {f"{name}{index}": Count("pk", filter=Q(leeway_needed__lte=step)) for index, step in enumerate(LEEWAYS)}
