"""Scores candidates with small neural networks, stored as plain arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from extraction.calibration import MODEL_FOLDER
from prompts.catalog import BUILT_IN

SOURCES = (Path(__file__).parent, Path(__file__).parents[1] / "parsing", BUILT_IN)
LIMIT = 4.0  # In standard deviations: a feature far outside of what training saw counts no more than this.


@dataclass
class Network:
    """One hidden layer, and a straight path past it."""

    names: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    bias: np.ndarray
    output: np.ndarray
    straight: np.ndarray

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}

    def standardise(self, features: np.ndarray) -> np.ndarray:
        return np.clip((features - self.mean) / self.scale, -LIMIT, LIMIT)

    def score(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        inputs = self.standardise(matrix(rows, self.columns))
        return (np.maximum(inputs @ self.hidden + self.bias, 0) @ self.output + inputs @ self.straight).astype(float)


Networks = Mapping[str, Network]  # By family of fields.


def matrix(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> np.ndarray:
    """A feature that is not given is 0, and one that has no column is left out."""
    table = np.zeros((len(rows), len(columns) + 1), np.float32)
    table[
        np.repeat(np.arange(len(rows)), [len(row) for row in rows]),
        [columns.get(name, -1) for row in rows for name in row],
    ] = [value for row in rows for value in row.values()]
    return table[:, :-1]


def save(networks: Networks, folder: Path) -> None:
    parts = Network.__dataclass_fields__
    arrays = {f"{family}.{part}": getattr(network, part) for family, network in networks.items() for part in parts}
    np.savez_compressed(folder / "ranker.npz", **arrays)


@cache
def load(folder: Path = MODEL_FOLDER) -> Networks:
    with np.load(folder / "ranker.npz", allow_pickle=False) as arrays:
        families = {name.partition(".")[0] for name in arrays}
        return {name: Network(*(arrays[f"{name}.{p}"] for p in Network.__dataclass_fields__)) for name in families}


def version(folder: Path = MODEL_FOLDER) -> str:
    """Return a hash of all that decides the extractor's answers: its code, its word lists and the model in `folder`."""
    files = (path for source in dict.fromkeys((*SOURCES, folder)) for path in sorted(source.rglob("*")))
    data = (path.read_bytes() for path in files if path.suffix in (".py", ".npz", ".json", ".toml"))
    return hashlib.sha256(b"".join(data)).hexdigest()[:10]
