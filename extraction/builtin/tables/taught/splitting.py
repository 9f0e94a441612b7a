"""Shares the words of one line out among a table's strips."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from documents.appliances.results import Box, Word
from extraction.builtin.tables.figures import CURRENCY, Figure, TextLine, overlap
from extraction.builtin.tables.knowledge import Strip
from extraction.labels import LOOSE_KINDS
from extraction.parsing import squash
from prompts.catalog import FieldSpec
from prompts.fields import NUMERIC, Kind

# In page widths:
ALIGNED = 0.012
NEAR = 0.035  # The widest gap between a strip and what belongs to it.
GUTTER = 0.015  # Text may grow until it is this near the next strip.
LONGEST_MARK = 3  # Characters.


@dataclass
class SplitLine:
    """Strips are named by their index."""

    line: TextLine
    words: dict[int, list[Word]] = field(default_factory=dict)
    figures: dict[int, Figure] = field(default_factory=dict)
    strays: list[Word] = field(default_factory=list)

    def text(self, strip: int) -> str:
        return " ".join(word.text for word in self.words.get(strip, ()))


class Splitter:
    def __init__(self, spec: FieldSpec, strips: Sequence[Strip]) -> None:
        self.strips = strips
        self.kinds = [spec.columns[strip.column].kind if strip.column else None for strip in strips]
        self.numeric = {at for at, strip in enumerate(strips) if self.kinds[at] in NUMERIC or strip.has_figures}
        self.texts = {at for at, kind in enumerate(self.kinds) if kind in LOOSE_KINDS and not strips[at].prefix}
        self.on_key_line = [at for at, strip in enumerate(strips) if strip.on_key_line]
        self.elsewhere = [at for at in range(len(strips)) if self._shows_on_other_lines(at)]
        self.reach = [self._reach(at) for at in range(len(strips))]
        self._split: dict[tuple[int, bool], SplitLine] = {}

    def split(self, line: TextLine, *, is_key_line: bool = True) -> SplitLine:
        if (line.index, is_key_line) not in self._split:
            result, among = SplitLine(line), self.on_key_line if is_key_line else self.elsewhere
            self._share_figures(result, among)
            self._share_words(result, among)
            self._split[line.index, is_key_line] = result
        return self._split[line.index, is_key_line]

    def mark_of(self, split: SplitLine, figure: Figure) -> str:
        """The letters or the sign that say which way a figure counts: in a strip of their own, or right after it."""
        if givers := [at for at, strip in enumerate(self.strips) if strip.gives_sign]:
            return squash(split.text(givers[0])) or split.text(givers[0])
        return mark_after(split.line, figure)

    def _shows_on_other_lines(self, at: int) -> bool:
        strip = self.strips[at]
        is_under_text = any(overlap(self.strips[text].box, strip.box) > ALIGNED for text in self.texts)
        return at in self.texts or (not strip.prefix and not is_under_text)

    def _reach(self, at: int) -> Box:
        """A text may be longer than any that the example had."""
        strip = self.strips[at]
        if at not in self.texts:
            return strip.box
        edge = min((other.left for other in self.strips if other.on_key_line and other.left > strip.right), default=1)
        return strip.left, 0, max(strip.right, edge - GUTTER), 0

    def _share_figures(self, result: SplitLine, among: list[int]) -> None:
        taken: set[int] = set()
        for figure in sorted(result.line.figures, key=lambda figure: figure.is_fragment) if among else ():
            shared = {at: overlap(self.strips[at].box, figure.box) for at in among}
            if figure.words & taken or sum(shared[at] > 0 for at in self.numeric.intersection(among)) > 1:
                continue
            aligned = [at for at in among if at in self.numeric and _is_aligned(self.strips[at], figure.box)]
            best = max(aligned or among, key=shared.__getitem__)
            is_there = bool(aligned) or (shared[best] > -NEAR and not figure.in_prose)
            if best not in self.numeric or not is_there:
                continue
            rival = result.figures.get(best)
            if not rival or shared[best] > overlap(self.strips[best].box, rival.box):
                result.figures[best] = figure
                taken |= figure.words

    def _share_words(self, result: SplitLine, among: list[int]) -> None:
        owners = {word: at for at, figure in result.figures.items() for word in figure.words}
        for segment in result.line.segments:
            previous = None
            for word in segment.words:
                previous = owners[id(word)] if id(word) in owners else self._owner(word, previous, among)
                (result.strays if previous is None else result.words.setdefault(previous, [])).append(word)

    def _owner(self, word: Word, previous: int | None, among: list[int]) -> int | None:
        """The strip of a word that follows, with no wide gap, one of the strip `previous`."""
        is_running = previous is not None and previous not in self.numeric and not self.strips[previous].is_one_word
        if not is_running and CURRENCY.fullmatch(word.text) and Kind.CURRENCY not in self.kinds:
            return None
        has_digit = any(map(str.isdecimal, word.text))
        open_to_it = [at for at in among if has_digit or at not in self.numeric or not self.strips[at].column]
        if previous is not None and self.strips[previous].is_one_word:
            open_to_it = [at for at in open_to_it if self.strips[at].left > self.strips[previous].left] or open_to_it
        if not open_to_it:
            return None
        best = max(open_to_it, key=lambda at: overlap(self.reach[at], word.box))
        has_reached_text = among is self.on_key_line and best in self.texts and previous not in self.texts
        has_reached_text = has_reached_text and word.box[0] > self.strips[best].left
        if is_running and not has_reached_text and not self._opens(best, word):
            return previous
        return best if overlap(self.reach[best], word.box) > -NEAR else None

    def _opens(self, at: int, word: Word) -> bool:
        """Whether a word that touches another cell's text begins the cell of this strip."""
        strip = self.strips[at]
        if at in self.texts:
            return abs(strip.left - word.box[0]) < ALIGNED / 2
        return not strip.is_unseen and _is_aligned(strip, word.box)


def mark_after(line: TextLine, figure: Figure) -> str:
    """The letters in a figure's own words, or else a short word or a plus that follows it closely."""
    own = [at for at, word in enumerate(line.words) if id(word) in figure.words]
    following = [word for word in line.words[own[-1] + 1 : own[-1] + 3] if not CURRENCY.fullmatch(word.text)][:1]
    texts = [CURRENCY.sub("", line.words[at].text) for at in own]
    texts += [
        word.text
        for word in following
        if len(word.text) <= LONGEST_MARK
        and word.box[0] - figure.box[2] < NEAR
        and not any(map(str.isdecimal, word.text))
    ]
    return "".join(letter for letter in "".join(texts).lower() if letter.isalpha() or letter == "+")


def _is_aligned(strip: Strip, box: Box) -> bool:
    is_flush = min(abs(strip.left - box[0]), abs(strip.right - box[2])) < ALIGNED
    return overlap(strip.box, box) > 0 and (is_flush or (strip.left < box[0] and box[2] < strip.right))
