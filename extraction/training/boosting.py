"""Fits one family's trees, so that the right candidates of each question get most of its probability."""

from collections import Counter
from collections.abc import Callable, Container
from typing import Any

import lightgbm
import numpy as np

from extraction.builtin.forest import DEPTH, Forest
from extraction.training.examples import Table

ROUNDS = 120
REAL_WEIGHT = 4.0  # Of a real document against a made-up one. An issuer's documents share some of it.
ANONYMOUS_EVERY = 5  # So many questions, one does not say which field it is for: that teaches fields of other schemas.
PARAMETERS = {
    "learning_rate": 0.12,
    "num_leaves": 14,
    "max_depth": DEPTH,
    "min_data_in_leaf": 20,
    "min_sum_hessian_in_leaf": 1.0,
    "lambda_l2": 10.0,
    "max_delta_step": 3.0,
    "feature_fraction": 0.35,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "force_row_wise": True,
    "deterministic": True,
    "verbose": -1,
}
# What we know for certain keeps the trees from learning the accidents of a small corpus.
HELPS = {"strength", "twin_strength", "lead", "ocr", "check_digits", "in_domain", "ends_in_legal_form", "count"}
HURTS = {"odd_year", "label_share", "own.prose", "own.heading", "own.column", "open_bracket", "in_range"}


def fit(table: Table, left_out: Container[str] = ()) -> Forest:
    kept = [index for index, group in enumerate(table.groups) if group not in left_out]
    sizes = np.array([len(table.right[index]) for index in kept])
    starts = np.cumsum(sizes) - sizes
    features = np.zeros((sizes.sum(), len(table.columns)), np.float32)
    naming = [column for name, column in table.columns.items() if name.startswith("field.")]
    random = np.random.default_rng(0)
    for index, start in zip(kept, starts, strict=True):
        block = table.blocks[index]
        features[start : start + len(block), : block.shape[1]] = block
        if not table.groups[index] and not random.integers(ANONYMOUS_EVERY):
            features[start : start + len(block), naming] = 0
    per_group = Counter(table.groups)
    fewest = min(count for count in per_group.values())
    weights = [REAL_WEIGHT * (fewest / per_group[table.groups[i]]) ** 0.3 if table.groups[i] else 1 for i in kept]
    right = np.concatenate([table.right[index] for index in kept])
    parameters = PARAMETERS | {
        "objective": _objective(starts, sizes, right, np.repeat(weights, sizes)),
        "monotone_constraints": [_direction(name) for name in table.columns],
    }
    booster = lightgbm.train(parameters, lightgbm.Dataset(features, right), ROUNDS)
    return _export(booster.dump_model()["tree_info"], list(table.columns))


def _direction(name: str) -> int:
    return 1 if name in HELPS or name.endswith(".own") else -1 if name in HURTS or name.endswith(".rival") else 0


def _objective(starts: np.ndarray, sizes: np.ndarray, right: np.ndarray, weights: np.ndarray) -> Callable[..., Any]:
    """The likelihood of the right value, at whichever of its places."""

    def shares(odds: np.ndarray) -> np.ndarray:
        return odds / np.repeat(np.add.reduceat(odds, starts), sizes)

    def gradients(scores: np.ndarray, _: lightgbm.Dataset) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(scores)
        chance = shares(odds)
        return weights * (chance - shares(odds * right)), weights * np.maximum(chance * (1 - chance), 1e-6)

    return gradients


def _export(trees: list[dict[str, Any]], names: list[str]) -> Forest:
    nodes = [tree["tree_structure"] for tree in trees]
    used: dict[str, int] = {}
    rows = []
    for index, node in enumerate(nodes):  # The list grows while it is walked.
        if "leaf_value" in node:
            rows.append((0, np.inf, index, node["leaf_value"]))
        else:
            rows.append((used.setdefault(names[node["split_feature"]], len(used)), node["threshold"], len(nodes), 0))
            nodes += [node["left_child"], node["right_child"]]
    feature, threshold, left, value = zip(*rows, strict=True)
    return Forest(
        names=np.array(list(used) or names[:1]),
        roots=np.arange(len(trees), dtype=np.int32),
        feature=np.array(feature, np.int32),
        threshold=np.array(threshold, np.float32),
        left=np.array(left, np.int32),
        value=np.array(value, np.float32),
    )
