"""Settles which words are Latin, Greek or Cyrillic, and spells each in the letters of its own script."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from documents.appliances.ocr import accents, alphabet
from documents.appliances.ocr.small_recognition import CLASSES, spelt
from documents.appliances.ocr.spelling import Spelling

_SURE = 0.8
_WORD = re.compile(r"[^\W\d_]+")
_IN_A_CODE = re.compile(r"[A-Z]+[-/]?\d|\d[-/]?[A-Z]+|@|www\.|://")
_ALWAYS_LATIN = {"IBAN"}  # Its letters are all Greek as well.


class Script(NamedTuple):
    classes: frozenset[str]  # Of the recogniser.
    to_letters: dict[int, int]


def _script(own: str, shared: dict[str, str]) -> Script:
    return Script(frozenset(own) | frozenset(shared.values()), {ord(c): ord(letter) for letter, c in shared.items()})


LATIN, GREEK, CYRILLIC = "Latin", "Greek", "Cyrillic"
_SCRIPTS = {
    LATIN: _script(alphabet.LATIN, {}),
    GREEK: _script(alphabet.GREEK, alphabet.SHARED_GREEK),
    CYRILLIC: _script(alphabet.CYRILLIC, alphabet.SHARED_CYRILLIC),
}
_LETTERS = frozenset(alphabet.LATIN + alphabet.GREEK + alphabet.CYRILLIC)
_NOT_LATIN = re.compile(f"[{alphabet.GREEK}{alphabet.CYRILLIC}]")
_ALLOWED = {
    name: np.array([c in script.classes or c not in _LETTERS for c in CLASSES]) for name, script in _SCRIPTS.items()
}
_UKRAINIAN = frozenset("IiÏï")  # Shared with Cyrillic, but far more often a sign of Latin.


def is_greek_or_cyrillic(text: str) -> bool:
    return any("\u0370" <= character < "\u0500" for character in text)


def spell(lines: list[np.ndarray]) -> list[Spelling]:
    """Spell the lines of one page from the recogniser's chances."""
    spellings = _without_stray_accents(list(map(spelt, lines)))
    if not any(_NOT_LATIN.search(spelling.text) for spelling in spellings):
        return spellings
    page = _words_by_script(spellings)
    others = sorted((name for name in (GREEK, CYRILLIC) if page[name]), key=lambda name: -page[name])
    if not others:
        return [_doubting_other_letters(spelling) for spelling in spellings]
    if page[others[0]] > 10 * page[others[-1]]:
        others.pop()
    ranked = sorted([LATIN, *others], key=lambda name: -page[name])
    return [_in_scripts(chances, spelling, ranked) for chances, spelling in zip(lines, spellings, strict=True)]


def _without_stray_accents(spellings: list[Spelling]) -> list[Spelling]:
    """On a page with no sure eastern European letter, take such an accent for a speck, and doubt it wholly."""
    places = [(each, at) for each in spellings if not each.text.isascii() for at in accents.eastern_places(each.text)]
    if not any(spelling.confidences[at] > _SURE for spelling, at in places):
        for spelling, at in places:
            spelling.confidences[at] = 0
    return spellings


def _words_by_script(spellings: list[Spelling]) -> Counter[str]:
    """Count the words that were read with confidence and leave no doubt about their script."""
    counts: Counter[str] = Counter()
    is_either = False  # Greek or Cyrillic.
    for spelling in spellings:
        for word in _WORD.finditer(spelling.text):
            is_telling = len(word[0]) > 3 or len(_NOT_LATIN.findall(word[0])) > 1
            if is_telling and spelling.confidences[word.start() : word.end()].min() > _SURE:
                fitting = [name for name, script in _SCRIPTS.items() if script.classes.issuperset(word[0])]
                counts.update(fitting if len(fitting) == 1 else ())
                is_either |= fitting == [GREEK, CYRILLIC]
    counts[GREEK] += is_either and not counts[CYRILLIC]
    return counts


def _fitting(word: str, scripts: list[str]) -> list[str]:
    """Return those of the scripts that have most of the word's letters."""
    counts = [
        sum(letter in _SCRIPTS[name].classes and not (name == CYRILLIC and letter in _UKRAINIAN) for letter in word)
        for name in scripts
    ]
    return [name for name, count in zip(scripts, counts, strict=True) if count == max(counts)]


def _doubting_other_letters(spelling: Spelling) -> Spelling:
    """On a page with no sure word of another script, such a letter is more likely a misreading."""
    is_other = np.array([bool(_NOT_LATIN.match(letter)) for letter in spelling.text], bool)
    return spelling._replace(confidences=np.where(is_other, 0, spelling.confidences))


def _in_scripts(chances: np.ndarray, spelling: Spelling, ranked: list[str]) -> Spelling:
    """Spell a line again, each word in one script. `ranked` are the page's, the most used first."""
    words = list(_WORD.finditer(spelling.text))
    fitting = [[LATIN] if _is_code(word) else _fitting(word[0], ranked) for word in words]
    # A word that fits several takes the script of the nearest one that does not.
    settled = [index for index, names in enumerate(fitting) if len(names) == 1 and not _is_code(words[index])]
    by_step, chances = np.full(len(chances), LATIN, object), chances.copy()
    for index, word in enumerate(words):
        near = [fitting[other][0] for other in sorted(settled, key=lambda other: abs(other - index))]
        name = next(name for name in near + ranked if name in fitting[index])
        steps = slice(max(0, spelling.steps[word.start()] - 1), spelling.steps[word.end() - 1] + 2)
        by_step[steps] = name
        written = chances[steps, 1:]
        allowed = written * _ALLOWED[name][1:]
        written[:] = allowed * (written.sum(axis=1, keepdims=True) / (allowed.sum(axis=1, keepdims=True) + 1e-4))
    spelling = spelt(chances)
    letters = zip(spelling.text, by_step[spelling.steps], strict=True)
    text = "".join(letter.translate(_SCRIPTS[name].to_letters) for letter, name in letters)
    return spelling._replace(text=text)


def _is_code(word: re.Match[str]) -> bool:
    """Return whether Latin-looking letters belong to a number such as a VAT id, or to an address on the net."""
    text = word.string
    token = text[text.rfind(" ", 0, word.start()) + 1 :].split(" ")[0]
    return word[0].isascii() and (word[0] in _ALWAYS_LATIN or bool(_IN_A_CODE.search(token)))
