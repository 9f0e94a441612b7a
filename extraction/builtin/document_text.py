"""A document as cells of text that know their neighbours, their labels and what sort of line they are."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from documents.appliances.layout import Segment, union
from documents.appliances.results import Box, PageReading, Word
from extraction.builtin.lexicon import HINT, LABEL, NUMBER_WORDS, Hit, common_words, field_lexicon, labels_of, tokens_of
from extraction.builtin.logos import without_logos
from extraction.evidence import PageText
from extraction.memo import once_per_document
from extraction.parsing import Conventions, Span, find_all, fold, squash
from extraction.parsing.signs import lines_with_signs
from prompts.catalog import Schema
from prompts.fields import Kind

FIRST_PAGES, LAST_PAGES = 3, 2  # Between these, only lines near a field's label are looked at.
MAX_CELL = 400  # Characters. No label or value is longer, and what is done per cell need not be linear.
MAX_ROW = 40  # Cells.
REACH = 5  # Lines that are searched for the cell above or below.
LONGEST_LABEL = 5  # Words of a label that wraps.
WRAP_GAP = 0.8  # In text heights, between its lines.
WIDE_TYPE_SPACE = 1.85  # In character widths.
MAY_BE_MISREAD, UNSURE = 0.98, 0.9  # Confidences of a word's weakest character.
MANY_UNSURE = 0.12
_WITHOUT_DIGITS = (Kind.CURRENCY, Kind.DURATION)
_BULLETS = frozenset("•·●▪♦■")
_DIGIT = re.compile(r"\d")
_MILLS = re.compile(r"\d[.,]\d{3}(?![\d.,/])")
_LETTERS = re.compile(r"[^\W\d_]")
_WEB = re.compile(r"@|www\.|https?:|\w\.(?:com|net|org|de|fr|nl|es|it|io|eu|co)\b", re.IGNORECASE)
_SHAPES = {  # Each has a digit.
    "postcode": re.compile(
        r"(?<![\w/.-])(?:[A-Z]{1,2}-)?(?:\d{4,6}|\d{3} \d\d|\d\d-\d{3}|\d{4}-\d{3}),? ?[^\W\d_]{2}"
        r"|[^\W\d_]{2}[,.]? ?-? ?\d{5,6}(?:-\d{4})?(?:[,.]|$)|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b"
        r"|[A-Z]{2,3},? \d{4}$|,\d{5}\b"
    ),
    "house": re.compile(r"^(?i:no|lot)?[.: ]{0,3}\d{1,5}[A-Za-z]?[, -]+[^\W\d_]|[^\W\d_][.,]? \d{1,3} ?[A-Za-z]?$"),
    "phone": re.compile(
        r"\+ ?\d\d[\d ()/.-]{7}|\(\d{2,5}\) ?\d{3}|(?<![\d.-])0\d{1,4}[ /-]+\d{3}[\d -]{3}|\d{3}-\d{3}-\d{4}"
    ),
    "cents": re.compile(r"\d[.,]\d\d(?![\d.,/]| ?&)"),
    "company_number": re.compile(r"\d{5,}[ -]?[A-Z]\b"),
}


@dataclass(eq=False)
class TextCell:
    page: int
    row: int  # Among the document's rows.
    words: list[Word]
    box: Box
    aspect: float
    text: str
    hits: list[Hit]  # The schema's labels.
    tokens: list[tuple[int, int, str]]
    before: "TextCell | None" = None
    after: "TextCell | None" = None
    above: "TextCell | None" = None
    below: "TextCell | None" = None
    spans: dict[Kind, list[Span]] = field(default_factory=dict)
    decimals: int = 2  # Of the document's amounts.
    _traits: dict[tuple[int, int], frozenset[str]] = field(default_factory=dict)

    @cached_property
    def classes(self) -> list[Hit]:
        """The classes of words.toml."""
        return [hit for hit in common_words()[0].find(self.tokens) if not _is_no_legal_form(self.text, hit)]

    @cached_property
    def height(self) -> float:
        return max(statistics.median([word.box[3] - word.box[1] for word in self.words]), 1e-4)

    @cached_property
    def letters(self) -> int:
        return len(_LETTERS.findall(self.text))

    @cached_property
    def has_digit(self) -> bool:
        return bool(_DIGIT.search(self.text))

    @cached_property
    def traits(self) -> frozenset[str]:
        return self.traits_between(0, len(self.text))

    def traits_between(self, start: int, end: int) -> frozenset[str]:
        """The classes of the words in a stretch of the text, and the shapes in it."""
        if (start, end) not in self._traits:
            self._traits[start, end] = self._find_traits(start, end)
        return self._traits[start, end]

    def _find_traits(self, start: int, end: int) -> frozenset[str]:
        text, endings = self.text[start:end], common_words()[1]
        found = [name for hit in self.classes if start <= hit.start and hit.end <= end for name in hit.levels]
        if _DIGIT.search(text):
            found += [name for name, shape in _SHAPES.items() if shape.search(text)]
            if self.decimals == 3 and _MILLS.search(text):
                found.append("cents")
        if ("." in text or "@" in text or ":" in text) and _WEB.search(text):
            found.append("web")
        found += [
            "street" for at, _, word in self.tokens if len(word) > 6 and start <= at < end and word.endswith(endings)
        ]
        return frozenset(found)

    def x_at(self, offset: int) -> float:
        return self.box[0] + (self.box[2] - self.box[0]) * offset / len(self.text)

    def gap_below(self, upper: "TextCell") -> float:
        """Return the space between this cell and one above it, in text heights."""
        return (self.box[1] - upper.box[3]) * 2 / (self.height + upper.height)

    @cached_property
    def gap_over(self) -> float:
        """The space up to the cell above, in text heights."""
        return self.gap_below(self.above) if self.above else 0

    @cached_property
    def gap_under(self) -> float:
        return self.below.gap_below(self) if self.below else 0

    def gap_after(self, left: "TextCell") -> float:
        return (self.box[0] - left.box[2]) * self.aspect / self.height

    def box_between(self, start: int, end: int) -> Box:
        return PageText(self.page, self).span(start, end).box

    def confidence_between(self, start: int, end: int) -> float:
        lowest = 1.0
        for at, word_end, confidence in self._confidences:
            if confidence < lowest and at < end and word_end > start:
                lowest = confidence
        return lowest

    @cached_property
    def _confidences(self) -> list[tuple[int, int, float]]:
        """The start, end and confidence of each word that has one."""
        found, at = [], 0
        for word in self.words:
            if word.confidence is not None:
                found.append((at, at + len(word.text), word.confidence))
            at += len(word.text) + 1
        return found


class DocumentText:
    def __init__(self, schema: Schema, pages: Sequence[PageReading], conventions: Conventions) -> None:
        self.schema = schema
        self.labels = labels_of(schema)
        self.party_fields = {name for name, spec in schema.fields.items() if spec.kind in (Kind.NAME, Kind.ADDRESS)}
        self.pages = pages = without_logos(pages)
        self.conventions = conventions
        self.rows: list[list[TextCell]] = []
        self.parties_over: dict[TextCell, tuple[dict[str, float], int]] = {}  # Filled by `surroundings_of`.
        self.extents: dict[int, Box] = {}  # Of the print on each page: a till slip may lie anywhere on the glass.
        for number, page in enumerate(pages, 1):
            self._add_page(number, page)
        self.cells = [cell for row in self.rows for cell in row]
        self.text_height = statistics.median([cell.height for cell in self.cells] or [0.01])

    def find(self, kind: Kind, cell: TextCell) -> list[Span]:
        if kind not in cell.spans:
            possible = cell.has_digit or kind in _WITHOUT_DIGITS
            cell.spans[kind] = find_all(kind, cell.text, self.conventions) if possible else []
        return cell.spans[kind]

    @cached_property
    def squashed(self) -> str:
        """The letters and digits of the pages that are read in full."""
        return squash(" ".join(cell.text for cell in self.cells if self.is_near_an_end(cell.page)))

    @cached_property
    def letters_and_places(self) -> tuple[str, list[tuple[TextCell, int]]]:
        """The same text, and for each of its characters the cell and the offset that it comes from."""
        cells = (cell for cell in self.cells if self.is_near_an_end(cell.page))
        found = [(one, (cell, at)) for cell in cells for at, printed in enumerate(cell.text) for one in squash(printed)]
        return "".join(character for character, _ in found), [place for _, place in found]

    @cached_property
    def labelled(self) -> dict[str, int]:
        """The surest label that each field has anywhere."""
        levels: dict[str, int] = {}
        for hit in (hit for cell in self.cells for hit in cell.hits):
            for name, level in hit.levels.items():
                levels[name] = max(levels.get(name, 0), level)
        return levels

    @cached_property
    def last_page_of_figures(self) -> int:
        """Pages of general conditions often follow the totals."""
        return next((cell.page for cell in reversed(self.cells) if "cents" in cell.traits), 1)

    @cached_property
    def faintness(self) -> float:
        """From 0 for a text layer or a clean scan, to 1 where OCR is unsure of many words."""
        words = [word for cell in self.cells if self.is_near_an_end(cell.page) for word in cell.words]
        unsure = sum(word.confidence is not None and word.confidence < UNSURE for word in words)
        return min(unsure / max(len(words), 1) / MANY_UNSURE, 1)

    def is_near_an_end(self, page: int) -> bool:
        return page <= FIRST_PAGES or page > len(self.pages) - LAST_PAGES

    def _add_page(self, number: int, page: PageReading) -> None:
        words = [word for word in page.words if word.text.strip()]
        rows = [
            [self._cell(number, page, segment) for segment in _rejoined(line.segments[:MAX_ROW], page.aspect)]
            for line in lines_with_signs(words, page.aspect)
        ]
        if not rows:
            return
        lefts, tops, rights, bottoms = zip(*(cell.box for row in rows for cell in row), strict=True)
        self.extents[number] = min(lefts), min(tops), max(rights), max(bottoms)
        if not self.is_near_an_end(number):
            marked = [self._may_hold_a_value(row) for row in rows]
            rows = [row for index, row in enumerate(rows) if any(marked[max(index - 1, 0) : index + 1])]
        for index, row in enumerate(rows):
            for left, right in pairwise(row):
                left.after, right.before = right, left
            for cell in row:
                cell.row = len(self.rows)
                cell.above = _facing(cell, reversed(rows[max(index - REACH, 0) : index]))
                cell.below = _facing(cell, iter(rows[index + 1 : index + 1 + REACH]))
            self.rows.append(row)
        for row in rows:
            for cell in row:
                self._join_wrapped_label(cell)

    def _join_wrapped_label(self, upper: TextCell) -> None:
        """Give a label that wraps, such as "Your" over "reference:", to both of its lines."""
        lower = upper.below
        if not lower or upper.has_digit or lower.has_digit or len(upper.tokens) + len(lower.tokens) > LONGEST_LABEL:
            return
        if not (upper.tokens and lower.tokens) or upper.text.endswith(":") or lower.gap_below(upper) > WRAP_GAP:
            return
        key = "".join(word for cell in (upper, lower) for _, _, word in cell.tokens)
        if (levels := field_lexicon(self.schema).phrases.get(key)) and not (upper.after and lower.after):
            for cell in (upper, lower):
                cell.hits = [Hit(cell.tokens[0][0], cell.tokens[-1][1], levels)]

    def _may_hold_a_value(self, row: list[TextCell]) -> bool:
        least = HINT if sum(cell.letters for cell in row) < 30 and row[-1].has_digit else LABEL
        levels = (pair for cell in row for hit in cell.hits for pair in hit.levels.items())
        return any(level >= least and name in self.schema.fields for name, level in levels)

    def _cell(self, number: int, page: PageReading, segment: Segment) -> TextCell:
        text, lexicon = segment.text, field_lexicon(self.schema)
        if len(text) > MAX_CELL:
            text = text[:MAX_CELL].rpartition(" ")[0] or "…"  # Never a part of a number.
        tokens = tokens_of(text)
        misread = any(word.confidence is not None and word.confidence < MAY_BE_MISREAD for word in segment.words)
        spelled = [(start, end, lexicon.respell(word)) for start, end, word in tokens] if misread else tokens
        hits, decimals = lexicon.find(spelled), self.conventions.decimals
        if (
            tokens
            and not tokens[0][2][0].isdecimal()
            and all(fold(text[hit.start : hit.end]) in NUMBER_WORDS for hit in hits)
        ):
            hits = lexicon.find_inflected(spelled) or hits
        return TextCell(number, 0, segment.words, segment.box, page.aspect, text, hits, tokens, decimals=decimals)


@once_per_document
def text_of(schema: Schema, pages: Sequence[PageReading], conventions: Conventions) -> DocumentText:
    """Return the pages as cells, shared with the other steps that read this document."""
    return DocumentText(schema, pages, conventions)


def _is_no_legal_form(text: str, hit: Hit) -> bool:
    """Say whether a hit only looks like a legal form, as in "5 kg" and "Denver, CO 80202"."""
    if "legal_form" not in hit.levels:
        return False
    if hit.end - hit.start > 2:
        return text[: hit.start].endswith((" a ", " the "))
    return text[: hit.start].rstrip()[-1:].isdecimal() or bool(re.match(r" \d{5}\b", text[hit.end :]))


def _rejoined(segments: list[Segment], aspect: float) -> list[Segment]:
    """Join segments that only a bullet parts, or one space of a till's wide type."""
    joined = segments[:1]
    for before, segment in pairwise(segments):
        gap, ends = segment.box[0] - before.box[2], (before.words[-1], segment.words[0])
        pitch = max([(word.box[2] - word.box[0]) / len(word.text) for word in ends])
        is_one_space = gap < WIDE_TYPE_SPACE * pitch and not any(_SHAPES["cents"].search(word.text) for word in ends)
        has_bullet = ends[0].text in _BULLETS or ends[1].text in _BULLETS
        if is_one_space or (has_bullet and gap * aspect < 2.5 * (before.box[3] - before.box[1])):
            joined[-1] = Segment(joined[-1].words + segment.words, union((joined[-1].box, segment.box)))
        else:
            joined.append(segment)
    return joined


def _facing(cell: TextCell, rows: Iterator[list[TextCell]]) -> TextCell | None:
    """Return the cell that shares most of this one's width, from the nearest row that has one."""
    left, _, right, _ = cell.box
    for row in rows:
        best, widest = None, 0.0
        for other in row:
            start, _, end, _ = other.box
            shared = min(right, end) - max(left, start) if start < right and left < end else 0
            if shared > widest and len(other.text) > 1:  # A lone character is mostly a speck.
                best, widest = other, shared
        if best:
            return best
    return None
