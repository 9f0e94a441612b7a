"""Scores a document's candidates by those of the examples, with kernel ridge regression.

It has a closed form, also for what each example would have scored had it been left out. So it is worked out anew for
each document, and nothing is kept that would have to forget an example.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from extraction.builtin.taught_types.examples import Example, Look
from extraction.builtin.taught_types.likeness import look_likeness
from prompts.fields import Kind

RIDGE = 0.15
ROUNDS = 2
BY_NAME, BY_CHANCE, BORNE_OUT = 0.3, 0.4, 0.9  # See `_explain_away`.
MOST_RIVALS, RIVALS_IN_ALL = 40, 390  # Wrong candidates of one example, and of all: those most like a right one.


@dataclass(frozen=True)
class Scores:
    """Candidates, each with a score near 1 where it looks as the field's values did, and near 0 elsewhere."""

    looks: Sequence[Look]
    scores: np.ndarray


class Regression:
    """All the examples' candidates of one kind. `layouts` has the likeness of the examples, and last the document's."""

    def __init__(self, kind: Kind, examples: Sequence[Example], looks: Sequence[Look], layouts: np.ndarray) -> None:
        self._examples, self._own = examples, looks
        known = [(at, look) for at, example in enumerate(examples) for look in example.looks.get(kind, [])]
        steady = _steady_words([looks, *(example.looks.get(kind, []) for example in examples)])
        known, looks = [(at, _steadied(look, steady)) for at, look in known], [_steadied(one, steady) for one in looks]
        known = _most_telling(kind, examples, known, layouts)
        self._owners, self._looks = np.array([at for at, _ in known], int), [look for _, look in known]
        self._inverses: dict[tuple[int, ...], np.ndarray] = {}
        self._among = self._to_own = np.zeros((0, 0))
        if known:
            self._among = look_likeness(self._looks, self._looks, layouts[self._owners][:, self._owners])
        if known and looks:
            self._to_own = look_likeness(looks, self._looks, layouts[-1:, self._owners])

    def scores(
        self, name: str, teachers: Sequence[int], naming: Callable[[Look], float]
    ) -> tuple[Scores, list[Scores]]:
        """Return the document's scores for a field, and each teacher's as the other teachers would have it.

        `teachers` are the places of the examples in which a person settled the field. `naming` says how well a
        caption goes with the field's name.
        """
        kept = np.flatnonzero(np.isin(self._owners, teachers))
        if not len(kept):
            return Scores(self._own, np.zeros(len(self._own))), [Scores([], np.zeros(0)) for _ in teachers]
        if tuple(teachers) not in self._inverses:
            self._inverses[tuple(teachers)] = np.linalg.inv(self._among[kept][:, kept] + RIDGE * np.eye(len(kept)))
        inverse, owners, looks = self._inverses[tuple(teachers)], self._owners[kept], [self._looks[at] for at in kept]
        pairs = zip(owners, looks, strict=True)
        is_right = np.array([look.value in self._examples[at].answers[name].values for at, look in pairs])
        groups, named = [np.flatnonzero(owners == at) for at in teachers], np.array([*map(naming, looks)])
        targets = is_right.astype(float)
        left_out = _left_out(inverse, targets, groups)
        for _ in range(ROUNDS):
            for group in groups:
                _explain_away(targets, group[is_right[group]], left_out, left_out + BY_NAME * named)
            left_out = _left_out(inverse, targets, groups)
        own = self._to_own[:, kept] @ (inverse @ targets) if self._own else np.zeros(0)
        return Scores(self._own, own), [Scores([looks[at] for at in group], left_out[group]) for group in groups]


def _steady_words(documents: Sequence[Sequence[Look]]) -> set[str]:
    """Return the words that stand by candidates in more than one document."""
    counts: Counter[str] = Counter()
    for looks in documents:
        counts.update(
            {word for look in looks for word in f"{look.left} {look.above} {look.around} {look.right}".split()}
        )
    return {word for word, count in counts.items() if count > 1}


def _steadied(look: Look, steady: set[str]) -> Look:
    """Leave out the words that only one document has: they are a neighbour's value, and no caption."""

    def kept(words: str) -> str:
        return " ".join(word for word in words.split() if word in steady) or "?" * bool(words)

    return look._replace(left=kept(look.left), above=kept(look.above), right=kept(look.right), around=kept(look.around))


def _left_out(inverse: np.ndarray, targets: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    """Return each candidate's score from a fit without its own example."""
    weights, scores = inverse @ targets, targets.copy()
    for group in groups:
        scores[group] -= np.linalg.solve(inverse[np.ix_(group, group)], weights[group])
    return scores


def _explain_away(targets: np.ndarray, prints: np.ndarray, left_out: np.ndarray, merits: np.ndarray) -> None:
    """Lower the targets of a value's prints that the other examples do not bear out: it stands there by chance."""
    if len(prints) > 1:
        behind = merits[prints].max() - merits[prints]
        targets[prints] = 1 - np.minimum(behind / BY_CHANCE, 1) * (1 - BORNE_OUT * np.clip(left_out[prints], 0, 1))


def _most_telling(
    kind: Kind, examples: Sequence[Example], known: list[tuple[int, Look]], layouts: np.ndarray
) -> list[tuple[int, Look]]:
    """Return the right candidates, and of each example the wrong ones that are most like any of those."""
    answers = [
        {value for one in example.answers.values() if one.kind is kind for value in one.values} for example in examples
    ]
    right = [(at, look) for at, look in known if look.value in answers[at]]
    wrong = [(at, look) for at, look in known if look.value not in answers[at]]
    if not (right and wrong):
        return right
    (right_owners, right_looks), (owners, looks) = zip(*right, strict=True), zip(*wrong, strict=True)
    nearness = look_likeness(looks, right_looks, layouts[list(owners)][:, list(right_owners)]).max(axis=1)
    room = [min(MOST_RIVALS, RIVALS_IN_ALL // len(examples))] * len(examples)
    rivals = []
    for at in np.argsort(-nearness, kind="stable"):
        if room[owners[at]]:
            room[owners[at]] -= 1
            rivals.append(wrong[at])
    return right + rivals
