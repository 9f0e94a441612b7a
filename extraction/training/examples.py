"""Labelled documents, real and made up, as tables that the ranker learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from documents.appliances.results import PageReading
from extraction.builtin.document_text import DocumentText
from extraction.builtin.network import matrix
from extraction.builtin.questions import Examiner, Question
from extraction.labels import LOOSE_KINDS, same_value
from extraction.parsing import conventions_of, parse, squash
from extraction.training.generator import generate
from extraction.training.roughening import roughened
from prompts.catalog import BUILT_IN, Schema, load_schema
from prompts.fields import Kind

PLAIN_EVERY = 9
NAMES_READ = 0.8  # The share of parties whose names the ranker will have read when it looks for their numbers.


@dataclass
class Example:
    schema: Schema
    pages: list[PageReading]
    fields: dict[str, Any]  # As in a truth.jsonl.
    group: str = ""  # Its issuer. A made-up document has none, nor has a page of a public data set.
    path: Path = Path()
    has_noisy_labels: bool = False  # A label that no candidate matches is then taken to be wrong, and is skipped.


def made_up(schema_name: str, seeds: Iterable[int]) -> Iterator[Example]:
    """Generate labelled documents. A derived value is labelled as absent, since the ranker finds only print."""
    schema = load_schema(BUILT_IN / schema_name)
    for seed in seeds:
        sample = generate(schema_name, seed, plain=seed % PLAIN_EVERY == 0)
        derived = {finding.field: None for finding in sample.findings if finding.derived and finding.row is None}
        yield Example(schema, sample.pages, sample.fields | derived)


@dataclass
class TrainingMatrix:
    """The questions of one family. Each has rows of features, and a mask of the rows that answer it rightly."""

    columns: dict[str, int] = field(default_factory=dict)
    blocks: list[np.ndarray] = field(default_factory=list)
    right: list[np.ndarray] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def add(self, question: Question, right: list[bool], group: str) -> None:
        for name in {name: None for row in question.rows for name in row}:
            self.columns.setdefault(name, len(self.columns))
        self.blocks.append(matrix(question.rows, self.columns))
        self.right.append(np.array(right))
        self.groups.append(group)


def tabulate(examples: Iterable[Example], tables: dict[str, TrainingMatrix]) -> None:
    random = Random(0)
    for example in examples:
        document = DocumentText(example.schema, example.pages, conventions_of(example.pages))
        document = (
            document if example.group or example.has_noisy_labels else roughened(document, example.fields, random)
        )
        examiner = Examiner(document)
        parties = (name for name, spec in example.schema.fields.items() if spec.kind is Kind.NAME and not spec.many)
        examiner.parties = {
            n: example.fields[n] for n in parties if example.fields.get(n) and random.random() < NAMES_READ
        }
        for name, label in example.fields.items():
            spec = example.schema.fields.get(name)
            if spec and not spec.many and spec.kind is not Kind.CHOICE and examiner.is_worth_asking(spec):
                question = examiner.question(spec)
                right = _right_entries(document, question, label)
                missed = label is not None and not any(right)
                if missed and example.has_noisy_labels:
                    continue
                tables.setdefault(question.family, TrainingMatrix()).add(
                    question, [*right, label is None, missed], example.group
                )


def _right_entries(document: DocumentText, question: Question, label: object) -> list[bool]:
    kind, candidates = question.spec.kind, [entry.candidate for entry in question.entries]
    if kind is Kind.DATE:  # Whether day and month are settled is not the ranker's matter.
        return [label in (one.value, *parse(kind, one.quote, document.conventions)) for one in candidates]
    if kind in (Kind.IBAN, Kind.VAT_ID) and label:  # A misread one must be found too, to fail its check in the open.
        return [Levenshtein.distance(one.value, squash(str(label)).upper()) <= 2 for one in candidates]
    sign = "-" * document.labels.fields[question.spec.name].unsigned
    right = [same_value(kind, one.value.removeprefix(sign), label) for one in candidates]
    if kind not in LOOSE_KINDS or not any(right):
        return right
    likeness = [Indel.normalized_similarity(squash(one.value), squash(str(label))) for one in candidates]
    return [is_right and own >= max(likeness) - 0.01 for is_right, own in zip(right, likeness, strict=True)]
