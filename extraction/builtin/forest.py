"""Scores candidates with gradient-boosted trees, stored as plain arrays: loading them needs no LightGBM."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from extraction.calibration import MODEL_FOLDER

DEPTH = 6


@dataclass
class Forest:
    """The nodes of all trees, end to end. A node's children lie side by side, and a leaf is its own left child."""

    names: np.ndarray
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    value: np.ndarray

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}

    def score(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        cells = matrix(rows, self.columns).ravel()
        starts = np.arange(len(rows))[:, None] * len(self.columns)
        nodes = np.broadcast_to(self.roots, (len(rows), len(self.roots)))
        for _ in range(DEPTH):
            nodes = self.left.take(nodes) + (cells.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes))
        return self.value.take(nodes).sum(axis=1, dtype=float)


Forests = Mapping[str, Forest]  # By family of fields.


def matrix(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> np.ndarray:
    """A feature that is not given is 0, and one that has no column is left out."""
    table = np.zeros((len(rows), len(columns) + 1), np.float32)
    table[
        np.repeat(np.arange(len(rows)), [len(row) for row in rows]),
        [columns.get(name, -1) for row in rows for name in row],
    ] = [value for row in rows for value in row.values()]
    return table[:, :-1]


def save(forests: Forests, folder: Path) -> None:
    parts = Forest.__dataclass_fields__
    arrays = {f"{family}.{part}": getattr(forest, part) for family, forest in forests.items() for part in parts}
    np.savez_compressed(folder / "ranker.npz", **arrays)


@cache
def load(folder: Path = MODEL_FOLDER) -> Forests:
    with np.load(folder / "ranker.npz", allow_pickle=False) as arrays:
        families = {name.partition(".")[0] for name in arrays}
        return {name: Forest(*(arrays[f"{name}.{part}"] for part in Forest.__dataclass_fields__)) for name in families}


def version() -> str:
    """Changes with any shipped model or word list."""
    files = sorted(path for path in MODEL_FOLDER.parent.rglob("*") if path.suffix in (".npz", ".json", ".toml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]
