"""How alike two candidates look, from 0 to 1."""

import math
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from extraction.builtin.taught_types.examples import Look

DIMENSIONS = 256
SAME_COLUMN, SAME_HEIGHT, SAME_SIZE, SAME_REPEATS = 0.06, 0.04, 0.15, 0.5  # How far each may differ.
FURTHER_WORD = 0.75  # What a caption's word weighs beside the next nearer one.

# Each way in which two candidates can be alike has a share, and what a full difference in each respect costs it.
# A cost of 3 leaves a twentieth.
WAYS: dict[str, tuple[float, dict[str, float]]] = {
    "caption": (0.30, {"left": 3, "turn": 3, "edges": 1, "shape": 0.7, "layout": 0.4}),
    "heading": (0.12, {"above": 3, "left": 0.5, "edges": 1, "shape": 0.7, "x": 0.3, "layout": 0.4}),
    "place": (0.20, {"layout": 2.5, "x": 2, "y": 1, "page": 0.7, "around": 1, "edges": 1, "turn": 1, "shape": 0.5}),
    "whole": (
        0.25,
        {"left": 1.5, "above": 0.7, "right": 0.5, "around": 0.7, "turn": 1.5, "edges": 1, "x": 0.7, "size": 0.5},
    ),
    "value": (0.13, {"own": 2.5, "shape": 1, "size": 1.5, "repeats": 0.7, "edges": 0.5}),
}


def look_likeness(ones: Sequence[Look], others: Sequence[Look], layouts: np.ndarray) -> np.ndarray:
    """Return the likeness of each pair. `layouts` has that of their documents."""
    ours, theirs = (dict(zip(Look._fields, zip(*looks, strict=True), strict=True)) for looks in (ones, others))

    def near(name: str, reach: float) -> np.ndarray:
        gaps = np.array(ours[name], np.float32)[:, None] - np.array(theirs[name], np.float32)
        return np.exp(-np.abs(gaps) / reach)

    alike = {name: _cosines(ours[name], theirs[name], is_caption=True) for name in ("left", "above")}
    alike |= {name: _cosines(ours[name], theirs[name]) for name in ("right", "around", "own", "shape", "edges")}
    alike |= {name: np.equal.outer(ours[name], theirs[name]).astype(np.float32) for name in ("turn", "page")}
    alike |= {"x": (near("x", SAME_COLUMN) + near("x_end", SAME_COLUMN)) / 2, "y": near("y", SAME_HEIGHT)}
    alike |= {"size": near("size", SAME_SIZE), "repeats": near("repeats", SAME_REPEATS), "layout": layouts}
    unlike = {name: 1 - values for name, values in alike.items()}
    total = np.zeros((len(ones), len(others)), np.float32)
    for share, costs in WAYS.values():
        total += share * np.exp(-sum(cost * unlike[name] for name, cost in costs.items()))
    return total


def _cosines(ours: Sequence[str], theirs: Sequence[str], *, is_caption: bool = False) -> np.ndarray:
    def vectors(texts: Sequence[str]) -> tuple[np.ndarray, list[int]]:
        places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        return np.array([_vector(text, is_caption) for text in places]), [places[text] for text in texts]

    (one, rows), (other, columns) = vectors(ours), vectors(theirs)
    return (one @ other.T)[rows][:, columns]


@lru_cache(maxsize=16384)
def _vector(text: str, is_caption: bool) -> np.ndarray:
    """Hash the words. A caption's are also cut into threes, so that compounds and misreadings are near."""
    vector = np.zeros(DIMENSIONS, np.float32)
    for distance, word in enumerate(reversed(text.split() or [""])):
        threes = [f"<{word}>"[at : at + 3] for at in range(len(word))] if is_caption else []
        for piece, weight in [(word, 1.0), *((three, 1.3 / math.sqrt(len(threes))) for three in threes)]:
            code = zlib.crc32(piece.encode())
            vector[code % DIMENSIONS] += (1 if code >> 31 else -1) * weight * FURTHER_WORD ** (distance * is_caption)
    return vector / (np.linalg.norm(vector) or 1)
