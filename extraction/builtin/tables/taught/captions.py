"""Finds a taught header on another document, and moves the columns with its words."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mean
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from documents.appliances.results import Word
from extraction.builtin.tables.figures import TextLine, overlap
from extraction.builtin.tables.headers import MOST_WORDS, TOUCHING
from extraction.builtin.tables.knowledge import Caption, Strip
from extraction.parsing import squash

SAME_HEADER, SAME_WORDING = 78, 85  # Of 100.
LONGEST_WORDING = 40  # Letters.


class FoundHeader(NamedTuple):
    first: int  # Its lines.
    last: int
    captions: list[Caption]


def captions_of(words: Iterable[Word]) -> list[Caption]:
    found = (Caption(text=squash(word.text) or word.text[:1], left=word.box[0], right=word.box[2]) for word in words)
    return sorted(found, key=lambda caption: caption.left)


def header_at(lines: Sequence[TextLine], index: int) -> FoundHeader:
    """The header that this line would be. On a crooked scan it goes on in the next line."""
    is_bent = index + 1 < len(lines) and lines[index + 1].steps_from(lines[index]) < TOUCHING
    last = index + (is_bent and not lines[index + 1].has_amount)
    return FoundHeader(index, last, captions_of(word for line in lines[index : last + 1] for word in line.words))


def possible_headers(lines: Sequence[TextLine]) -> list[FoundHeader]:
    wordy = (line for line in lines if not line.has_amount and 1 < len(line.words) <= MOST_WORDS)
    return [header_at(lines, line.index) for line in wordy]


def is_same_header(one: Sequence[Caption], other: Sequence[Caption]) -> bool:
    return bool(one and fuzz.ratio(_text(one), _text(other), score_cutoff=SAME_HEADER))


def is_rearranged(taught: Sequence[Caption], found: Sequence[Caption]) -> bool:
    """Whether a heading has come, gone or changed places, beyond what OCR does to single letters."""
    kept = list(_same_letters(taught, found))
    for captions, matched in ((taught, {old for old, _ in kept}), (found, {new for _, new in kept})):
        owners = [index for index, caption in enumerate(captions) for _ in caption.text]
        hits = [owners[at] for at in matched]
        if any(len(one.text) > 1 and hits.count(index) * 2 < len(one.text) for index, one in enumerate(captions)):
            return True
    return False


def moved(strips: Sequence[Strip], taught: Sequence[Caption], found: Sequence[Caption]) -> list[Strip]:
    """The strips, each shifted as far as the nearest word of the header has."""
    before, after = _letter_places(taught), _letter_places(found)
    shifts: dict[int, list[float]] = {}
    for old, new in _same_letters(taught, found):
        shifts.setdefault(before[old][0], []).append(after[new][1] - before[old][1])
    anchors = [index for index, matched in shifts.items() if len(matched) * 2 > len(taught[index].text)]

    def shifted(strip: Strip) -> Strip:
        shift = mean(shifts[max(anchors, key=lambda index: overlap(taught[index].box, strip.box))])
        return strip.model_copy(update={"left": strip.left + shift, "right": strip.right + shift})

    return [shifted(strip) for strip in strips] if anchors else list(strips)


def wording_of(line: TextLine) -> str:
    """The line's first letters, by which it is known again whatever its figures are."""
    return "".join(token for *_, token in line.tokens if token.isalpha())[:LONGEST_WORDING]


def is_worded_like(line: TextLine, wordings: Sequence[str]) -> bool:
    own = wording_of(line) if wordings else ""
    return any(fuzz.ratio(own, wording, score_cutoff=SAME_WORDING) for wording in wordings)


def _text(captions: Sequence[Caption]) -> str:
    return "".join(caption.text for caption in captions)


def _same_letters(taught: Sequence[Caption], found: Sequence[Caption]) -> Iterator[tuple[int, int]]:
    for block in Indel.opcodes(_text(taught), _text(found)).as_matching_blocks():
        yield from ((block.a + step, block.b + step) for step in range(block.size))


def _letter_places(captions: Sequence[Caption]) -> list[tuple[int, float]]:
    """For each letter, its word and its middle."""
    return [
        (index, caption.left + (caption.right - caption.left) * (at + 0.5) / len(caption.text))
        for index, caption in enumerate(captions)
        for at in range(len(caption.text))
    ]
