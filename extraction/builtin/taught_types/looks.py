"""Describes how candidates stand on their page, in terms that need no word list."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.surroundings import surroundings_of, upwards
from extraction.builtin.taught_types.examples import Look
from extraction.builtin.taught_types.stretches import FREELY_CUT, piece_after, piece_before
from extraction.parsing import fold, squash
from prompts.fields import Kind

CAPTION_WORDS, AROUND_WORDS, OWN_WORDS = 4, 8, 6
COLUMN_GAP = 3.5  # Text heights between a value and what stands over it.
POINTED_AT = 0.5  # The strength of a label.
OFTEN = 8  # Prints of one value.
_WORD = re.compile(r"[^\W\d_]+|[#%]")


def key_of(kind: Kind, value: str) -> str:
    """Return a text that is equal for equal values."""
    return str(Decimal(value).normalize()) if kind in (Kind.AMOUNT, Kind.NUMBER) else squash(value)


class Onlooker:
    """Describes one document's candidates."""

    def __init__(self, document: DocumentText) -> None:
        self.document = document
        self._plain: dict[TextCell, str] = {}
        self._around: dict[int, str] = {}

    def looks(self, kind: Kind, candidates: Sequence[Candidate]) -> list[Look]:
        keys = [key_of(kind, one.value) for one in candidates]
        prints, numbers = Counter(keys), {key: at for at, key in enumerate(dict.fromkeys(keys))}
        return [
            self._look(kind, one, numbers[key], size, min(math.log(prints[key], OFTEN), 1))
            for one, key, size in zip(candidates, keys, self._sizes(kind, candidates), strict=True)
        ]

    def _look(self, kind: Kind, candidate: Candidate, value: int, size: float, repeats: float) -> Look:
        document, first, last = self.document, candidate.parts[0], candidate.parts[-1]
        cell, (left, top, right, _) = first.cell, document.extents[first.cell.page]
        width, around = max(right - left, 0.01), surroundings_of(document, candidate, kind)
        caption, turn = self._caption(kind, cell, first.start)
        following = self._words(last.cell, last.end) or (self._words(last.cell.after) if last.cell.after else [])
        return Look(
            value=value,
            left=" ".join(caption[-CAPTION_WORDS:]),
            above=" ".join(self._over(cell, cell.x_at(first.start), cell.x_at(first.end))[-CAPTION_WORDS:]),
            right=" ".join(following[:2]),
            around=self._lines_around(cell.row),
            own=" ".join(self._words(cell, first.start, first.end)[:OWN_WORDS]),
            shape=_shape(kind, candidate),
            edges=f"{_sort(piece_before(first))}|{_sort(piece_after(last))}|{len(candidate.parts)}",
            turn=turn,
            x=round((cell.x_at(first.start) - left) / width, 3),
            x_end=round((cell.x_at(first.end) - left) / width, 3),
            y=round(cell.box[1] - top, 3),
            page=0 if cell.page == document.cells[0].page else 1 if cell.page == document.cells[-1].page else 2,
            size=round(size, 2),
            repeats=round(repeats, 2),
            named=tuple(name for name in document.schema.fields if around.strength(name) >= POINTED_AT),
        )

    def _words(self, cell: TextCell, start: int = 0, end: int | None = None) -> list[str]:
        """Return the words in a stretch of a cell, without the names of months."""
        if cell not in self._plain:
            text = cell.text
            for date in self.document.find(Kind.DATE, cell) if cell.letters else []:
                text = text[: date.start] + " " * (date.end - date.start) + text[date.end :]
            self._plain[cell] = text
        return [fold(word) for word in _WORD.findall(self._plain[cell][start:end])]

    def _caption(self, kind: Kind, cell: TextCell, start: int) -> tuple[list[str], int]:
        """Return the nearest words to the left, and how many values of the kind stand between."""
        words: list[str] = []
        turn, end = 0, start
        source: TextCell | None = cell
        while source and sum(map(len, words)) < 4:
            spans = [] if kind in FREELY_CUT else [one for one in self.document.find(kind, source) if one.end <= end]
            for span in reversed(spans):
                words, end = self._words(source, span.end, end) + words, span.start
                if sum(map(len, words)) >= 4:
                    return words, turn
                turn += 1
            words = self._words(source, 0, end) + words
            if words and source.text[:end].rstrip().endswith((":", "#")):
                break
            turn += kind in FREELY_CUT and source is not cell and not words
            source = source.before
            end = len(source.text) if source else 0
        return words, min(turn, 3)

    def _over(self, cell: TextCell, left: float, right: float) -> list[str]:
        """Return the words of the nearest cell above that has any. Of a long cell, those over the value."""
        for upper in upwards(cell, COLUMN_GAP):
            if len(upper.words) > CAPTION_WORDS:
                near = (word.text for word in upper.words if word.box[2] > left - 0.02 and word.box[0] < right + 0.02)
                words = [fold(word) for word in _WORD.findall(" ".join(near))]
            else:
                words = self._words(upper)
            if sum(map(len, words)) > 2:
                return words
        return []

    def _lines_around(self, row: int) -> str:
        if row not in self._around:
            lines = self.document.rows[max(row - 1, 0) : row + 2]
            worded = ([word for cell in line for word in self._words(cell)[:2] if len(word) > 2] for line in lines)
            self._around[row] = " ".join(word for words in worded for word in words[:AROUND_WORDS])
        return self._around[row]

    def _sizes(self, kind: Kind, candidates: Sequence[Candidate]) -> list[float]:
        if kind in (Kind.AMOUNT, Kind.NUMBER):
            figures = [abs(float(one.value)) for one in candidates]
            priced = (size for size, one in zip(figures, candidates, strict=True) if not one.quote.isdecimal())
            largest = max(priced, default=0) or max(figures, default=0) or 1
            return [size / largest if size <= largest else 0 for size in figures]
        if kind is Kind.DATE:
            order = {day: at for at, day in enumerate(sorted({one.value for one in candidates}))}
            return [order[one.value] / max(len(order) - 1, 1) for one in candidates]
        return [min(max(one.cell.height / self.document.text_height - 1, 0), 1) for one in candidates]


def _sort(piece: str) -> str:
    return "a" if piece.isalpha() else piece


def _shape(kind: Kind, candidate: Candidate) -> str:
    """Return the kinds of its characters, as words: first with the lengths of their runs left out."""
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        return f"decimals{len(candidate.value.partition('.')[2])} {'plain' if candidate.quote.isdecimal() else 'set'}"
    exact = re.sub(r"\d", "9", re.sub(r"[^\W\d]", "a", candidate.quote)).replace(" ", "_")
    rough = re.sub(r"(.)\1+", r"\1", exact)
    if kind in (Kind.NAME, Kind.TEXT, Kind.ADDRESS, Kind.CHOICE):
        return f"digits{'9' in rough} capital{candidate.quote[:1].isupper()} several{'_' in rough}"
    return f"{rough} ={exact if kind is Kind.IDENTIFIER else rough} digits{min(exact.count('9'), 5)}"
