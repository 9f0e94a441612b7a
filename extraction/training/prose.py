"""Calibrates a prose schema on labelled documents. The cues and their weights are written, not learned."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from extraction.builtin.prose import choose_values
from extraction.builtin.prose.calibration import CALIBRATION_FILE, terms_of
from extraction.builtin.prose.choice import Choice
from extraction.labels import same_value
from extraction.parsing import conventions_of
from extraction.training.calibrating import Outcome, calibrate
from extraction.training.examples import Example
from prompts.fields import Kind


def train(examples: Iterable[Example], folder: Path | None = None) -> dict[str, float]:
    """The weights for `read_prose`, from examples of one schema. With a folder, they are stored there too."""
    weights = calibrate([outcome for example in examples for outcome in _outcomes(example)])
    if folder:
        (folder / CALIBRATION_FILE).write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
    return weights


def _outcomes(example: Example) -> Iterator[Outcome]:
    for name, choice in choose_values(example.schema, example.pages, conventions_of(example.pages)).items():
        if name in example.fields:
            yield terms_of(name, choice), _is_right(example.schema.fields[name].kind, choice, example.fields[name])


def _is_right(kind: Kind, choice: Choice, label: object) -> bool:
    """A list is right only as a whole."""
    wanted = label if isinstance(label, list) else [] if label is None else [label]
    values = [option.mention.values[0] for option in choice.chosen if option.mention]
    return len(values) == len(wanted) and all(any(same_value(kind, value, one) for value in values) for one in wanted)
