"""Which of the small recogniser's words are passed on to PP-OCR's, and which of the two readings then stands."""

import re
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr import scripts
from documents.appliances.ocr.alphabet import FOREIGN, HAN, STAND_INS, UNCLEAR
from documents.appliances.ocr.lines import Read
from documents.appliances.ocr.merging import merged
from documents.appliances.ocr.recognition import Recogniser, Style, stretch_for
from documents.appliances.ocr.small_recognition import STEP, has_run_of, shares_of, steps_of
from documents.appliances.ocr.spelling import Spelling

_SURE = 0.85  # A word with a weaker character is passed on.
_STYLE = Style(32, 0.78, 1)
_LONE = 16  # Steps. A shorter line in which nothing was read may be a lone character.
_BLOT = 0.25  # The share of such a line's steps that makes it a blot instead.
_PLAIN = 0.9  # How sure PP-OCR's recogniser must be of what the small one takes for no Latin writing at all.
_LEGIBLE = 0.75  # The same for a longer line.
_HAN_STEPS, _LATIN_STEPS = 9, 4  # The most that a Chinese character and a Latin one take.
_STAND_IN = re.compile(f"[{STAND_INS}]")
_WORD = re.compile(r"\S+")
_TELLING = re.compile(r"[^\W_]|(?<=\d)[.,](?=\d)")  # The characters that are worth a second reading.

Script = Literal["Latin", "Han", "unknown", "any"]


class Doubt(NamedTuple):
    line: int
    start: int  # In the line's characters.
    end: int
    left: int  # In its steps.
    right: int
    script: Script = "Latin"  # What the small recogniser takes it for.


def whole(number: int, line: Read, script: Script = "Latin") -> Doubt:
    return Doubt(number, 0, len(line.spelling.text), 0, line.spelling.length, script)


def of_line(number: int, line: Read, chances: np.ndarray) -> list[Doubt]:
    """Find the runs of doubtful words in a line. A line with another script is passed on whole."""
    text, length = line.spelling.text, line.spelling.length
    has_stand_in = bool(_STAND_IN.search(text))
    if has_stand_in and has_run_of(HAN + FOREIGN, chances):
        return [whole(number, line, "unknown" if has_run_of(FOREIGN, chances) else "Han")]
    if line.is_rule and line.spelling.legibility < 1:
        return []
    if not text:
        return [whole(number, line)] if length < _LONE and chances[:, 0].min() < _PLAIN else []
    if length < _LONE and steps_of(UNCLEAR, chances) > _BLOT * length:
        return []
    if line.spelling.weakest >= _SURE and not has_stand_in:
        return []
    return [
        Doubt(number, start, end, _gap_at(line, start - 1), _gap_at(line, end))
        for start, end in _doubtful_runs(line.spelling)
    ]


def undoubted(line: Read) -> Read:
    """A line that raised no doubt holds no foreign writing. What looks like such a letter is a blot or a rule."""
    return line._replace(spelling=line.spelling._replace(text=line.spelling.text.replace(FOREIGN, UNCLEAR)))


def _gap_at(line: Read, space: int) -> int:
    """Return the step in the middle of the gap in the ink where a space was read, or the line's nearer end."""
    if not 0 <= space < len(line.spelling.text):
        return 0 if space < 0 else line.spelling.length
    before, here, after = line.spelling.steps[space - 1 : space + 2].tolist()
    clear = ink.runs(~line.inked[STEP * before : STEP * (after + 1)]).tolist()
    if not clear:
        return here
    return before + round(sum(max(clear, key=lambda run: run[1] - run[0])) / 2 / STEP)


def _doubtful_runs(spelling: Spelling) -> list[list[int]]:
    runs: list[list[int]] = []
    for word in _WORD.finditer(spelling.text):
        start, end = word.span()
        if _is_doubtful(word[0], spelling.confidences[start:end]):
            runs.append([runs.pop()[0] if runs and runs[-1][1] + 1 == start else start, end])
    return runs


def _is_doubtful(word: str, confidences: np.ndarray) -> bool:
    if scripts.is_greek_or_cyrillic(word):
        return not confidences.min()  # PP-OCR's recogniser would do worse, unless the script itself is in doubt.
    return bool(_STAND_IN.search(word)) or any(confidences[each.start()] < _SURE for each in _TELLING.finditer(word))


def cut(large: Recogniser, page: np.ndarray, line: Read, doubt: Doubt) -> np.ndarray:
    """Cut out the doubtful words, as narrow as their letters allow."""
    piece = line.strip.between(doubt.left / line.spelling.length, doubt.right / line.spelling.length)
    text = line.spelling.text[doubt.start : doubt.end]
    if not text or _STAND_IN.search(text):
        return large.picture(page, piece, _STYLE)
    return large.picture(page, piece, _STYLE._replace(stretch=stretch_for(len(text), piece.width / piece.height)))


def settled(doubt: Doubt, line: Spelling, second: Spelling, chances: np.ndarray) -> Spelling:
    """Return the line with the better reading of the doubtful words."""
    second = second.stripped()
    steps = doubt.left + (second.steps + 0.5) * (doubt.right - doubt.left) / second.length - 0.5
    second = second._replace(steps=steps, length=line.length)
    if doubt.script == "Latin":
        second = _better(line.part(doubt.start, doubt.end), second)
    elif doubt.script == "unknown" and not _is_all_read(second, chances):
        return line
    return line.part(0, doubt.start).then(second).then(line.part(doubt.end, len(line.text)))


def _is_all_read(second: Spelling, chances: np.ndarray) -> bool:
    """Return whether PP-OCR's recogniser has plainly read what seemed unknown. It passes over letters that it lacks."""
    shares = shares_of(HAN + FOREIGN, chances)
    is_there = shares[second.steps.round().astype(int).clip(0, len(shares) - 1)] > 0.5
    width = sum(_HAN_STEPS if letter >= "\u3000" else _LATIN_STEPS for letter in compress(second.text, is_there))
    return bool(width >= shares.sum() and second.confidences[is_there].mean() > _PLAIN)


def _better(first: Spelling, second: Spelling) -> Spelling:
    if not _STAND_IN.sub("", first.text).strip():
        return second if second.confidence > (_LEGIBLE if len(second.text) > 3 else _PLAIN) else second.part(0, 0)
    if FOREIGN in first.text:  # Such as a Vietnamese letter, which PP-OCR's recogniser may lack too.
        return second._replace(rare_chances=np.ones(len(second.text)))
    if _STAND_IN.search(first.text) or (scripts.is_greek_or_cyrillic(first.text) and second.confidence > _LEGIBLE):
        return second
    return first if scripts.is_greek_or_cyrillic(first.text) else merged(first, second)
