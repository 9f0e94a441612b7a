"""Puts each field to the ranker as a question: a shortlist of candidates, "there is none" and "it was missed"."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from extraction.builtin.arithmetic import Features
from extraction.builtin.candidates import Candidate, typed_candidates
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.features import describe
from extraction.builtin.lexicon import abbreviations
from extraction.builtin.phrases import address_candidates, name_candidates, text_candidates
from extraction.builtin.surroundings import Pull, Surroundings, block_over, surroundings_of
from extraction.calibration import FAMILIES
from extraction.parsing import squash
from prompts.catalog import FieldSpec
from prompts.fields import Kind

MAX_CANDIDATES = 1500  # Of one kind, from both ends of the document.
SHORTLIST = {"number": 16, "date": 10, "code": 10, "currency": 6, "name": 45, "text": 12, "address": 60}
_PHRASES = {Kind.NAME: name_candidates, Kind.ADDRESS: address_candidates, Kind.TEXT: text_candidates}
_SHARED = (
    *("opens_address_line", "opens_block", "return_address_over", "of_tallest", "y", "block.web", "block.registration"),
    *(
        "at_the_foot",
        "by_issuer",
        "by_other_party",
        "block.bank",
        "under_issuer",
        "under_other_party",
        "left.rival",
        "above.rival",
        "left.against",
        "head.against",
    ),
)
_TWINS = {name: f"twin.{name}" for name in _SHARED}
_BY_SIDE = [
    (f"{side}.own", f"{side}.against", f"{side}.rival") for side in ("left", "above", "head", "right", "beside")
]
# What any one candidate has of these speaks against "there is none".
_SIGNS = ("is_surcharge", "is_tax", "largest_sums_rows", "term_after_another", "later_dates", "known_form", "blocks")
_NOT_A_NAME = (
    "own.prose",
    "own.column",
    "own.heading",
    "own.cents",
    "own.phone",
    "own.postcode",
    "own.contact",
    "colon",
)


@dataclass(eq=False)
class ExaminedCandidate:
    """A candidate with all that is known about it."""

    candidate: Candidate
    surroundings: Surroundings
    features: Features
    promise: float
    key: str = field(init=False)  # Equal for candidates with the same value.

    def __post_init__(self) -> None:
        value = self.candidate.value
        self.key = str(float(value)) if "decimals" in self.features else squash(value)


@dataclass
class Question:
    spec: FieldSpec
    family: str  # Fields of one family share a model.
    entries: list[ExaminedCandidate]
    rows: list[Features]  # One for each entry, then one for an absent and one for a missed value.


class Examiner:
    """Finds and describes each kind's candidates once, for all the fields of that kind."""

    def __init__(self, document: DocumentText) -> None:
        self.document = document
        self.parties: dict[str, str] = {}  # The names that have been read so far, by field.
        self.unread_kinds: tuple[Kind, ...] = ()
        self._candidates: dict[Kind, list[Candidate]] = {}
        self._entries: dict[Kind, list[ExaminedCandidate]] = {}
        self._currencies = {name for name, spec in document.schema.fields.items() if spec.kind is Kind.CURRENCY}

    def candidates(self, kind: Kind) -> list[Candidate]:
        if kind not in self._candidates:
            found = _PHRASES[kind](self.document) if kind in _PHRASES else typed_candidates(self.document, kind)
            if len(found) > MAX_CANDIDATES:
                found = found[: MAX_CANDIDATES // 2] + found[-MAX_CANDIDATES // 2 :]
            self._candidates[kind] = found
        return self._candidates[kind]

    def entries(self, kind: Kind) -> list[ExaminedCandidate]:
        if kind not in self._entries:
            self._entries[kind] = self.examine(kind, self.candidates(kind))
        return self._entries[kind]

    def examine(self, kind: Kind, candidates: list[Candidate]) -> list[ExaminedCandidate]:
        described = zip(candidates, describe(self.document, kind, candidates), strict=True)
        return [
            ExaminedCandidate(one, surroundings_of(self.document, one, kind), features, _promise(kind, features))
            for one, features in described
        ]

    def is_worth_asking(self, spec: FieldSpec) -> bool:
        """A field that holds nothing up is not looked for on a document without any of its labels."""
        needs_no_label = spec.blocking or spec.kind in (Kind.VAT_ID, Kind.CURRENCY, Kind.ADDRESS)
        return spec.kind not in self.unread_kinds and (needs_no_label or self.document.labelled.get(spec.name, 0) > 0)

    def question(self, spec: FieldSpec) -> Question:
        """Shortlist the field's candidates and describe them, with its absence, to the ranker."""
        document, name = self.document, spec.name
        family = "name" if spec.kind is Kind.TEXT else FAMILIES[spec.kind]
        entries = self.entries(spec.kind)
        strengths = {entry: entry.surroundings.strength(name) for entry in entries}
        by_promise = sorted(entries, key=lambda e: -(3 * strengths[e] + e.promise))
        chosen = set(islice(_varied(by_promise), SHORTLIST[FAMILIES[spec.kind]]))
        entries = [entry for entry in entries if entry in chosen]
        shared = {
            f"field.{document.schema.name}.{name}": 1.0,
            "labelled": document.labelled.get(name, 0),
            "best_strength": max(strengths.values(), default=0),
            "faintness": document.faintness,
            "entries": min(len(entries), 3),
            "fields_labelled": min(sum(level > 1 for level in document.labelled.values()), 8),
            "rival_labelled": max(
                (document.labelled.get(one, 0) for one in document.labels.fields[name].differs_from), default=0
            ),
            "answered": any(strength > 0.5 for strength in strengths.values()) - (document.labelled.get(name, 0) > 1),
        }
        compared = _compared(entries, strengths)
        rows = [{**e.features, **shared, **self._labels(name, e.surroundings), **compared[e]} for e in entries]
        if spec.kind in (Kind.VAT_ID, Kind.IBAN):
            rows = [row | self._owner(entry.candidate.cell) for entry, row in zip(entries, rows, strict=True)]
        if spec.kind is Kind.IDENTIFIER:
            for entry, row in zip(entries, rows, strict=True):
                row["abbreviates_label"] = re.split(r"\d", entry.key)[0] in abbreviations(document.schema, name)
        _add_twins(entries, rows)
        shared |= {f"any.{sign}": max(values) for sign in _SIGNS if (values := [r[sign] for r in rows if sign in r])}
        return Question(spec, family, entries, [*rows, shared | {"absent": 1}, shared | {"missed": 1}])

    def _owner(self, cell: TextCell) -> Features:
        """Whose name stands nearest over a number, or on its line."""
        names = {squash(name): party == self.document.labels.issuer for party, name in self.parties.items()}
        for depth, upper in enumerate([cell, *block_over(cell)]):
            text = squash(upper.text)
            if owners := [is_issuer for name, is_issuer in names.items() if len(name) > 2 and name in text]:
                return {"by_issuer" if owners[0] else "by_other_party": 1 - depth / 16}
        return {}

    def _labels(self, name: str, around: Surroundings) -> Features:
        features: Features = {"left_gap": math.log1p(max(around.left_gap, 0)), "head_depth": around.head_depth}
        features["unknown_label"] = len(around.left_text) > 3 and not around.left
        features["unknown_caption"] = around.is_captioned and not around.left
        pulls = around.left, around.above, around.head, around.right, around.beside
        for pull, (for_it, against_it, for_a_rival) in zip(pulls, _BY_SIDE, strict=True):
            if pull:
                own = pull.get(name, 0)
                features[for_it], features[against_it] = (own, 0) if own > 0 else (0, -own)
                features[for_a_rival] = max(self._rival(pull) - features[for_it], 0)
        issuer, fields = self.document.labels.issuer, self.document.schema.fields
        for other, strength in around.head.items():
            if other in fields and fields[other].kind is Kind.NAME and strength > 0:
                features["under_issuer" if other == issuer else "under_other_party"] = strength
        return features

    def _rival(self, pull: Pull) -> float:
        return max([strength for other, strength in pull.items() if other not in self._currencies], default=0)


def _promise(kind: Kind, features: Features) -> float:
    """A rough guess at how likely an unlabelled candidate is, good enough for a shortlist."""
    has = features.get
    if kind is Kind.AMOUNT:
        sums = has("is_sum", 0) + has("is_base", 0) + has("is_surcharge", 0) + has("leaves_change", 0)
        return 1.5 * (has("decimals") == 2) + has("has_currency", 0) + sums / 4 + min(has("of_largest", 0), 1) / 2
    if kind is Kind.NAME:
        marks = (
            2 * has("own.legal_form", 0)
            + has("in_domain", 0)
            + 2 * has("opens_address_line", 0)
            + (has("to_address", 9) < 3)
            + has("of_tallest", 0)
        )
        flaws = sum(has(flaw, 0) for flaw in _NOT_A_NAME) + 2 * has("label_share", 0) + has("row_has_cents", 0)
        return marks + has("capitalised", 0) + (has("row", 0) < 1.5) - flaws - has("y", 0) - has("later_page", 0)
    if kind is Kind.ADDRESS:
        return has("own.street", 0) + has("own.postcode", 0) - has("lines_without_cue", 0) / 2 - has("y", 0)
    if kind is Kind.IDENTIFIER:
        return min(has("length", 0), 6) / 6 - has("y", 0) - has("later_page", 0) - has("like_amount", 0)
    return has("with_amount", 0) - has("later_page", 0)


def _add_twins(entries: list[ExaminedCandidate], rows: list[Features]) -> None:
    """Give each place of a value the strongest features of its other places."""
    strongest: dict[str, Features] = defaultdict(dict)
    for entry, row in zip(entries, rows, strict=True):
        known = strongest[entry.key]
        for name, twin in _TWINS.items():
            if name in row and row[name] >= known.setdefault(twin, 0):
                known[twin] = row[name]
    for entry, row in zip(entries, rows, strict=True):
        row.update(strongest[entry.key])


def _varied(entries: list[ExaminedCandidate]) -> Iterator[ExaminedCandidate]:
    """Keep at most four places for one value."""
    seen: dict[str, int] = defaultdict(int)
    for entry in entries:
        seen[entry.key] += 1
        if seen[entry.key] <= 4:
            yield entry


def _compared(
    entries: list[ExaminedCandidate], strengths: dict[ExaminedCandidate, float]
) -> dict[ExaminedCandidate, Features]:
    """How each entry's label compares with those of its twins and of its rivals."""
    best: dict[str, float] = defaultdict(float)
    for entry in entries:
        best[entry.key] = max(best[entry.key], strengths[entry])
    strongest, runner_up, *_ = sorted([*best.values(), 0, 0], reverse=True)
    labelled = [
        (entry.key, strengths[entry], entry.candidate.cell.row, entry.features.get("of_largest", 0))
        for entry in entries
        if strengths[entry] > 0.3
    ]
    compared = {}
    for entry in entries:
        strength, row, size = strengths[entry], entry.candidate.cell.row, entry.features.get("of_largest", 0)
        before = after = larger = 0
        for its_key, its_strength, its_row, its_size in labelled:
            if its_key != entry.key and its_strength > strength - 0.15:
                before, after, larger = before + (its_row < row), after + (its_row > row), larger + (its_size > size)
        twin_strength = best[entry.key]
        compared[entry] = {
            "strength": strength,
            "is_labelled": strength > 0.25,
            "is_clearly_labelled": strength > 0.7,
            "twin_strength": twin_strength,
            "lead": twin_strength - (runner_up if twin_strength == strongest else strongest),
            "rivals_before": before,
            "rivals_after": after,
            "rivals_larger": larger,
        }
    return compared
