"""Retrains every shipped model from the generator and from labelled folders. See docs/accuracy.md."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from documents.appliances import direct
from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading
from extraction.builtin import network
from extraction.builtin.prose import is_prose
from extraction.calibration import CALIBRATION_FILE, MODEL_FOLDER
from extraction.labels import LabelError, read_truth
from extraction.training import prose
from extraction.training.calibrating import calibrate
from extraction.training.examples import Example, TrainingMatrix, made_up, tabulate
from extraction.training.fitting import fit
from extraction.training.validation import ScoredExample, answer
from prompts.catalog import find_schemas, load_schema

MADE_UP = {"invoice": 4200, "receipt": 1000}
FOLDS = 5
STIFFNESS = 6.0  # A corpus has few wrong answers to calibrate on.


def train(
    labelled: Sequence[Path],
    schemas: Mapping[str, Path] | None = None,
    *,
    folder: Path = MODEL_FOLDER,
    generated: Mapping[str, int] = MADE_UP,
    read: Callable[[Path], list[PageReading]] = direct.read_file,
    report: Callable[[str], None] = lambda step: None,
) -> list[dict[str, Any]]:
    """Stores the models, and returns each labelled form's cross-validated result as `process --json` prints it."""
    report("Reading the labelled documents")
    examples = _examples(labelled, schemas or find_schemas(), read)
    forms = [example for example in examples if not is_prose(example.schema.folder)]
    report("Describing labelled and made-up documents")
    tables: dict[str, TrainingMatrix] = {}
    tabulate(forms, tables)
    for name, count in generated.items():
        tabulate(made_up(name, range(count)), tables)
    answers: list[ScoredExample] = []
    for fold in sorted({fold_of(example) for example in forms}):
        report(f"Cross-validating, fold {fold + 1} of {FOLDS}")
        left_out = [example for example in forms if fold_of(example) == fold]
        networks = {family: fit(table, {one.group for one in left_out}) for family, table in tables.items()}
        answers += [answer(example, networks) for example in left_out]
    report("Fitting the models that are stored")
    networks = {family: fit(table) for family, table in tables.items()}
    outcomes = [(fold_of(one.example), outcome) for one in answers for outcome in one.outcomes()]
    network.save(networks, folder)
    weights = calibrate([outcome for _, outcome in outcomes], STIFFNESS)
    (folder / CALIBRATION_FILE).write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
    for schema in {example.schema for example in examples if is_prose(example.schema.folder)}:
        prose.train([example for example in examples if example.schema is schema], schema.folder)
    by_fold = [
        calibrate([outcome for its_fold, outcome in outcomes if its_fold != fold], STIFFNESS) for fold in range(FOLDS)
    ]
    return [one.line(by_fold[fold_of(one.example)]) for one in answers]


def fold_of(example: Example) -> int:
    return zlib.crc32(example.group.encode()) % FOLDS


def _examples(
    folders: Sequence[Path], schemas: Mapping[str, Path], read: Callable[[Path], list[PageReading]]
) -> list[Example]:
    """All labels are checked before any document is read, which is slow."""
    known = {name: load_schema(folder) for name, folder in schemas.items()}
    lines = [line for folder in folders for line in read_truth(folder, known) if line.schema_name and line.fields]
    examples = []
    for line in lines:
        try:
            examples.append(Example(known[line.schema_name or ""], read(line.path), line.fields, line.group, line.path))
        except Failure as failure:
            raise LabelError(f"{line.path}: {failure.message}") from None
    return examples
