"""Scores candidates with small neural networks, stored as plain arrays."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from extraction.calibration import MODEL_FOLDER
from prompts.catalog import BUILT_IN

SOURCES = (Path(__file__).parent, Path(__file__).parents[1] / "parsing", BUILT_IN)
RANKER_FILE = "ranker.npz"
_STANDARDS = ("names", "mean", "scale")
LIMIT = 4.0  # In standard deviations: a feature far outside of what training saw counts no more than this.


class Layers(NamedTuple):
    """The weights of one network: a hidden layer, and a straight path past it."""

    hidden: np.ndarray
    bias: np.ndarray
    output: np.ndarray
    straight: np.ndarray

    def forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows' scores, and the activations of the hidden layer."""
        active = np.maximum(inputs @ self.hidden + self.bias, 0)
        return active @ self.output + inputs @ self.straight, active


@dataclass
class Network:
    """Several small networks over the same features, whose scores are averaged."""

    names: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    members: list[Layers]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}

    def standardise(self, features: np.ndarray) -> np.ndarray:
        standard = features - self.mean
        standard /= self.scale
        return standard.clip(-LIMIT, LIMIT, out=standard)

    def score(self, rows: Sequence[Mapping[str, float]]) -> np.ndarray:
        """Return the log-odds of the rows of one question."""
        inputs = self.standardise(matrix(rows, self.columns))
        return np.array([member.forward(inputs)[0] for member in self.members], float).sum(axis=0) / len(self.members)


Networks = Mapping[str, Network]  # By family of fields.


def matrix(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> np.ndarray:
    """A feature that is not given is 0, and one that has no column is left out."""
    table = np.zeros((len(rows), len(columns) + 1), np.float32)
    places = np.fromiter(map(columns.get, chain.from_iterable(rows), repeat(-1)), np.intp)
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), float, len(places))
    table[np.repeat(np.arange(len(rows)), [len(row) for row in rows]), places] = values
    return table[:, :-1]


def save(networks: Networks, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    for family, network in networks.items():
        arrays |= {f"{family}.{part}": getattr(network, part) for part in _STANDARDS}
        for part, weights in zip(Layers._fields, zip(*network.members, strict=True), strict=True):
            arrays[f"{family}.{part}"] = np.stack(weights).astype(np.float16)
    np.savez_compressed(folder / RANKER_FILE, **arrays)


@cache
def load(folder: Path = MODEL_FOLDER) -> Networks:
    networks = {}
    with np.load(folder / RANKER_FILE, allow_pickle=False) as arrays:
        for family in {name.partition(".")[0] for name in arrays}:
            names, mean, scale = (arrays[f"{family}.{part}"] for part in _STANDARDS)
            stacks = (arrays[f"{family}.{part}"].astype(np.float32) for part in Layers._fields)
            networks[family] = Network(names, mean, scale, [Layers(*one) for one in zip(*stacks, strict=True)])
    return networks


def version(folder: Path = MODEL_FOLDER) -> str:
    """Return a hash of all that decides the extractor's answers: its code, its word lists and the model in `folder`."""
    files = (path for source in dict.fromkeys((*SOURCES, folder)) for path in sorted(source.rglob("*")))
    data = (path.read_bytes() for path in files if path.suffix in (".py", ".npz", ".json", ".toml"))
    return hashlib.sha256(b"".join(data)).hexdigest()[:10]
