"""Describes where values stand on a document, and finds the places that are like an earlier document's."""

import re
import zlib
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.questions import ExaminedCandidate, Examiner
from extraction.builtin.recall.knowledge import Spotting
from extraction.builtin.surroundings import letters_of, upwards
from extraction.labels import LOOSE_KINDS
from prompts.fields import Kind

# Points for what two places have in common.
CAPTION, SECOND_CAPTION, NO_CAPTIONS, OTHER_CAPTION = 5.0, 1.5, 1.5, -1.5
COLUMN, HEIGHT, NEIGHBOUR, SHAPE = 1.5, 1.0, 1.0, 1.0
SAME_PLACE = 5.0  # The least points of a place that is taken for the remembered one.
AS_GOOD = 0.75  # Places this near to the best one cannot be told from it.
SAME_WORDS, UNRELATED_WORDS = 80, 50  # Of 100.
SAME_COLUMN, SAME_HEIGHT = 0.04, 0.015  # Shares of the page.
COLUMN_GAP = 2.5  # Text heights between the lines of a table.
LONGEST_WORDING, FIRST_LINES, LAST_LINES = 40, 120, 80
TALL = 1.35  # Of the usual text height.
TOP_ROWS, FOOT_ROWS = 20, 12


class Landmarks:
    """One document's captions and places, each worked out once."""

    def __init__(self, document: DocumentText) -> None:
        self.document, self.examiner = document, Examiner(document)
        self._spottings: dict[Kind, dict[ExaminedCandidate, Spotting]] = {}
        self._wordings: dict[TextCell, str] = {}
        self._matches: dict[tuple[Kind, str], list[tuple[float, ExaminedCandidate]]] = {}

    @cached_property
    def wording(self) -> set[int]:
        """Hashes of the words at the top and the foot of the first page, where an issuer's documents are alike."""
        rows = [row for row in self.document.rows if row[0].page == self.document.rows[0][0].page]
        cells = (cell for row in rows[:TOP_ROWS] + rows[TOP_ROWS:][-FOOT_ROWS:] for cell in row)
        words = (word for cell in cells for _, _, word in cell.tokens)
        return {zlib.crc32(word.encode()) for word in words if len(word) > 2 and word.isalpha()}

    @cached_property
    def lines(self) -> list[str]:
        cells = self.document.cells
        ends = cells[:FIRST_LINES] + cells[FIRST_LINES:][-LAST_LINES:]
        return [wording for wording in dict.fromkeys(map(self.wording_of, ends)) if len(wording) > 2]

    @cached_property
    def accounts(self) -> list[str]:
        return sorted({entry.candidate.value for entry in self.examiner.entries(Kind.IBAN)})

    @cached_property
    def headings(self) -> list[TextCell]:
        """The cells of the first page that stand out by their size, or that are a title."""
        document = self.document
        cells = (cell for cell in document.cells if cell.page == document.cells[0].page and cell.letters > 3)
        worded = (cell for cell in cells if "cents" not in cell.traits)
        return [cell for cell in worded if cell.height > TALL * document.text_height or _is_a_title(cell)]

    def shared_wording(self, wording: Sequence[int]) -> float:
        return len(self.wording.intersection(wording)) / max(len(self.wording), len(wording), 1)

    def has_headings_of(self, lines: Sequence[str]) -> bool:
        """Say whether an earlier document had all of this one's headings."""
        return bool(lines) and all(is_among(self.wording_of(cell), lines) for cell in self.headings)

    def wording_of(self, cell: TextCell) -> str:
        """Return the cell's letters, without the names of months."""
        if cell not in self._wordings:
            text = cell.text
            for date in reversed(self.document.find(Kind.DATE, cell) if cell.letters else []):
                text = text[: date.start] + text[date.end :]
            self._wordings[cell] = letters_of(text)[:LONGEST_WORDING]
        return self._wordings[cell]

    def is_familiar(self, candidate: Candidate, lines: Sequence[str]) -> bool:
        """Say whether the words that introduce the candidate are among an earlier document's `lines`."""
        cell = candidate.cell
        near = (self.wording_of(one) for one in (cell, cell.before, cell.above) if one)
        caption = next((wording for wording in near if len(wording) > 2), None)
        return caption is None or is_among(caption, lines)

    def spottings(self, kind: Kind) -> dict[ExaminedCandidate, Spotting]:
        if kind not in self._spottings:
            self._spottings[kind] = {entry: self.spotting_of(kind, entry) for entry in self.examiner.entries(kind)}
        return self._spottings[kind]

    def spotting_of(self, kind: Kind, entry: ExaminedCandidate) -> Spotting:
        cell, start, _ = entry.candidate.parts[0]
        row = self.document.rows[cell.row]
        follows_a_date = not start and cell.before and self.document.find(Kind.DATE, cell.before)
        return Spotting.model_construct(
            label="" if follows_a_date else entry.surroundings.left_text,
            above=self._heading(cell) if kind is Kind.AMOUNT else _caption_over(entry),
            x=round(entry.features["x"], 3),
            x_end=round(entry.features["x_end"], 3),
            y=round(cell.box[1], 3),
            shape=_shape(kind, entry),
            line_before=self._row_wording(cell.row - 1),
            line_after=self._row_wording(entry.candidate.parts[-1].cell.row + 1),
            cells_after=len(row) - 1 - row.index(cell),
        )

    def at(self, kind: Kind, remembered: Spotting) -> list[tuple[float, ExaminedCandidate]]:
        """Return the candidates that stand where the remembered value stood, each with its points."""
        key = kind, remembered.model_dump_json()
        if key not in self._matches:
            spottings = self.spottings(kind).items()
            near = ((entry, here) for entry, here in spottings if _may_match(kind, here, remembered))
            scored = [(likeness(kind, here, remembered), entry) for entry, here in near]
            least = max([SAME_PLACE, *(points - AS_GOOD for points, _ in scored)])
            self._matches[key] = [(points, entry) for points, entry in scored if points >= least]
        return self._matches[key]

    def _heading(self, cell: TextCell) -> str:
        headings = (upper for upper in upwards(cell, COLUMN_GAP) if upper.letters > 2 and "cents" not in upper.traits)
        return next(map(self.wording_of, headings), "")

    def _row_wording(self, row: int) -> str:
        rows = self.document.rows
        return "".join(map(self.wording_of, rows[row]))[:LONGEST_WORDING] if 0 <= row < len(rows) else ""


def is_among(wording: str, lines: Sequence[str]) -> bool:
    return process.extractOne(wording, lines, scorer=fuzz.ratio, score_cutoff=SAME_WORDS) is not None


def are_same_words(one: str, other: str) -> bool:
    return len(one) > 1 and fuzz.ratio(one, other) >= SAME_WORDS


def has_same_caption(here: Spotting, there: Spotting) -> bool:
    return are_same_words(here.label, there.label) or are_same_words(here.above, there.above)


def is_same_column(kind: Kind, here: Spotting, there: Spotting) -> bool:
    """Say whether the two begin at the same place, or else end there or are centred alike."""
    if abs(here.x - there.x) < SAME_COLUMN or here.x_end is None or there.x_end is None:
        return abs(here.x - there.x) < SAME_COLUMN
    if kind in LOOSE_KINDS:
        return abs(here.x + here.x_end - there.x - there.x_end) < SAME_COLUMN
    return abs(here.x_end - there.x_end) < SAME_COLUMN


def likeness(kind: Kind, here: Spotting, there: Spotting) -> float:
    """Return the points for what two places have in common. Captions count most, since they move with a value."""
    points = _caption_points(here, there) + COLUMN * is_same_column(kind, here, there)
    points += HEIGHT * (abs(here.y - there.y) < SAME_HEIGHT) / (2 if kind is Kind.AMOUNT else 1)
    points += NEIGHBOUR * are_same_words(here.line_before, there.line_before)
    points += NEIGHBOUR * are_same_words(here.line_after, there.line_after)
    if kind is Kind.AMOUNT:
        return points + SHAPE * (here.cells_after == there.cells_after)
    if kind in LOOSE_KINDS:  # Many stretches begin at one place, so where they end matters too.
        return points + SHAPE * (here.shape[:1] == there.shape[:1] and are_same_words(here.shape, there.shape))
    return points + SHAPE * (here.shape == there.shape)


def _is_a_title(cell: TextCell) -> bool:
    return "heading" in cell.traits and len(cell.words) < 4


def _may_match(kind: Kind, here: Spotting, there: Spotting) -> bool:
    return is_same_column(kind, here, there) or has_same_caption(here, there)


def _caption_points(here: Spotting, there: Spotting) -> float:
    left, above = _similarity(here.label, there.label), _similarity(here.above, there.above)
    if len(here.label) > 3 and len(there.label) > 3 and not left:
        return OTHER_CAPTION + CAPTION * above * 0.75
    if left or above:
        return CAPTION * max(left, above) + SECOND_CAPTION * min(left, above)
    if len(here.above) > 3 and len(there.above) > 3:
        return 0
    return NO_CAPTIONS * (len(here.label) < 3 and len(there.label) < 3)


def _similarity(one: str, other: str) -> float:
    """Return 1 for the same caption, and 0 for unrelated ones or none."""
    ratio = fuzz.ratio(one, other) if len(one) > 1 else 0
    return max(ratio - UNRELATED_WORDS, 0) / (100 - UNRELATED_WORDS)


def _caption_over(entry: ExaminedCandidate) -> str:
    """Return the words over a value, unless they have a value of their own."""
    above = entry.candidate.cell.above
    return "" if above and above.has_digit and "%" not in above.text else entry.surroundings.above_text


def _shape(kind: Kind, entry: ExaminedCandidate) -> str:
    features, parts = entry.features, entry.candidate.parts
    if "lines" in features and (below := parts[-1].cell.below):
        return f"{features['lines']:.0f}{letters_of(below.text)[:12]}"
    if kind in LOOSE_KINDS:
        return f"{len(parts)}{features.get('cut_before', 0):.0f}{features.get('cut_after', 0):.0f}"
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", entry.candidate.quote))
