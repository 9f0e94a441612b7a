"""Finds a known name or address on a page, give or take what OCR gets wrong."""

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import MAY_BE_MISREAD, UNSURE, DocumentText, TextCell
from extraction.parsing import squash

SAME_SPELLING = 82  # Of 100.
SHORTEST_REPAIRED = 6  # Letters. A shorter name must be printed as it is known.
LETTERS_PER_SLIP = 5
_LOOK_ALIKES = str.maketrans("l1058", "iiosb")


def find_text(document: DocumentText, value: str) -> Candidate | None:
    """Return the first place where the page says this, as a candidate with the known spelling."""
    wanted, (text, places) = squash(value), document.letters_and_places
    if not wanted or len(wanted) > len(text):
        return None
    start = text.find(wanted)
    if start < 0 and len(wanted) >= SHORTEST_REPAIRED:
        start = text.translate(_LOOK_ALIKES).find(wanted.translate(_LOOK_ALIKES))
    if start >= 0:
        end = start + len(wanted)
    elif len(wanted) >= SHORTEST_REPAIRED and (
        match := fuzz.partial_ratio_alignment(wanted, text, score_cutoff=SAME_SPELLING)
    ):
        start, end = match.dest_start, match.dest_end
    else:
        return None
    stretches: dict[TextCell, TextSlice] = {}
    for cell, offset in places[start:end]:
        stretches[cell] = TextSlice(cell, stretches[cell].start if cell in stretches else offset, offset + 1)
    found = Candidate(value, [_whole_words(part) for part in stretches.values()])
    is_on_one_page = found.cell.page == found.parts[-1].cell.page
    return found if is_on_one_page and may_say(document, found, value) else None


def may_say(document: DocumentText, found: Candidate, value: str, *, printed: str | None = None) -> bool:
    """Say whether the candidate, or the part of it that is `printed`, is this value, or a misreading of it.

    Where the reader is sure of its letters, or many in a row differ, a similar name is another name.
    """
    wanted, read = squash(value), squash(printed or found.quote)
    if wanted == read or document.pages[found.cell.page - 1].source != "ocr":
        return wanted == read
    if wanted.translate(_LOOK_ALIKES) == read.translate(_LOOK_ALIKES):
        return True
    edits = Levenshtein.editops(wanted, read)
    slips = [edit.src_pos for edit in edits]
    are_scattered = all(later - slip > 8 for slip, later in zip(slips, slips[3:], strict=False))
    replaced = (wanted[edit.src_pos] + read[edit.dest_pos] for edit in edits if edit.tag == "replace")
    surest = UNSURE if any(pair.isdecimal() for pair in replaced) else MAY_BE_MISREAD  # Another house number.
    return are_scattered and len(slips) < len(wanted) / LETTERS_PER_SLIP and found.confidence < surest


def overlap(one: Candidate, other: Candidate) -> bool:
    return any(a.cell is b.cell and a.start < b.end and b.start < a.end for a in one.parts for b in other.parts)


def _whole_words(part: TextSlice) -> TextSlice:
    cell, start, end = part
    while cell.text[start - 1 : start].isalpha():
        start -= 1
    while cell.text[end : end + 1].isalpha():
        end += 1
    return TextSlice(cell, start, end)
