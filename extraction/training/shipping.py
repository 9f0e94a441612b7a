"""Makes the model that docpipe ships, from nothing, and writes it into the source tree. This is a developer's step.

python -m extraction.training.shipping FOLDER… > cross-validated.jsonl
"""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from extraction.builtin.network import Networks
from extraction.builtin.prose import is_prose
from extraction.calibration import CALIBRATION_FILE, MODEL_FOLDER
from extraction.labels import LabelError
from extraction.training.calibrating import PRIOR
from extraction.training.examples import Example, made_up, tabulate
from extraction.training.fitting import fit
from extraction.training.retraining import (
    Report,
    Tables,
    Trained,
    calibrate_prose,
    read_examples,
    train_further,
    write_weights,
)
from extraction.training.word_pages import WORD_PAGES_FILE, read_word_pages
from prompts.catalog import BUILT_IN, find_schemas, load_schema

MADE_UP = {"invoice": 4200, "receipt": 1000}


def train_afresh(
    forms: list[Example], word_pages: Iterable[Example], report: Report, generated: Mapping[str, int] = MADE_UP
) -> Trained:
    """Train first on made-up documents and bare words, and then further on the labelled forms."""
    report("Describing labelled and made-up documents")
    tables: Tables = {}
    tabulate(forms, tables)
    tabulate(word_pages, tables)
    for name, count in generated.items():
        tabulate(made_up(name, range(count)), tables)
    report("Fitting the first model")
    issuers = {example.group for example in forms}
    first: Networks = {family: fit(table, issuers) for family, table in tables.items()}
    return train_further(first, PRIOR, tables, forms, report)


def in_folders_of_prose(examples: list[Example]) -> list[Example]:
    """Leave out the folders that have forms. Their few contracts must not replace a calibration that rests on many."""
    with_forms = {example.path.parent for example in examples if not is_prose(example.schema.folder)}
    return [example for example in examples if example.path.parent not in with_forms]


def ship(folders: list[Path], further_schemas: Mapping[str, Path]) -> None:
    as_words = [folder for folder in folders if (folder / WORD_PAGES_FILE).is_file()]
    schemas = find_schemas()
    examples = read_examples([folder for folder in folders if folder not in as_words], {**further_schemas, **schemas})
    examples = [example for example in examples if example.schema.name in schemas]
    forms = [example for example in examples if not is_prose(example.schema.folder)]
    word_pages = (page for folder in as_words for page in read_word_pages(folder, load_schema(BUILT_IN / "invoice")))
    trained = train_afresh(forms, word_pages, partial(print, file=sys.stderr))
    trained.save(MODEL_FOLDER)
    for schema, weights in calibrate_prose(in_folders_of_prose(examples)).items():
        write_weights(weights, schema.folder / CALIBRATION_FILE)
    for line in trained.lines:
        print(json.dumps(line, ensure_ascii=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the shipped model and write it into the source tree.")
    parser.add_argument("folders", nargs="+", type=Path, help=f"with a truth.jsonl, or invoices in a {WORD_PAGES_FILE}")
    given = parser.parse_args().folders
    try:
        ship(given, {path.parent.name: path.parent for folder in given for path in folder.glob("schemas/*/schema.py")})
    except LabelError as error:
        sys.exit(str(error))
