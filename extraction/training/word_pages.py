"""Reads labelled pages that exist only as words with boxes, as public data sets are often published."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from documents.appliances.results import Box, PageReading, Word
from extraction.labels import LabelError
from extraction.parsing import conventions_of, parse
from extraction.training.examples import Example
from prompts.catalog import Schema

WORD_PAGES_FILE = "pages.jsonl.gz"
ASSUMED_CONFIDENCE = 0.95  # Such words come from OCR, with no confidence of their own.


class _WordPage(BaseModel):
    words: list[tuple[str, Box]]
    aspect: float
    printed: dict[str, Any]  # Each field's value as it is printed.


def read_word_pages(folder: Path, schema: Schema) -> Iterator[Example]:
    """Yield each page of the folder with those of its single-valued labels that can be parsed."""
    path = folder / WORD_PAGES_FILE
    try:
        with gzip.open(path) as lines:
            found = [_WordPage.model_validate_json(line) for line in lines]
    except (OSError, EOFError, ValidationError):
        raise LabelError(f"{path}: each line must have words, aspect and printed") from None
    for one in found:
        words = [Word(text, box, ASSUMED_CONFIDENCE) for text, box in one.words]
        pages = [PageReading(status="ok", words=words, aspect=one.aspect)]
        conventions = conventions_of(pages)
        fields = {}
        for name, spec in schema.fields.items():
            if not spec.many and (values := parse(spec.kind, str(one.printed.get(name) or ""), conventions)):
                fields[name] = values[0]
        yield Example(schema, pages, fields, path=path, has_noisy_labels=True)
