"""Calibrates a prose schema on labelled documents. The cues and their weights are written, not learned."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from extraction.builtin.prose import choose_values
from extraction.builtin.prose.calibration import CALIBRATION_FILE, terms_of
from extraction.builtin.prose.choice import Choice
from extraction.counted_dates import COUNTS, has_counted_dates, is_same_end
from extraction.labels import same_value
from extraction.parsing import conventions_of
from extraction.training.calibrating import Outcome, calibrate
from extraction.training.examples import Example
from prompts.catalog import Schema
from prompts.fields import Kind


def train(examples: Iterable[Example], folder: Path | None = None) -> dict[str, float]:
    """The weights for `read_prose`, from examples of one schema. With a folder, they are stored there too."""
    weights = calibrate([outcome for example in examples for outcome in _outcomes(example)])
    if folder:
        (folder / CALIBRATION_FILE).write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
    return weights


def _outcomes(example: Example) -> Iterator[Outcome]:
    choices = choose_values(example.schema, example.pages, conventions_of(example.pages))
    return outcomes_of(example.schema, choices, example.fields)


def outcomes_of(schema: Schema, choices: Mapping[str, Choice], labels: Mapping[str, object]) -> Iterator[Outcome]:
    """Yield the terms of each choice that the labels can judge, with whether it was right."""
    verdicts = {
        name: _is_right(schema.fields[name].kind, choice, labels[name])
        for name, choice in choices.items()
        if name in labels
    }
    if has_counted_dates(schema):
        verdicts |= _of_counted_values(schema, choices, labels)
    return ((terms_of(name, choices[name]), is_right) for name, is_right in verdicts.items())


def _of_counted_values(schema: Schema, choices: Mapping[str, Choice], labels: Mapping[str, object]) -> dict[str, bool]:
    """Judge the unlabelled sources of a counted value by that value. If it is wrong, the least sure one is blamed."""
    values = {name: next(iter(_values(choice)), None) for name, choice in choices.items()}
    verdicts: dict[str, bool] = {}
    for count in COUNTS:
        is_printed = values[count.field] is not None
        values[count.field] = got = values[count.field] or count.of(values)
        if count.field not in labels:
            continue
        wanted = labels[count.field]
        is_right = same_value(schema.fields[count.field].kind, got, wanted)
        if count.field == "end_date" and got and wanted:
            is_right = is_same_end(got, str(wanted))
        if is_printed:
            verdicts[count.field] = is_right
            continue
        involved = [count.field, *(name for name in count.sources if name in choices)]
        blamed = None if is_right else min(involved, key=lambda name: choices[name].probability)
        verdicts |= {name: name != blamed for name in involved if name == count.field or name not in labels}
    return verdicts


def _values(choice: Choice) -> list[str]:
    return [option.mention.values[0] for option in choice.chosen if option.mention]


def _is_right(kind: Kind, choice: Choice, label: object) -> bool:
    """A list is right only as a whole."""
    wanted = label if isinstance(label, list) else [] if label is None else [label]
    values = _values(choice)
    return len(values) == len(wanted) and all(any(same_value(kind, value, one) for value in values) for one in wanted)
