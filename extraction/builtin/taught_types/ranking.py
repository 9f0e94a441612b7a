"""Ranks a field's possible values by the examples of the document's type."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option
from extraction.builtin.questions import Examiner
from extraction.builtin.recall.roles import roles_of
from extraction.builtin.taught_types.examples import Answer, Cuts, Example, Look, taught_fields
from extraction.builtin.taught_types.looks import Onlooker, key_of
from extraction.builtin.taught_types.naming import naming_of
from extraction.builtin.taught_types.odds import Contest, contest_of, fitted_weights
from extraction.builtin.taught_types.regression import Regression
from extraction.builtin.taught_types.stretches import FREELY_CUT, candidates_of
from extraction.builtin.taught_types.wording import closeness, hashes_of, wording_of
from extraction.labels import LOOSE_KINDS
from prompts.catalog import FieldSpec
from prompts.fields import Kind

SURE, TOSS_UP = 0.9, 0.45
UNTRIED = 0.8  # How far the first reading is believed for a field that has no labels but its name.
LAYOUT_SHARPNESS = 4  # The power of their likeness by which examples count towards an absence.
NEW_CAPTION = 0.5  # What is left of the examples' absences where the page has a caption that they lacked.
UNKNOWN_LAYOUT = 0.15  # What having no like example counts, beside an identical one.


class TaughtRanker:
    """One document, and the examples of its type."""

    def __init__(self, document: DocumentText, examples: Sequence[Example]) -> None:
        self.document, self.examples, self._onlooker = document, examples, Onlooker(document)
        self._regressions: dict[Kind, tuple[list[Candidate], Regression]] = {}

    def options(self, spec: FieldSpec, first_sight: list[Option]) -> list[Option]:
        """Return the field's values, likeliest first. `first_sight` decides as far as the examples say nothing."""
        if not (teachers := self._teachers(spec)):
            return first_sight
        candidates, regression = self._regression(spec.kind)
        naming, is_caption = naming_of(spec), self._caption_test(spec, teachers)
        own, left_out = regression.scores(spec.name, teachers, naming)
        outcomes = []
        for at, scores in zip(teachers, left_out, strict=True):
            others = [other for other in teachers if other != at]
            if others:
                contest = contest_of(scores, self._absent_before(spec.name, at, others), naming, is_caption)
                outcomes.append((contest, _winner(contest, self.examples[at].answers[spec.name])))
        absent_before = self._absent_before(spec.name, -1, teachers)
        if absent_before and self._has_a_new_caption(spec, own.looks, teachers):
            absent_before *= NEW_CAPTION
        contest = contest_of(own, absent_before, naming, is_caption)
        *of_values, absent, missed = contest.probabilities(fitted_weights(outcomes)).tolist()
        options = [Option(candidates[at], chance) for at, chance in zip(contest.places, of_values, strict=True)]
        believed = 1 if self.document.labels.fields[spec.name].labels else UNTRIED
        return _with_first_sight(spec.kind, [*options, Option(None, absent)], first_sight, missed * believed)

    def beyond_memory(self, choices: Choices, examiner: Examiner) -> list[str]:
        """Return the taught fields that memory must not vote on.

        It expects a name or a text to recur, as only the issuer's does, and it knows only the examiner's candidates.
        """
        schema = self.document.schema

        def is_beyond(spec: FieldSpec, value: str | None) -> bool:
            if spec.kind in LOOSE_KINDS:
                return spec.name not in roles_of(schema).issuer.values()
            return value is not None and all(one.candidate.value != value for one in examiner.entries(spec.kind))

        specs = (schema.fields[name] for name in choices)
        return [spec.name for spec in specs if self._teachers(spec) and is_beyond(spec, choices[spec.name][0].value)]

    def sure_of(self, choices: Choices) -> Choices:
        """Return the options of the taught fields about which the examples leave little doubt."""
        taught = (name for name in choices if self._teachers(self.document.schema.fields[name]))
        return {name: list(choices[name]) for name in taught if choices[name][0].probability >= SURE}

    def _teachers(self, spec: FieldSpec) -> list[int]:
        """Return the places of the examples in which a person settled the field."""
        if not self.examples or spec.kind is Kind.CHOICE or spec not in taught_fields(self.document.schema):
            return []
        answers = (one.answers.get(spec.name) for one in self.examples)
        return [at for at, answer in enumerate(answers) if answer and answer.kind is spec.kind]

    @cached_property
    def _layouts(self) -> np.ndarray:
        wordings = [*(one.wording for one in self.examples), wording_of(self.document.pages)]
        return np.array([[closeness(one, other) for other in wordings] for one in map(set, wordings)], np.float32)

    def _regression(self, kind: Kind) -> tuple[list[Candidate], Regression]:
        if kind not in self._regressions:
            before = {word for one in self.examples for word in one.cuts.before}
            after = {word for one in self.examples for word in one.cuts.after}
            candidates = candidates_of(self.document, kind, Cuts(before=[*before], after=[*after]))
            looks = self._onlooker.looks(kind, candidates)
            self._regressions[kind] = candidates, Regression(kind, self.examples, looks, self._layouts)
        return self._regressions[kind]

    def _caption_test(self, spec: FieldSpec, teachers: list[int]) -> Callable[[Look], bool]:
        """Return a test for a text that several examples print, and that was never the field's value."""
        if spec.kind not in LOOSE_KINDS:
            return lambda look: False
        printed: Counter[str] = Counter()
        right: set[str] = set()
        for example in map(self.examples.__getitem__, teachers):
            looks = example.looks.get(spec.kind, [])
            printed.update({words for look in looks for words in (look.own, look.left, look.above)})
            right.update(look.own for look in looks if look.value in example.answers[spec.name].values)
        return lambda look: printed[look.own] > 1 and look.own not in right

    def _has_a_new_caption(self, spec: FieldSpec, looks: Sequence[Look], teachers: list[int]) -> bool:
        """Say whether a candidate outside a table has a caption that no example without the field had."""
        without = (self.examples[at] for at in teachers if self.examples[at].answers[spec.name].is_absent)
        known = {word for example in without for word in example.wording}
        headings = Counter(look.above for look in looks if look.above)

        def is_new(words: str) -> bool:
            return bool(hashes := hashes_of(words.split())) and hashes.isdisjoint(known)

        apart = (look for look in looks if not look.page and (spec.kind in FREELY_CUT or headings[look.above] < 2))
        values = (look for look in apart if spec.kind not in LOOSE_KINDS or is_new(look.own))
        return any(is_new(look.left or look.above) for look in values)

    def _absent_before(self, name: str, document: int, teachers: list[int]) -> float:
        """Return how surely the examples that are worded like this document lacked the field."""
        weights = self._layouts[document, teachers] ** LAYOUT_SHARPNESS
        absences = [self.examples[at].answers[name].is_absent for at in teachers]
        return float(np.sqrt(weights @ absences / (weights.sum() + UNKNOWN_LAYOUT)))


def disputed(sure: Choices, revised: Choices) -> Choices:
    """Return the `sure` options that memory has overruled, as a toss-up with its choice, so that a person decides.

    Memory asks only a few documents, in which a value may have stood at a second place by chance.
    """
    pairs = ((name, options[0], revised[name][0]) for name, options in sure.items())
    return {
        name: [replace(ours, probability=TOSS_UP), replace(theirs, probability=TOSS_UP)]
        for name, ours, theirs in pairs
        if ours.value != theirs.value and theirs.probability < SURE
    }


def _winner(contest: Contest, answer: Answer) -> int:
    if answer.is_absent:
        return -2
    return next((row for row, value in enumerate(contest.values) if value in answer.values), -1)


def _with_first_sight(kind: Kind, options: list[Option], first_sight: list[Option], share: float) -> list[Option]:
    """Hand the chance that the examples missed the value to the first reading's options."""
    by_key = {option.value and key_of(kind, option.value): option for option in options}
    for read in first_sight:
        key = read.value and key_of(kind, read.value)
        option = by_key.setdefault(key, Option(read.candidate, 0, needs_check=read.needs_check))
        option.probability += share * read.probability
        option.places, option.label = read.places, read.label
    for option in by_key.values():
        option.by_rule = True
    return sorted(by_key.values(), key=lambda option: -option.probability)
