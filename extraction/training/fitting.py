"""Fits one family's network, so that the right candidates of each question get most of its probability."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from extraction.builtin.network import Layers, Network
from extraction.training.examples import TrainingMatrix

MEMBERS, UNITS = 5, 32  # So many networks of so many hidden units are fitted, and their scores averaged.
BATCH, DECAY = 32, 0.13
DROPOUT = 0.22  # Of a question's features, so that no one of them decides alone.
ANONYMOUS = 0.15  # Of the questions do not say which field they are for: that teaches the fields of other schemas.
REAL_WEIGHT = 3.0  # Of a real document against a made-up one. An issuer's documents share some of it.
LEAST_SCALE = 0.35


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    background_share: float  # Of the questions without an issuer, so many are drawn for each epoch.


AFRESH, FURTHER = Schedule(8, 0.01, 1), Schedule(8, 0.004, 0.2)


class WeighedQuestion(NamedTuple):
    inputs: np.ndarray
    right: np.ndarray
    weight: float


@dataclass
class Batch:
    inputs: np.ndarray
    right: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray

    def shares(self, odds: np.ndarray) -> np.ndarray:
        """Each row's part of its question's odds."""
        return odds / np.repeat(np.add.reduceat(odds, np.cumsum(self.sizes) - self.sizes), self.sizes)


def fit(table: TrainingMatrix, left_out: Container[str] = (), start: Network | None = None) -> Network:
    """Fit a network on all questions but those of the issuers left out. With `start`, train that network further."""
    network = _with_columns(start, table) if start else _untrained(table)
    places = np.array([network.columns[name] for name in table.columns])
    per_group = Counter(table.groups)
    typical = np.median(list(per_group.values()))
    real: list[WeighedQuestion] = []
    background: list[WeighedQuestion] = []
    for block, right, group in zip(table.blocks, table.right, table.groups, strict=True):
        if group not in left_out:
            features = np.zeros((len(block), len(network.names)), np.float32)
            features[:, places[: block.shape[1]]] = block
            weight = REAL_WEIGHT * (typical / per_group[group]) ** 0.4 if group else 1
            (real if group else background).append(WeighedQuestion(network.standardise(features), right, weight))
    naming, schedule = np.char.startswith(network.names, "field."), FURTHER if start else AFRESH
    for seed, member in enumerate(network.members):
        random = np.random.default_rng(seed)
        drawn = round(schedule.background_share * len(background))
        epochs = [
            real + [background[index] for index in random.permutation(len(background))[:drawn]]
            for _ in range(schedule.epochs)
        ]
        _descend(member, epochs, naming, schedule.learning_rate, random)
    return network


def _untrained(table: TrainingMatrix) -> Network:
    names, width = np.array(list(table.columns)), len(table.columns)
    blocks = table.blocks[:: 1 + len(table.blocks) // 3000]
    sample = np.concatenate([np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in blocks])
    mean = np.where(np.char.startswith(names, "field."), 0, sample.mean(axis=0)).astype(np.float32)
    members = [_random_layers(width, np.random.default_rng(seed)) for seed in range(MEMBERS)]
    return Network(names, mean, np.maximum(sample.std(axis=0), LEAST_SCALE), members)


def _random_layers(width: int, random: np.random.Generator) -> Layers:
    arrays = (
        random.normal(0, width**-0.5, (width, UNITS)),
        np.zeros(UNITS),
        random.normal(0, 0.1, UNITS),
        np.zeros(width),
    )
    return Layers(*(array.astype(np.float32) for array in arrays))


def _with_columns(start: Network, table: TrainingMatrix) -> Network:
    """Return a copy that also has the features which only the table has, such as the fields of a user's schema."""
    new = [name for name in table.columns if name not in start.columns]
    more = (0, len(new))
    members = [
        Layers(*map(np.copy, member))._replace(
            hidden=np.pad(member.hidden, (more, (0, 0))), straight=np.pad(member.straight, more)
        )
        for member in start.members
    ]
    names = np.array([*start.names, *new])
    return Network(names, np.pad(start.mean, more), np.pad(start.scale, more, constant_values=1), members)


def _descend(
    layers: Layers, epochs: list[list[WeighedQuestion]], naming: np.ndarray, rate: float, random: np.random.Generator
) -> None:
    """Change the weights in place by AdamW, with a learning rate that falls to nothing."""
    momenta, energies = ([np.zeros_like(array) for array in layers] for _ in range(2))
    steps = sum(len(questions) // BATCH + 1 for questions in epochs)
    batches = (batch for questions in epochs if questions for batch in _batches(questions, naming, random))
    for step, batch in enumerate(batches, 1):
        size = rate * (1 - step / (steps + 1))
        for array, gradient, momentum, energy in zip(layers, _gradients(layers, batch), momenta, energies, strict=True):
            momentum += 0.1 * (gradient - momentum)
            energy += 0.01 * (gradient**2 - energy)
            array -= size * (momentum / (np.sqrt(energy / (1 - 0.99**step)) + 1e-6) + DECAY * array)


def _batches(questions: list[WeighedQuestion], naming: np.ndarray, random: np.random.Generator) -> Iterator[Batch]:
    for chosen in np.array_split(random.permutation(len(questions)), len(questions) // BATCH + 1):
        blocks, right, weights = zip(*(questions[index] for index in chosen), strict=True)
        sizes = np.array([len(block) for block in blocks])
        seen = (random.random((len(chosen), len(naming)), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        seen[:, naming] = random.random((len(chosen), 1)) > ANONYMOUS
        inputs = np.concatenate(blocks)
        inputs *= np.repeat(seen, sizes, axis=0)
        yield Batch(inputs, np.concatenate(right), sizes, np.repeat(weights, sizes) / BATCH)


def _gradients(layers: Layers, batch: Batch) -> Layers:
    """Return the gradient of the negative log-likelihood of the right value, at whichever of its places."""
    scores, active = layers.forward(batch.inputs)
    odds = np.exp(scores.astype(float))
    error = ((batch.shares(odds) - batch.shares(odds * batch.right)) * batch.weights).astype(np.float32)
    back = error[:, None] * layers.output * (active > 0)
    return Layers(batch.inputs.T @ back, back.sum(axis=0), active.T @ error, batch.inputs.T @ error)
