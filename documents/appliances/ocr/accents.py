"""Finds the words whose letters a network may have got wrong with full confidence.

PP-OCR's recogniser has seen few letters from outside western Europe, so it drops their marks, or whole letters. The
small chance that it leaves for such a letter is still far above that of a plain one.
"""

import re
import unicodedata
from statistics import median

import numpy as np

from documents.appliances import ink
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip
from documents.appliances.results import Word

# Chances of a rare letter that are too high for a plain one: where the page has such letters, and where it is crisp.
_SUSPECT, _SUSPECT_ALONE = 0.002, 0.01
_CRISP = 0.995  # The median confidence of a page's words.
_SURE_OF_CARON = 0.01
_SURE = 0.9
_EASTERN = re.compile("[\u0100-\u0130\u0132-\u0151\u0154-\u024f]")
_CZECH = re.compile("[čěňřšůýžťďľ]", re.I)
_CARONS = {"t": "ť", "l": "ľ", "d": "ď"}  # Their caron looks like an apostrophe.
_HAS_TAIL = re.compile(r"[fgjpqyJQß,;()/@|_\[\]§\u0326-\u0328]")
_LOOSE_CARON = re.compile(r"[tldLťľď]['’]")
_VIETNAMESE = re.compile("[ơư]", re.I)  # The network lacks most of the letters that come with these.
_LOOKS_GREEK = re.compile(r"[ABEFHIKMNOPTXYZ.,&-]+")
_GREEK_LEGAL_FORM = re.compile(r"A\.?E\.?|I\.?K\.?E\.?|O\.?E\.?|E\.E\.?|A\.?E\.?B\.?E\.?|A\.?B\.?E\.?E\.?")


def eastern_places(text: str) -> list[int]:
    return [letter.start() for letter in _EASTERN.finditer(text)]


def with_carons(spelling: Spelling) -> Spelling:
    """In a Czech or Slovak line, gives t, l and d the caron that the network thought possible."""
    if not _CZECH.search(spelling.text):
        return spelling
    letters, chances, confidences = list(spelling.text), spelling.rare_chances.copy(), spelling.confidences.copy()
    for index, (letter, rare) in enumerate(zip(spelling.text, spelling.rare_letters, strict=True)):
        if _CARONS.get(letter) == rare and chances[index] >= _SURE_OF_CARON:
            confidences[index] = min(1, confidences[index] + chances[index])
            letters[index], chances[index] = rare, 0
    return spelling._replace(text="".join(letters), confidences=confidences, rare_chances=chances)


def with_tails_noted(spelling: Spelling, strip: Strip, page: np.ndarray) -> Spelling:
    """In an eastern European line, notes a missed letter wherever ink hangs below letters that have no tail.

    Such a hook or comma lies at the edge of what the network is shown.
    """
    if not _EASTERN.search(spelling.text):
        return spelling
    marks = ink.marks(strip.cut(page))
    inked = marks.mean(axis=1)
    top, baseline = np.flatnonzero(inked >= 0.4 * inked.max())[[0, -1]].tolist()
    below = marks[baseline + round(0.2 * (baseline - top)) + 1 : baseline + round(0.35 * (baseline - top)) + 2]
    columns, chances = (spelling.steps + 0.5) * marks.shape[1] / spelling.length, spelling.rare_chances.copy()
    for middle in ink.runs(below.sum(axis=0) > 0).mean(axis=1):
        index = int(np.abs(columns - middle).argmin())
        if not _HAS_TAIL.search(unicodedata.normalize("NFD", spelling.text[max(0, index - 1) : index + 2])):
            chances[index - (index > 0 and spelling.text[index] == " ")] = 1
    return spelling._replace(rare_chances=chances)


def misspelt(words: list[Word], rare_chances: list[float]) -> list[Word]:
    """Return the words whose letters are doubtful. They come line by line, with their chances of a missed letter."""
    lettered = [index for index, word in enumerate(words) if _is_lettered(word.text)]
    if not lettered:
        return []
    texts, confidences = ([getattr(words[index], name) for index in lettered] for name in ("text", "confidence"))
    has_eastern = any(_EASTERN.search(text) and sure > _SURE for text, sure in zip(texts, confidences, strict=True))
    suspect = _SUSPECT if has_eastern else _SUSPECT_ALONE if median(confidences) > _CRISP else 1
    greek_forms = {index for index, word in enumerate(words) if _GREEK_LEGAL_FORM.fullmatch(word.text)}
    vietnamese = {index for index, word in enumerate(words) if _VIETNAMESE.search(word.text)}
    found = []
    for index in lettered:
        text, _, confidence = words[index]
        is_unsure = (confidence or 0) < _SURE and bool(_EASTERN.search(text) or (has_eastern and not text.isascii()))
        before_greek_form = not greek_forms.isdisjoint((index + 1, index + 2))
        is_greek = before_greek_form and _LOOKS_GREEK.fullmatch(text)
        is_vietnamese = not vietnamese.isdisjoint(range(index - 3, index + 4))
        misses_mark = rare_chances[index] > suspect or (has_eastern and _LOOSE_CARON.search(text))
        if is_greek or is_vietnamese or is_unsure or misses_mark:
            found.append(words[index])
    return found


def _is_lettered(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 1 and not any(map(str.isdecimal, text))
