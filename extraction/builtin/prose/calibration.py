"""Turns the share that a choice won into the probability that it is right."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from extraction.builtin.prose.choice import Choice
from extraction.calibration import MODEL_FOLDER, logistic, logit
from prompts.catalog import Schema

CALIBRATION_FILE = "calibration.json"
UNCALIBRATED = 0.9  # The most that a field can have that no labelled document has tested: too little to be accepted.
CAUTION = 0.5  # In log-odds. Cues are written with labelled documents in view, and do worse on others.
_SUREST = 0.998  # Beyond this, more cues add nothing: what errors remain are of kinds that no cue sees.

Weights = Mapping[str, float]


def trained_file(schema: Schema, model: Path) -> Path:
    return model / f"{schema.name}.{CALIBRATION_FILE}"


@cache
def weights_for(schema: Schema, model: Path = MODEL_FOLDER) -> Weights:
    """Return the weights that were trained with the model in this folder, or else those in the schema's own."""
    paths = (trained_file(schema, model), schema.folder / CALIBRATION_FILE)
    return next((json.loads(path.read_text("utf-8")) for path in paths if path.is_file()), {})


def terms_of(name: str, choice: Choice) -> dict[str, float]:
    absent = not any(option.mention for option in choice.chosen)
    return {"ranker": logit(min(choice.probability, _SUREST)), f"bias.{name}": 1.0, f"absent.{name}": float(absent)}


def probability(name: str, choice: Choice, weights: Weights) -> float:
    if f"bias.{name}" not in weights:
        return min(choice.probability, UNCALIBRATED)
    return logistic(sum(weights.get(term, 0) * size for term, size in terms_of(name, choice).items()) - CAUTION)
