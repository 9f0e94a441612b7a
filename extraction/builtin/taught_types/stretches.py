"""The candidates of a taught type. Nothing is known of its captions beforehand, so they are cut more freely."""

import re
from collections.abc import Iterator

from extraction.builtin.candidates import Candidate, TextSlice, typed_candidates
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.phrases import address_candidates, name_candidates
from extraction.builtin.taught_types.examples import Cuts
from extraction.parsing import fold
from prompts.fields import Kind

FREELY_CUT = (Kind.NAME, Kind.TEXT, Kind.ADDRESS, Kind.IDENTIFIER, Kind.CHOICE)
LONGEST = {Kind.IDENTIFIER: 40, Kind.NAME: 90, Kind.CHOICE: 40}  # Characters.
MOST_CANDIDATES = 1200  # Of one kind, from both ends of the document.
MOST_CUTS = 4  # At either end of a value, in one cell.
WRAPPED = 0.9  # Text heights between the lines of one value.
_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_SEPARATOR = re.compile(r"[:#] *| [|•·–—-] ")
_NEXT_CAPTION = re.compile(r" \S+:| [|•·–—-] ")
_EDGES = " :;,|•·*–—_=#"


def candidates_of(document: DocumentText, kind: Kind, cuts: Cuts) -> list[Candidate]:
    """Return each stretch of the document that could be a value of this kind, once and in reading order."""
    cells = [cell for cell in document.cells if document.is_near_an_end(cell.page)]
    found: list[Candidate] = []
    if kind in FREELY_CUT:
        found += [one for cell in cells for one in _stretches(cell, kind, cuts)]
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        found += [one for cell in cells for one in _figures(document, cell, kind)]
    if kind in (Kind.NAME, Kind.ADDRESS):
        found += name_candidates(document) if kind is Kind.NAME else address_candidates(document)
    elif kind not in (Kind.TEXT, Kind.CHOICE):
        found += typed_candidates(document, kind)
    unique = {tuple(one.parts): one for one in found}.values()
    found = sorted(unique, key=lambda one: (one.cell.row, one.cell.box[0], one.parts[0].start))
    half = MOST_CANDIDATES // 2
    return found[:half] + found[half:][-half:]


def piece_before(part: TextSlice) -> str:
    """Return the word or mark that precedes the stretch in its cell. Any number counts as "9"."""
    return next(map(_folded, reversed(_PIECE.findall(part.cell.text, 0, part.start))), "")


def piece_after(part: TextSlice) -> str:
    return next(map(_folded, _PIECE.findall(part.cell.text, part.end)), "")


def _folded(piece: str) -> str:
    return "9" if piece.isdecimal() else fold(piece)


def _figures(document: DocumentText, cell: TextCell, kind: Kind) -> Iterator[Candidate]:
    dates = document.find(Kind.DATE, cell)
    for start, end, values in document.find(kind, cell):
        if not any(date.start < end and start < date.end for date in dates):
            yield Candidate(values[0], [TextSlice(cell, start, end)])


def _stretches(cell: TextCell, kind: Kind, cuts: Cuts) -> Iterator[Candidate]:
    """Yield the cell and its parts between separators, labels and the words at which examples were cut."""
    if not (cell.has_digit if kind is Kind.IDENTIFIER else cell.letters) and not cell.text.isupper():
        return
    text, pieces = cell.text, list(_PIECE.finditer(cell.text))
    starts = [piece.end() for piece in pieces if _folded(piece[0]) in cuts.before][:MOST_CUTS]
    starts += [*(mark.end() for mark in _SEPARATOR.finditer(text)), *(hit.end for hit in cell.hits)][:MOST_CUTS]
    for start in sorted({0, *starts}):
        ends = [piece.start() for piece in pieces if piece.start() > start and _folded(piece[0]) in cuts.after]
        ends = [*ends[:MOST_CUTS], *(mark.start() for mark in [_NEXT_CAPTION.search(text, start + 1)] if mark)]
        for end in sorted({len(text), *ends}):
            part = _trimmed(cell, start, end)
            is_a_caption = text[part.end :].startswith(":")
            if any(map(str.isalnum, part.text)) and len(part.text) <= LONGEST.get(kind, 200) and not is_a_caption:
                yield Candidate(part.text, [part])
                yield from _wrapped(part) if kind in (Kind.TEXT, Kind.NAME) and end == len(text) else ()


def _wrapped(first: TextSlice) -> Iterator[Candidate]:
    """Yield the stretch with the line under it, unless that line has a caption of its own."""
    below = first.cell.below
    if not below or below.gap_below(first.cell) > WRAPPED or ":" in below.text or not below.letters:
        return
    if not (first.cell.before and below.before and abs(first.cell.before.box[0] - below.before.box[0]) < 0.01):
        second = _trimmed(below, 0, len(below.text))
        yield Candidate(f"{first.text} {second.text}", [first, second])


def _trimmed(cell: TextCell, start: int, end: int) -> TextSlice:
    text = cell.text[start:end]
    start += len(text) - len(text.lstrip(_EDGES + ".-"))
    return TextSlice(cell, start, max(start, end - len(text) + len(text.rstrip(_EDGES))))
