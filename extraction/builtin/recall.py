"""Applies what corrections of earlier documents have taught about this one's issuer."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import MAY_BE_MISREAD, DocumentText, TextCell
from extraction.builtin.questions import ExaminedCandidate, Examiner, Question
from extraction.builtin.surroundings import letters_of
from extraction.findings import Finding, Lesson
from extraction.labels import same_value
from extraction.parsing import Conventions, squash
from prompts.catalog import FieldSpec
from prompts.fields import Kind

MAX_LESSONS = 5
SAME_LAYOUT, SAME_ISSUER = 0.45, 0.6  # The least share of their words that two such documents have in common.
KNOWN_LABEL = 0.4
SAME_SPELLING = 82  # Of 100: a remembered name, as OCR garbles it.
# In log-odds, added to the ranker's scores.
SAME_VALUE, SAME_LABEL, SAME_PLACE, WRONG_LABEL, WAS_ABSENT = 8.0, 5.0, 2.5, -4.0, 2.5
STEADY_KINDS = (Kind.NAME, Kind.ADDRESS, Kind.VAT_ID, Kind.IBAN, Kind.CURRENCY)


class Spotting(BaseModel):
    """Where a value stood."""

    label: str
    x: float
    y: float
    shape: str  # Of its characters, or of its lines and what follows them.


class FieldKnowledge(BaseModel):
    value: str | None = None  # Of kinds that an issuer repeats.
    absent: bool = False
    spottings: list[Spotting] = []
    wrong_labels: list[str] = []


class Knowledge(BaseModel):
    wording: list[int]  # Hashes of the document's words.
    day_first: bool | None = None
    fields: dict[str, FieldKnowledge]

    def of_layout(self) -> "Knowledge":
        """What also holds for another issuer who uses the same software."""
        placed = {name: known for name, known in self.fields.items() if known.spottings}
        return Knowledge(wording=[], fields={name: k.model_copy(update={"value": None}) for name, k in placed.items()})


def wording_of(sheet: DocumentText) -> set[int]:
    """Of the top and the foot of the first page, where an issuer's documents are alike."""
    rows = [row for row in sheet.rows if row[0].page == sheet.rows[0][0].page]
    cells = (cell for row in rows[:20] + rows[20:][-12:] for cell in row)
    return {
        zlib.crc32(word.encode()) for cell in cells for _, _, word in cell.tokens if len(word) > 2 and word.isalpha()
    }


def spotting_of(entry: ExaminedCandidate) -> Spotting:
    around, features = entry.surroundings, entry.features
    shape = re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", entry.candidate.quote))
    if "lines" in features and (below := entry.candidate.parts[-1].cell.below):
        shape = f"{features['lines']:.0f}{letters_of(below.text)[:12]}"
    elif "words" in features:
        shape = f"{len(entry.candidate.parts)}{features['cut_before']:.0f}{features['cut_after']:.0f}"
    label = around.left_text if len(around.left_text) > 1 else f"^{around.above_text}"
    return Spotting.model_construct(label=label, x=features["x"], y=entry.candidate.cell.box[1], shape=shape)


class Memory:
    def __init__(self, sheet: DocumentText, lessons: Sequence[Lesson]) -> None:
        self.sheet = sheet
        known = [Knowledge.model_validate(one.knowledge) for one in lessons if one.schema_name == sheet.schema.name]
        wording = wording_of(sheet) if known else set()
        shared = [len(wording & set(one.wording)) / max(len(wording), len(one.wording), 1) for one in known]
        own = [one for one, share in zip(known, shared, strict=True) if self._is_this_issuers(one, share)]
        alike = [one.of_layout() for one, share in zip(known, shared, strict=True) if share >= SAME_LAYOUT]
        self.known = (own or alike)[:MAX_LESSONS]

    def _is_this_issuers(self, known: Knowledge, shared_wording: float) -> bool:
        """A shared key is not enough: the buyer's own numbers are on every supplier's invoice."""
        issuer = known.fields.get(self.sheet.labels.issuer or "")
        if issuer and issuer.value and issuer.spottings:
            return bool(find_text(self.sheet, issuer.value))
        return shared_wording >= SAME_ISSUER

    def settle(self, conventions: Conventions) -> Conventions:
        taught = next((known.day_first for known in self.known if known.day_first is not None), None)
        return replace(conventions, day_first=taught) if conventions.day_first is None else conventions

    def taught(self, name: str) -> list[FieldKnowledge]:
        return [known.fields[name] for known in self.known if name in known.fields]

    def question(self, examiner: Examiner, spec: FieldSpec) -> Question:
        taught = self.taught(spec.name)
        if not taught:
            return examiner.question(spec)
        recalled = []
        if spec.kind in (Kind.NAME, Kind.ADDRESS):
            found = (find_text(self.sheet, value) for value in dict.fromkeys(known.value for known in taught) if value)
            recalled = examiner.examine(spec.kind, [candidate for candidate in found if candidate])
        return examiner.question(spec, lambda entry: self._bonus(spec, entry), recalled)

    def bonuses(self, question: Question) -> np.ndarray:
        taught = self.taught(question.spec.name)
        if not taught:
            return np.zeros(len(question.rows))
        of_entries = [self._bonus(question.spec, entry) for entry in question.entries]
        return np.array([*of_entries, WAS_ABSENT if taught[0].absent else 0, 0])

    def complete(self, finding: Finding) -> Finding:
        """Offers an issuer's name that only its logo shows. It is not located, so a person confirms it."""
        taught = self.taught(finding.field)
        if finding.field != self.sheet.labels.issuer or not taught or not taught[0].value or taught[0].spottings:
            return finding
        if same_value(Kind.NAME, finding.value, taught[0].value):
            return finding
        offered = [finding, *finding.alternatives] if finding.value else finding.alternatives
        return Finding(field=finding.field, value=taught[0].value, signals={"ranker": 0.5}, alternatives=offered)

    def _bonus(self, spec: FieldSpec, entry: ExaminedCandidate) -> float:
        """The newest lesson that has anything to say about this candidate decides."""
        here, value = spotting_of(entry), squash(entry.candidate.value)
        # A label that is known anyway needs little help, and must not outweigh a better one that is new.
        need = KNOWN_LABEL if entry.surroundings.strength(spec.name) > 0.3 else 1
        for age, known in enumerate(self.taught(spec.name)):
            bonus = need * max((_likeness(spec.kind, here, there) for there in known.spottings), default=0)
            if known.value and squash(known.value) == value:
                return bonus + SAME_VALUE * (1 - age / 10)
            if here.label in known.wrong_labels:
                return WRONG_LABEL
            if bonus:
                return bonus
        return 0


def find_text(sheet: DocumentText, value: str) -> Candidate | None:
    """The place where the page says this, give or take what OCR gets wrong."""
    wanted, (text, places) = squash(value), sheet.letters_and_places
    match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=SAME_SPELLING if len(wanted) > 7 else 100)
    if not wanted or not match or len(wanted) > len(text):
        return None
    stretches: dict[TextCell, TextSlice] = {}
    for cell, offset in places[match.dest_start : match.dest_end]:
        stretches[cell] = TextSlice(cell, stretches[cell].start if cell in stretches else offset, offset + 1)
    found = Candidate(value, [_whole_words(part) for part in stretches.values()])
    slips = [edit.src_pos for edit in Levenshtein.editops(wanted, squash(found.quote))]
    # Where the reader is sure of its letters, or many in a row differ, a similar name is another name.
    scattered = all(later - slip > 8 for slip, later in zip(slips, slips[3:], strict=False))
    fits = not slips or (scattered and len(slips) < len(wanted) / 5 and found.confidence < MAY_BE_MISREAD)
    return found if fits and found.cell.page == found.parts[-1].cell.page else None


def _whole_words(part: TextSlice) -> TextSlice:
    cell, start, end = part
    while cell.text[start - 1 : start].isalpha():
        start -= 1
    while cell.text[end : end + 1].isalpha():
        end += 1
    return TextSlice(cell, start, end)


def _likeness(kind: Kind, here: Spotting, there: Spotting) -> float:
    same_label = len(here.label) > 1 and fuzz.ratio(here.label, there.label) >= 88
    near = abs(here.x - there.x) < 0.06 and abs(here.y - there.y) < 0.012
    if kind in (Kind.NAME, Kind.ADDRESS):  # Many stretches begin at one place, so where they end matters too.
        same_end = here.shape[:1] == there.shape[:1] and fuzz.ratio(here.shape, there.shape) >= 80
        return (SAME_LABEL * same_label + SAME_PLACE * near) * (0.9 if same_end else 0.4)
    fits = kind not in (Kind.IDENTIFIER, Kind.VAT_ID) or here.shape == there.shape
    return (SAME_LABEL * same_label + SAME_PLACE * (near and (same_label or kind is not Kind.AMOUNT))) * (
        1 if fits else 0.5
    )
