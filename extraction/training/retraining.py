"""Trains the built-in extractor further on labelled folders. See docs/integrators/training.md."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from documents.appliances import direct
from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading
from extraction.builtin import network
from extraction.builtin.network import Networks
from extraction.builtin.prose import is_prose
from extraction.builtin.prose.calibration import trained_file
from extraction.calibration import CALIBRATION_FILE, Weights, stored_weights
from extraction.labels import LabelError, read_truth
from extraction.training import prose
from extraction.training.calibrating import calibrate
from extraction.training.examples import Example, TrainingMatrix, made_up, tabulate
from extraction.training.fitting import fit
from extraction.training.validation import ScoredExample, answer
from prompts.catalog import Schema, find_schemas, load_schema

REHEARSED = {"invoice": 1200, "receipt": 300}  # Made-up documents, which keep the model from forgetting other layouts.
FOLDS = 5
STIFFNESS = 6.0  # A corpus has few wrong answers to calibrate on.

Report = Callable[[str], None]
Tables = dict[str, TrainingMatrix]


@dataclass
class Trained:
    networks: Networks
    weights: Weights
    lines: list[dict[str, Any]]  # Each labelled form's cross-validated result, as `process --json` prints it.

    def save(self, folder: Path) -> None:
        network.save(self.networks, folder)
        write_weights(self.weights, folder / CALIBRATION_FILE)


def train(
    labelled: Sequence[Path],
    folder: Path,
    schemas: Mapping[str, Path] | None = None,
    *,
    generated: Mapping[str, int] = REHEARSED,
    report: Report = lambda step: None,
) -> list[dict[str, Any]]:
    """Store in `folder` the shipped model, trained further. Return the labelled forms' cross-validated results."""
    report("Reading the labelled documents")
    examples = read_examples(labelled, schemas or find_schemas())
    forms = [example for example in examples if not is_prose(example.schema.folder)]
    report("Describing labelled and made-up documents")
    tables: Tables = {}
    tabulate(forms, tables)
    for name, count in generated.items() if forms else ():
        tabulate(made_up(name, range(count)), tables)
    trained = train_further(network.load(), stored_weights(), tables, forms, report)
    folder.mkdir(0o700, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as draft:
        trained.save(Path(draft))
        for schema, weights in calibrate_prose(examples).items():
            write_weights(weights, trained_file(schema, Path(draft)))
        # The calibration comes last, because it marks the folder as a whole model.
        for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == CALIBRATION_FILE):
            path.replace(folder / path.name)
    return trained.lines


def train_further(start: Networks, prior: Weights, tables: Tables, forms: list[Example], report: Report) -> Trained:
    """Train the networks on the tables, and calibrate them on answers for issuers that were left out in turn."""

    def fitted(left_out: set[str]) -> Networks:
        return {**start, **{family: fit(table, left_out, start.get(family)) for family, table in tables.items()}}

    answers: list[ScoredExample] = []
    for fold in sorted({fold_of(example) for example in forms}):
        report(f"Cross-validating, fold {fold + 1} of {FOLDS}")
        left_out = [example for example in forms if fold_of(example) == fold]
        networks = fitted({one.group for one in left_out})
        answers += [answer(example, networks) for example in left_out]
    outcomes = [(fold_of(one.example), outcome) for one in answers for outcome in one.outcomes()]

    def calibrated(left_out: int | None) -> Weights:
        return calibrate([outcome for fold, outcome in outcomes if fold != left_out], STIFFNESS, prior)

    by_fold = [calibrated(fold) for fold in range(FOLDS)]
    report("Fitting the model that is stored")
    return Trained(fitted(set()), calibrated(None), [one.line(by_fold[fold_of(one.example)]) for one in answers])


def calibrate_prose(examples: list[Example]) -> dict[Schema, Weights]:
    """Return the calibration of each schema for running text among the examples."""
    schemas = {example.schema for example in examples if is_prose(example.schema.folder)}
    return {schema: prose.train([one for one in examples if one.schema is schema]) for schema in schemas}


def fold_of(example: Example) -> int:
    return zlib.crc32(example.group.encode()) % FOLDS


def write_weights(weights: Weights, path: Path) -> None:
    path.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")


def read_examples(
    folders: Sequence[Path], schemas: Mapping[str, Path], read: Callable[[Path], list[PageReading]] = direct.read_file
) -> list[Example]:
    """Read the labelled documents. All labels are checked first, since reading is slow."""
    known = {name: load_schema(folder) for name, folder in schemas.items()}
    lines = [line for folder in folders for line in read_truth(folder, known) if line.schema_name and line.fields]
    examples = []
    for line in lines:
        try:
            examples.append(Example(known[line.schema_name or ""], read(line.path), line.fields, line.group, line.path))
        except Failure as failure:
            raise LabelError(f"{line.path}: {failure.message}") from None
    return examples
