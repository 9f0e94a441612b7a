"""The output layer of PP-OCR's recogniser: from its features to characters.

Scoring all 18,000 characters costs as much as the rest of the network. So each step is scored against the Latin ones,
and against all only where none of those fits well.
"""

from typing import NamedTuple

import numpy as np

_SURE = 0.9


class Spelling(NamedTuple):
    """A line's characters, each with its confidence and the step at which it was read."""

    text: str
    confidences: np.ndarray
    steps: np.ndarray
    length: int  # In steps.
    rare_letters: str  # For each character, the likeliest letter from outside western Europe in its place,
    rare_chances: np.ndarray  # and the chance that such a letter was missed there or beside it.

    @property
    def confidence(self) -> float:
        return float(self.confidences.sum()) / len(self.text) if self.text else 0.0

    @property
    def weakest(self) -> float:
        return float(self.confidences.min()) if self.text else 0.0

    @property
    def legibility(self) -> float:
        """About how many letters and digits were read beyond doubt."""
        pairs = zip(self.text, self.confidences.tolist(), strict=True)
        return sum(confidence**4 for character, confidence in pairs if character.isalnum())

    def part(self, start: int, end: int) -> "Spelling":
        at = slice(start, end)
        return Spelling(
            self.text[at],
            self.confidences[at],
            self.steps[at],
            self.length,
            self.rare_letters[at],
            self.rare_chances[at],
        )

    def stripped(self) -> "Spelling":
        return self.part(len(self.text) - len(self.text.lstrip()), len(self.text.rstrip()))

    def then(self, other: "Spelling") -> "Spelling":
        """Join it with a later part of the same line."""
        return Spelling(
            self.text + other.text,
            np.concatenate((self.confidences, other.confidences)),
            np.concatenate((self.steps, other.steps)),
            self.length,
            self.rare_letters + other.rare_letters,
            np.concatenate((self.rare_chances, other.rare_chances)),
        )


class _Verdicts(NamedTuple):
    """The best candidates, and their chances, for each step of a line."""

    latin: np.ndarray  # The best Latin class, or blank,
    latin_chance: np.ndarray
    best: np.ndarray  # the best of all classes,
    best_chance: np.ndarray
    rival: np.ndarray  # and the best Latin class that is not blank.
    rare: np.ndarray  # The best Latin letter from outside western Europe.
    rare_chance: np.ndarray


def is_latin(character: str) -> bool:
    return character < "\u0250" or "\u1e00" <= character < "\u1f00" or "\u2010" <= character < "\u2130"


def _softmax(scores: np.ndarray) -> np.ndarray:
    chances = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    return chances / chances.sum(axis=1, keepdims=True)


class Speller:
    def __init__(self, characters: list[str], weights: np.ndarray, bias: np.ndarray, gate: float) -> None:
        """Keep the output layer. Where a Latin character scores `gate` or more, no other script is tried."""
        self._gate = gate
        classes = ["", *characters, " "]  # The first is CTC's blank.
        self._classes = np.array(classes, "U1")
        latins = np.array([is_latin(character) for character in classes])
        self._is_other_letter = ~latins & np.char.isalpha(self._classes)
        self._latin = np.flatnonzero(latins)
        latin = self._classes[self._latin]
        # With the blank, whose chance is not counted, for a model that has no such letters.
        self._rare = np.r_[0, np.flatnonzero((latin >= "\u0100") & (latin < "\u0250"))]
        self._all = weights.copy(), bias.copy()
        self._few = np.ascontiguousarray(weights[:, self._latin]), bias[self._latin]

    def spell(self, lines: list[np.ndarray], only_latin: bool) -> list[Spelling]:
        """Turn each line's features into characters.

        Rules and smudges resemble Chinese characters, so another script must be read with confidence to count.
        """
        verdicts = [self._verdicts(features, -np.inf if only_latin else self._gate) for features in lines]
        sure = [np.unique(v.best[self._is_other_letter[v.best] & (v.best_chance > _SURE)]).size for v in verdicts]
        other_script = sum(count for count in sure if count > 1) >= 12
        return [
            self._spelling(v.best, v.best_chance, v)
            if other_script or count > 1
            else self._spelling(v.latin, v.latin_chance, v)
            for v, count in zip(verdicts, sure, strict=True)
        ]

    def _verdicts(self, features: np.ndarray, gate: float) -> _Verdicts:
        scores = features @ self._few[0] + self._few[1]
        chances = _softmax(scores)
        latin, latin_chance = self._latin[chances.argmax(axis=1)], chances.max(axis=1)
        best, best_chance = latin.copy(), latin_chance.copy()
        if (open_steps := np.flatnonzero(scores.max(axis=1) < gate)).size:
            everything = _softmax(features[open_steps] @ self._all[0] + self._all[1])
            best[open_steps], best_chance[open_steps] = everything.argmax(axis=1), everything.max(axis=1)
            latin_chance[open_steps] = everything[np.arange(open_steps.size), latin[open_steps]]
            if open_steps.size < len(best) and (self._is_other_letter[best] & (best_chance > _SURE)).any():
                return self._verdicts(features, np.inf)
        rival, rare = self._latin[1 + chances[:, 1:].argmax(axis=1)], chances[:, self._rare] * (self._rare > 0)
        rare_letter = self._latin[self._rare[rare.argmax(axis=1)]]
        return _Verdicts(latin, latin_chance, best, best_chance, rival, rare_letter, rare.sum(axis=1))

    def _spelling(self, classes: np.ndarray, chances: np.ndarray, verdicts: _Verdicts) -> Spelling:
        rivals = verdicts.rival
        starts = np.flatnonzero(np.r_[True, classes[1:] != classes[:-1]])
        written = classes[starts] != 0
        steps, confidences = starts[written], np.maximum.reduceat(chances, starts)[written]
        letters = classes[steps]
        if steps.size:  # A character that was nearly read casts doubt on the one before it.
            close = np.flatnonzero((classes == 0) & (chances < 0.95) & (rivals != len(self._classes) - 1))
            before = np.maximum(0, np.searchsorted(steps, close) - 1)
            new = (rivals[close] != letters[before]) & (rivals[close] != np.r_[letters[1:], 0][before])
            np.minimum.at(confidences, before[new], chances[close[new]])
        text, rare_letters = "".join(self._classes[letters]), "".join(self._classes[verdicts.rare[steps]])
        missed = self._missed(text, steps, classes, verdicts)
        return Spelling(text, confidences, steps, len(classes), rare_letters.ljust(len(text)), missed)

    def _missed(self, text: str, steps: np.ndarray, classes: np.ndarray, verdicts: _Verdicts) -> np.ndarray:
        """Return, for each character, the chance that a rare letter was missed near it. An accented one gets 0."""
        missed = np.zeros(len(text))
        solid = np.flatnonzero([letter != " " for letter in text])
        if solid.size:
            nearest = solid[np.searchsorted((steps[solid][1:] + steps[solid][:-1]) / 2, np.arange(len(classes)))]
            is_echo = np.isin(verdicts.rare, classes) & (classes == 0)
            np.maximum.at(missed, nearest, verdicts.rare_chance * ~is_echo)
        return missed * np.array([letter.isascii() for letter in text], bool)
