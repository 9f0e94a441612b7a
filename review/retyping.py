"""A page's text as a person edits it: one line per printed line, with a wide gap written as two or more spaces."""

import re
from difflib import SequenceMatcher
from itertools import zip_longest

from documents.appliances.layout import Line, lines
from documents.appliances.results import Box, PageReading, Word
from documents.models import Filing, Transcript

CORRECTED = "corrected by a person"
TYPED = "typed by a person"  # From nothing, so its boxes show the order of its words, and not where they are printed.
GAP = "    "
MARGIN, LINE_PITCH, LEAST_COLUMNS = 0.06, 0.02, 90
_WORD = re.compile(r"\S+")


def editable_text(reading: PageReading) -> str:
    return "\n".join(map(_text_of, lines(reading.words, reading.aspect))) if reading.words else reading.markdown


def transcript_of(text: str, former: Transcript, filing: Filing) -> Transcript:
    typed = [line.rstrip() for line in text.replace("\t", GAP).splitlines()]
    before = former.reading()
    printed = lines(before.words, before.aspect) if former.model != TYPED else []
    words = _fitted([line for line in typed if line], printed) if printed else _set_in_columns(typed)
    reading = PageReading(
        status="ok" if words else "blank",
        source=before.source if printed else "ocr",  # What is left of a text layer is still compared with the pixels.
        markdown="\n".join(typed).strip(),
        words=words,
        aspect=before.aspect,
        rotation=before.rotation,
        outline=before.outline,
        needs_proofreading=before.needs_proofreading,
        marks=[mark for mark in before.marks if mark.kind != "misspelt"],  # Typing removes no stamp or stroke.
    )
    transcript = Transcript.of(reading, page=former.page, appliance="person", model=CORRECTED if printed else TYPED)
    transcript.filing = filing
    return transcript


def _text_of(line: Line) -> str:
    return GAP.join(segment.text for segment in line.segments)


def _fitted(typed: list[str], printed: list[Line]) -> list[Word]:
    """Give typed lines boxes: each takes that of the printed line it replaces, or follows the one before."""
    words: list[Word] = []
    place = _moved(printed[0].box, -1)
    matcher = SequenceMatcher(None, [_text_of(line) for line in printed], typed, autojunk=False)
    for _, start, end, typed_start, typed_end in matcher.get_opcodes():
        for text, line in zip_longest(typed[typed_start:typed_end], printed[start:end]):
            place = line.box if line else _moved(place, 1)
            if text and line and len(text.split()) == len(line.words):
                words += map(_respelled, line.words, text.split())
            elif text:
                words += _spread(text, place, len(text))
    return words


def _respelled(word: Word, text: str) -> Word:
    return word if word.text == text else Word(text, word.box)


def _moved(box: Box, by_lines: int) -> Box:
    left, top, right, bottom = box
    shift = min(max(by_lines * (bottom - top), -top), 1 - bottom)
    return left, top + shift, right, bottom + shift


def _set_in_columns(typed: list[str]) -> list[Word]:
    columns = max([LEAST_COLUMNS, *map(len, typed)])
    pitch = min(LINE_PITCH, (1 - 2 * MARGIN) / max(len(typed), 1))
    places = ((MARGIN, MARGIN + n * pitch, 1 - MARGIN, MARGIN + (n + 0.65) * pitch) for n in range(len(typed)))
    return [word for text, place in zip(typed, places, strict=True) for word in _spread(text, place, columns)]


def _spread(text: str, place: Box, columns: int) -> list[Word]:
    left, top, right, bottom = place
    step = (right - left) / columns
    return [Word(m[0], (left + m.start() * step, top, left + m.end() * step, bottom)) for m in _WORD.finditer(text)]
