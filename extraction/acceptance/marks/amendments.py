"""Shows an extractor each replacement in the place of the value that it replaces, and puts the answer's boxes back."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from documents.appliances import layout
from documents.appliances.results import Box, PageReading, Word
from extraction.acceptance.marks import reasons
from extraction.acceptance.marks.replacements import Replacement, Surroundings
from extraction.findings import Extraction, Finding, Reading
from extraction.parsing import squash

_MOST_STROKES = 200  # On a page with more, no replacement is looked for, so the document is held.
_Located = TypeVar("_Located", bound=Reading)


class _Amendment(NamedTuple):
    page: int
    struck: Box
    replacement: Replacement | None


class Amendments:
    """The struck text of a document, each piece with its replacement if it has one."""

    def __init__(self, pages: Sequence[PageReading]) -> None:
        self._pages = pages
        self._all = [each for number, page in enumerate(pages, 1) for each in _amendments(number, page)]
        self._moves: dict[int | None, list[tuple[Box, Replacement]]] = {}
        for number, struck, replacement in self._all:
            if replacement and replacement.moves:
                self._moves.setdefault(number, []).append((struck, replacement))

    def pages(self) -> list[PageReading]:
        """The pages as if each replacement had been printed where the struck value is."""
        return [_amended(page, self._moves.get(number, [])) for number, page in enumerate(self._pages, 1)]

    def located(self, extraction: Extraction) -> Extraction:
        """An answer about `pages()`, with the boxes of the real pages, and a doubt on each misspelt value."""
        if not any(page.marks for page in self._pages):
            return extraction
        return extraction.model_copy(update={"findings": list(map(self._finding, extraction.findings))})

    def are_followed_by(self, extraction: Extraction) -> bool:
        """Whether everything struck has a replacement from which a value was taken."""
        taken: dict[int | None, list[Box]] = {}
        for finding in extraction.findings:
            if finding.box and finding.value is not None:
                taken.setdefault(finding.page, []).append(finding.box)
        return all(
            replacement and any(layout.overlap(box, replacement.box) for box in taken.get(page, []))
            for page, _, replacement in self._all
        )

    def _finding(self, finding: Finding) -> Finding:
        finding = self._put_back(finding)
        doubt = finding.doubt or (reasons.MISSPELT if self._is_misspelt(finding) else "")
        alternatives = list(map(self._put_back, finding.alternatives))
        return finding.model_copy(update={"doubt": doubt, "alternatives": alternatives})

    def _put_back(self, reading: _Located) -> _Located:
        for struck, replacement in self._moves.get(reading.page, []):
            if reading.box and layout.overlap(reading.box, struck):
                return reading.model_copy(update={"box": replacement.box})
        return reading

    def _is_misspelt(self, finding: Finding) -> bool:
        if not (finding.box and finding.page and finding.page <= len(self._pages)) or finding.signals.get("xml"):
            return False
        words = (mark for mark in self._pages[finding.page - 1].marks if mark.kind == "misspelt")
        value = squash(finding.value or "")
        return any(layout.overlap(finding.box, word.box) and squash(word.text) in value for word in words)


def _amendments(number: int, page: PageReading) -> list[_Amendment]:
    strokes = [mark for mark in page.marks if mark.kind == "struck"]
    if not strokes or len(strokes) > _MOST_STROKES:
        return [_Amendment(number, mark.box, None) for mark in strokes]
    surroundings = Surroundings(page)
    found = [surroundings.replacement(mark) for mark in strokes]
    # One value cannot stand in two places, so it is not clear which of the two it replaces.
    unshared = [None if each and each.moves and found.count(each) > 1 else each for each in found]
    return [_Amendment(number, mark.box, each) for mark, each in zip(strokes, unshared, strict=True)]


def _amended(page: PageReading, moves: list[tuple[Box, Replacement]]) -> PageReading:
    if not moves:
        return page
    moved = {word: _fitted(word, each.box, struck) for struck, each in moves for word in each.words}
    lines = layout.lines([moved.get(word, word) for word in page.words], page.aspect)
    return page.model_copy(update={"words": [word for line in lines for word in line.words]})


def _fitted(word: Word, source: Box, target: Box) -> Word:
    scale = (target[2] - target[0]) / max(source[2] - source[0], 1e-6)
    left, right = (target[0] + (edge - source[0]) * scale for edge in (word.box[0], word.box[2]))
    return word._replace(box=(left, target[1], right, target[3]))
