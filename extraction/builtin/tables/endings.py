"""Recognises the labels of sums, which end a table or carry it over a page break."""

from typing import NamedTuple

from documents.appliances.results import Word
from extraction.builtin.lexicon import Lexicon
from extraction.builtin.tables.figures import TextLine, word_tokens
from extraction.builtin.tables.rules import CARRY

SHORTEST_WORD = 4  # Letters. Anything shorter may be a unit or a currency.
RIGHT_PART = 0.4  # Of the page's width. Sums stand to the right of this.
MOST_WORDS = 16


class Ending(NamedTuple):
    is_present: bool = False
    is_all: bool = False  # The label is all that the line says, as it is not in "Total care kit".
    is_carry: bool = False


class Endings(dict[TextLine, Ending]):
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def __missing__(self, line: TextLine) -> Ending:
        ending = self._of(line.words)
        wordy = [
            part
            for part in line.segments
            if any(len(word.text) >= SHORTEST_WORD and word.text.isalpha() for word in part.words)
        ]
        if (
            not ending.is_all and len(wordy) > 1 and wordy[-1].box[0] > RIGHT_PART
        ):  # Sums with other text to their left.
            beside = self._of(wordy[-1].words)
            ending = beside if beside.is_all else ending
        if not ending.is_all and not line.has_amount and len(line.segments) > 2:  # Labels in a row, over their sums.
            ending = max(ending, self._of(line.segments[0].words))
        self[line] = ending
        return ending

    def _of(self, words: list[Word]) -> Ending:
        respell = self.lexicon.respell
        tokens = [
            (start, end, respell(token)) for start, end, token in word_tokens(words[:MOST_WORDS]) if token.isalpha()
        ]
        if not (hits := self.lexicon.find(tokens)):
            return Ending()
        is_all = all(
            len(token) < SHORTEST_WORD or any(hit.start <= start < hit.end for hit in hits)
            for start, _, token in tokens
        )
        return Ending(True, is_all, CARRY in hits[0].levels)
