"""A document as one running text, with its zones, and the way back from an offset to a place on a page."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate

from documents.appliances.layout import union
from documents.appliances.results import PageReading, Word
from extraction.builtin.prose.rules import Fact, Zones
from extraction.findings import Reading
from extraction.parsing import Span, fold
from prompts.fields import Kind

OPENING = 2500  # In characters, like the lengths that follow.
PREAMBLE = 1400
BEFORE_SIGNATURE = 200
AFTER_SIGNATURE = 700

WORD = re.compile(r"\w+")
_WRAPPED_LINE = 7  # A line of fewer words is not part of a paragraph that runs on.
_PAGE_NUMBER = re.compile(
    r"(?i)(?:page |seite |pagina |página )?-? ?\d{1,3} ?(?:(?:of|von|de|di|van|sur|/) ?\d{1,3})? ?-?"
)
_UNDERLINE = re.compile(r"-{4,}")  # Plain-text filings underline so, between the lines of a sentence.
_MARKS = str.maketrans("“”„«»‘’´‐‑–—\n", '"""""\'\'\'---- ')
_SENTENCE_END = re.compile(
    r"""(?=[.!?])(?<!\b\w)(?<!\b\d\d)(?<!\b(?:Co|No|Nr|Mr|Ms|Dr|Jr|Sr|St|CO))(?<!\b(?:Inc|INC|Ltd|LTD|Mrs|Art|Sig|str))
    (?<!\b(?:Corp|CORP))[.!?]["”)]?\s(?=[A-Z\d(“"§])""",
    re.VERBOSE,
)


class RunningText:
    """Words are joined by a space, or by a line break where the layout, and not a paragraph's wrapping, parts them."""

    def __init__(self, pages: list[PageReading], zones: Zones) -> None:
        self.pages = pages
        self.spans: dict[Kind, list[Span]] = {}  # What was found already, since several fields share a kind.
        self._zones = zones
        found = list(_pieces(pages))
        pieces = [piece for _, _, piece in found]
        self._starts = list(accumulate(map(len, pieces), initial=0))[:-1]
        self._words = [(number, word) for number, word, _ in found]
        self.text = "".join(pieces)
        self.plain = plain(self.text)  # Of the same length, for patterns.
        self._sentence_ends = [match.end() for match in _SENTENCE_END.finditer(self.text)]

    def reading(self, start: int, end: int, value: str) -> Reading:
        """Of a value that runs on to the next page, the part on the first."""
        page, words = self._words_at(start, end)
        quote = " ".join(self.text[start:end].split())
        return Reading(value=value, quote=quote, page=page, box=union(word.box for word in words))

    def legibility(self, start: int, end: int) -> float:
        """The OCR's confidence in its weakest word."""
        return min((w.confidence for w in self._words_at(start, end)[1] if w.confidence is not None), default=1.0)

    def sentence(self, start: int, end: int, reach: int) -> range:
        ends = self._sentence_ends
        before, after = bisect_right(ends, start), bisect_left(ends, end)
        first, last = ends[before - 1] if before else 0, ends[after] if after < len(ends) else len(self.text)
        return range(max(first, start - reach), min(last, end + reach))

    def line(self, start: int, end: int, reach: int = 200) -> range:
        lowest, highest = max(start - reach, 0), min(end + reach, len(self.text))
        last = self.text.find("\n", end, highest)
        return range(max(self.text.rfind("\n", lowest, start) + 1, lowest), highest if last < 0 else last)

    def column(self, start: int, end: int, direction: int) -> str:
        """The few lines under (1) or over (-1) a stretch. Signature blocks stand side by side, in any reading order."""
        line = self.line(start, end, 30)
        number, words = self._words_at(line.start, line.stop)
        left, top, right, bottom = union(word.box for word in words)
        height = max(words[0].box[3] - words[0].box[1], 1e-4)
        edge = bottom if direction > 0 else top
        rows: list[list[Word]] = []
        for word in self._column_words(number, start, left - 0.09, max(right, left + 0.2) + 0.03):
            if 0 < (_middle(word) - edge) * direction < 7 * height:
                if not rows or _middle(word) - _middle(rows[-1][0]) > height / 2:
                    rows.append([])
                rows[-1].append(word)
        return "\n".join(plain(" ".join(w.text for w in sorted(row, key=lambda w: w.box[0]))) for row in rows)

    def zone_facts(self, offset: int) -> set[Fact]:
        facts: set[Fact] = {"annex"} if offset >= self._annex else set()
        if offset in self.preamble:
            facts.add("preamble")
        if any(offset in zone for zone in self.openings):
            return facts - {"annex"} | {"opening"}
        index = bisect_right(self.closings, offset, key=lambda zone: zone.start)
        return facts | {"closing" if index and offset in self.closings[index - 1] else "body"}

    @cached_property
    def openings(self) -> list[range]:
        """The start of the document, and the preamble where a letter or a table of contents comes before it."""
        first = range(min(OPENING, self._signatures[0] if self._signatures else len(self.text)))
        if self.preamble.stop <= first.stop:
            return [first]
        return [first, range(max(self.preamble.start - 300, first.stop), self.preamble.stop)]

    @cached_property
    def preamble(self) -> range:
        """The list of the parties."""
        zones = self._zones
        opener = zones.late_preamble.search(self.plain, 0, OPENING) or zones.preamble.search(self.plain, 0, OPENING)
        if not (opener := opener or zones.late_preamble.search(self.plain)):
            return range(0)
        limit = min(opener.end() + PREAMBLE, len(self.text))
        closer = zones.preamble_end.search(self.plain, opener.end(), limit)
        end = closer.start() if closer else limit
        sentence_end = self.sentence(opener.end(), opener.end(), PREAMBLE).stop
        set_as_list = "\n" in self.text[opener.end() : opener.end() + 4]
        return range(opener.start(), end if set_as_list else min(end, sentence_end))

    @cached_property
    def closings(self) -> list[range]:
        zones: list[range] = []
        for mark in self._signatures or [len(self.text) - BEFORE_SIGNATURE]:
            start = (
                zones.pop().start if zones and mark - BEFORE_SIGNATURE <= zones[-1].stop else mark - BEFORE_SIGNATURE
            )
            zones.append(range(max(start, 0), min(mark + AFTER_SIGNATURE, len(self.text))))
        return zones

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(WORD.findall(" ".join(set(self.plain.split()))))

    @cached_property
    def lines(self) -> str:
        return "\n".join(map(plain, self.text.split("\n")))

    @cached_property
    def _signatures(self) -> list[int]:
        """A place and date at the very top is a letter's head."""
        return [match.start() for match in self._zones.closing.finditer(self.lines, min(len(self.text) // 3, 800))]

    @cached_property
    def _annex(self) -> int:
        heading = self._signatures and self._zones.annex.search(self.lines, self._signatures[0])
        return heading.start() if heading else len(self.text)

    def _words_at(self, start: int, end: int) -> tuple[int, list[Word]]:
        touched = self._words[bisect_right(self._starts, start) - 1 : max(bisect_left(self._starts, end), 1)]
        return touched[0][0], [word for number, word in touched if number == touched[0][0]]

    def _column_words(self, page: int, offset: int, left: float, right: float) -> list[Word]:
        index = bisect_right(self._starts, offset)
        nearby = self._words[max(index - 100, 0) : index + 100]
        return sorted((w for number, w in nearby if number == page and left <= w.box[0] <= right), key=_middle)


def plain(text: str) -> str:
    """Lower case, straight quotes, no accents and no line breaks, one character for each."""
    text = text.translate(_MARKS)
    return text.lower() if text.isascii() else text.translate({ord(c): _plain_character(c) for c in set(text)})


@cache
def _plain_character(character: str) -> str:
    folded = fold(character)
    return folded if len(folded) == 1 else character


def _middle(word: Word) -> float:
    return (word.box[1] + word.box[3]) / 2


def _pieces(pages: list[PageReading]) -> Iterator[tuple[int, Word, str]]:
    """Each word with its page, and its text with what parts it from the next."""
    for number, page in enumerate(pages, 1):
        lines = _lines(page)
        for index, line in enumerate(lines):
            yield from ((number, word, f"{word.text} ") for word in line[:-1])
            following = lines[index + 1][0] if index + 1 < len(lines) else None
            last = line[-1].text
            if not _wraps(line, following, lines[max(index - 2, 0) : index + 3]):
                yield number, line[-1], f"{last}\n"
            elif following and last[-1:] in "-\u00ad" and last[-2:-1].isalpha():
                yield number, line[-1], last[:-1] if following.text[:1].islower() else last
            else:
                yield number, line[-1], f"{last} "


def _lines(page: PageReading) -> list[list[Word]]:
    """Runs of words with no column's gap between them, without the page's number."""
    lines: list[list[Word]] = []
    for word in page.words:
        if word.text.startswith("-") and _UNDERLINE.fullmatch(word.text):
            continue
        if not lines or not _follows(lines[-1][-1], word, page.aspect):
            lines.append([])
        lines[-1].append(word)
    for end in (-1, 0):
        if lines and _PAGE_NUMBER.fullmatch(" ".join(word.text for word in lines[end])):
            del lines[end]
    return lines


def _follows(word: Word, following: Word, aspect: float) -> bool:
    """Justified text stretches its spaces, so only a gap of more than the line's height parts two columns."""
    _, top, right, bottom = word.box
    start, upper, _, lower = following.box
    return top <= (upper + lower) / 2 <= bottom and abs(start - right) * aspect < 1.3 * (bottom - top)


def _wraps(line: list[Word], following: Word | None, around: list[list[Word]]) -> bool:
    """Whether the next word is on a new line only because this one was full."""
    last = line[-1].box
    if following is None:
        return len(line) >= _WRAPPED_LINE and line[-1].text[-1:] not in ".:"
    if following.text[:1].islower() and len(line) > 3:
        return True
    margin = max(other[-1].box[2] for other in around)
    full = last[2] + 1.5 * (following.box[2] - following.box[0]) + 0.02 > margin
    return len(line) >= _WRAPPED_LINE and full and 0 < following.box[1] - last[1] < 1.9 * (last[3] - last[1])
