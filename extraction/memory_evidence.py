"""Weighs what earlier documents and master data say about a value.

The extractor reports that evidence as signals on a finding, and its `ranker` signal stays what it would have been at
first sight. So a value never grows surer through the values that were accepted because of it.
"""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from runtime.reasons import Reason

PREFIX = "memory."  # Of these terms' names among the calibration's weights.
# Each says that the value's characters are those of an earlier document or of a list, however faint they are here.
WITNESSES = ("same_as_before", "listed", "usual_gap")
MOST_FROM_UNSEEN = 1.5  # Log-odds.


@cache
def shipped_weights() -> Mapping[str, float]:
    """Return the log-odds of each term. The file says what each means."""
    weights = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {PREFIX + name: weight for name, weight in weights.items()}


def terms_of(first_sight: float, signals: Mapping[str, float]) -> dict[str, float]:
    """Return memory's terms for a value that has the log-odds `first_sight` without them."""
    overruled = bool(signals.get("taught_twice") or signals.get("proven_by_sum")) * max(-first_sight, 0)
    given = {**signals, "overruled": overruled, "placed_before": _lift_to(signals.get("placed_before"), first_sight)}
    return {PREFIX + name: value for name, value in given.items() if value and PREFIX + name in shipped_weights()}


def log_odds(first_sight: float, signals: Mapping[str, float], weights: Mapping[str, float] | None = None) -> float:
    """Return what memory adds to `first_sight`. `weights` replace the shipped ones of the same name."""
    terms, fitted = terms_of(first_sight, signals), weights or {}
    return sum(fitted.get(name, shipped_weights()[name]) * term for name, term in terms.items())


def _lift_to(sureness: float | None, first_sight: float) -> float:
    """Return the log-odds that would make a value as sure as those accepted unseen in its place were, and no surer."""
    if not sureness or sureness >= 1:
        return 0
    return min(max(math.log(sureness / (1 - sureness)) - first_sight, 0), MOST_FROM_UNSEEN)


def was_overruled_before(doubt: str, signals: Mapping[str, float]) -> bool:
    """Say whether the issuer's stationery raises this doubt each time, and people have twice found nothing in it."""
    return isinstance(doubt, Reason) and bool(signals.get(f"despite.{doubt.code}"))


def is_witnessed(signals: Mapping[str, float]) -> bool:
    return any(signals.get(name) for name in WITNESSES)
