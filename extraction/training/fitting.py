"""Fits one family's network, so that the right candidates of each question get most of its probability."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

import numpy as np

from extraction.builtin.network import Network
from extraction.training.examples import TrainingMatrix

MEMBERS, UNITS = 5, 32  # So many networks of so many hidden units are fitted, and their scores averaged.
EPOCHS, BATCH, LEARNING_RATE, DECAY = 10, 32, 0.01, 0.13
DROPOUT = 0.22  # Of a question's features, so that no one of them decides alone.
ANONYMOUS = 0.15  # Of the questions do not say which field they are for: that teaches the fields of other schemas.
REAL_WEIGHT = 12.0  # Of a real document against a made-up one. An issuer's documents share some of it.
LEAST_SCALE = 0.35


@dataclass
class Batch:
    inputs: np.ndarray
    right: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray

    def shares(self, odds: np.ndarray) -> np.ndarray:
        """Each row's part of its question's odds."""
        return odds / np.repeat(np.add.reduceat(odds, np.cumsum(self.sizes) - self.sizes), self.sizes)


def fit(table: TrainingMatrix, left_out: Container[str] = ()) -> Network:
    kept = [index for index, group in enumerate(table.groups) if group not in left_out]
    blocks = [np.pad(table.blocks[i], ((0, 0), (0, len(table.columns) - table.blocks[i].shape[1]))) for i in kept]
    sample, names, nothing = (
        np.concatenate(blocks[:: 1 + len(blocks) // 3000]),
        np.array(list(table.columns)),
        np.empty(0),
    )
    naming = np.char.startswith(names, "field.")
    mean = np.where(naming, 0, sample.mean(axis=0)).astype(np.float32)
    blank = Network(names, mean, np.maximum(sample.std(axis=0), LEAST_SCALE), nothing, nothing, nothing, nothing)
    per_group = Counter(table.groups)
    typical = np.median(list(per_group.values()))
    questions = [
        (blank.standardise(block), table.right[i], REAL_WEIGHT * (typical / per_group[group]) ** 0.4 if group else 1)
        for i, block, group in zip(kept, blocks, (table.groups[i] for i in kept), strict=True)
    ]
    hidden, bias, output, straight = zip(*(_descend(questions, naming, seed) for seed in range(MEMBERS)), strict=True)
    return replace(
        blank,
        hidden=np.hstack(hidden),
        bias=np.hstack(bias),
        output=np.hstack(output) / MEMBERS,
        straight=np.mean(straight, axis=0),
    )


Questions = list[tuple[np.ndarray, np.ndarray, float]]


def _descend(questions: Questions, naming: np.ndarray, seed: int) -> list[np.ndarray]:
    """AdamW, with a learning rate that falls to nothing."""
    random, width = np.random.default_rng(seed), len(naming)
    start = (
        random.normal(0, width**-0.5, (width, UNITS)),
        np.zeros(UNITS),
        random.normal(0, 0.1, UNITS),
        np.zeros(width),
    )
    parameters = [array.astype(np.float32) for array in start]
    momenta, energies = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    steps = EPOCHS * (len(questions) // BATCH + 1)
    for step, batch in enumerate(_batches(questions, naming, random), 1):
        rate = LEARNING_RATE * (1 - step / (steps + 1))
        for array, gradient, momentum, energy in zip(
            parameters, _gradients(parameters, batch), momenta, energies, strict=True
        ):
            momentum += 0.1 * (gradient - momentum)
            energy += 0.01 * (gradient**2 - energy)
            array -= rate * (momentum / (np.sqrt(energy / (1 - 0.99**step)) + 1e-6) + DECAY * array)
    return parameters


def _batches(questions: Questions, naming: np.ndarray, random: np.random.Generator) -> Iterator[Batch]:
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(questions)), len(questions) // BATCH + 1):
            blocks, right, weights = zip(*(questions[index] for index in chosen), strict=True)
            sizes = np.array([len(block) for block in blocks])
            seen = (random.random((len(chosen), len(naming))) > DROPOUT) / np.float32(1 - DROPOUT)
            seen[:, naming] = random.random((len(chosen), 1)) > ANONYMOUS
            inputs = np.concatenate(blocks) * np.repeat(seen, sizes, axis=0)
            yield Batch(inputs, np.concatenate(right), sizes, np.repeat(weights, sizes) / BATCH)


def _gradients(parameters: list[np.ndarray], batch: Batch) -> list[np.ndarray]:
    """Of the negative log-likelihood of the right value, at whichever of its places."""
    hidden, bias, output, straight = parameters
    active = np.maximum(batch.inputs @ hidden + bias, 0)
    odds = np.exp((active @ output + batch.inputs @ straight).astype(float))
    error = ((batch.shares(odds) - batch.shares(odds * batch.right)) * batch.weights).astype(np.float32)
    back = error[:, None] * output * (active > 0)
    return [batch.inputs.T @ back, back.sum(axis=0), active.T @ error, batch.inputs.T @ error]
