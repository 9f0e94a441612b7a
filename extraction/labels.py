"""Labelled folders, and whether a value is the same as its label."""

import json
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from rapidfuzz.distance import Indel

from extraction.parsing import squash
from prompts.fields import Kind

SIMILAR = 0.9  # Names, addresses and free text may differ this much from their label.
LOOSE_KINDS = (Kind.NAME, Kind.ADDRESS, Kind.TEXT)


class Labelled(BaseModel):
    """One line of a truth.jsonl. In `fields`, None says the document has none, and a missing key says nothing."""

    path: Path
    schema_name: str | None
    group: str  # Documents of one issuer share it.
    fields: dict[str, Any]


def read_truth(folder: Path) -> list[Labelled]:
    lines = [json.loads(line) for line in (folder / "truth.jsonl").read_text("utf-8-sig").split("\n") if line.strip()]
    return [
        Labelled(
            path=folder / line["file"],
            schema_name=line.get("schema"),
            group=line.get("group") or line["file"],
            fields=line.get("fields", {}),
        )
        for line in lines
    ]


def same_value(kind: Kind, value: object, label: object) -> bool:
    if value is None or label is None:
        return value is label
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        try:
            return Decimal(str(value)) == Decimal(str(label))
        except InvalidOperation:
            return False
    ours, theirs = squash(str(value)), squash(str(label))
    return ours == theirs or (kind in LOOSE_KINDS and Indel.normalized_similarity(ours, theirs) >= SIMILAR)
