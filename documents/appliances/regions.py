"""Merges a page's text layer with what OCR has read in the regions that the layer does not cover."""

from bisect import bisect
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from documents.appliances import layout, markdown, reasons
from documents.appliances.results import Box, Collage, Mark, PageReading, Region, Word

UNNAMED = "\ufffd"
_SURE = 0.8
_MOST_LOST_LETTERS = 40  # An illegible collage with more sends its page to OCR. One with fewer shows a signature.
_WORD_SHAPED = 2  # Width over height from which an overruled word has several letters.
_AGREEMENT = 0.7  # The share of a garbled word's named characters that OCR must confirm.
_LONGEST_LIGATURE = 3
_LOOK_ALIKES = str.maketrans("OoIl|", "00111")
_SAID_OF_A_LOGO = ("misspelt", "stamp")
_WHOLE_PAGE = Mark("logo", (0, 0, 1, 1))


def composed(reading: PageReading) -> PageReading:
    """Put the reading's words into reading order, and give it their markdown."""
    reading.words, reading.markdown = markdown.compose(reading.words, reading.aspect)
    return reading


def without_ocr(collage: Collage) -> PageReading | None:
    """Return the text layer's reading if it lacks no more than a logo."""
    return None if collage.letters else _completed(collage.layer, [], [])


def _completed(layer: PageReading, words: list[Word], marks: list[Mark]) -> PageReading:
    """Add what OCR has seen to the layer. A picture in which it has seen no word is no logo."""
    kept = [mark for mark in layer.marks if mark.kind != "logo" or any(_is_in(word, [mark]) for word in words)]
    layer.words, layer.marks = layer.words + words, kept + marks
    return composed(layer)


def merged(collage: Collage, seen: PageReading) -> PageReading | None:
    """Return the page's reading, given that of its collage. Return None if OCR must read all of the page."""
    is_illegible = seen.status != "ok" and collage.letters > _MOST_LOST_LETTERS
    is_illegible |= seen.reason == reasons.UNKNOWN_SCRIPT and collage.letters > 0
    if is_illegible or seen.rotation or any(word.confidence is None for word in seen.words):
        return without_ocr(collage)
    layer = collage.layer
    words = [word._replace(box=box) for word in seen.words if (box := _on_page(word.box, collage.regions))]
    marks = [mark._replace(box=box) for mark in seen.marks if (box := _on_page(mark.box, collage.regions))]
    drawings = [mark for mark in layer.marks if mark.kind == "logo"] if collage.letters else [_WHOLE_PAGE]
    words = [word for word in words if _is_plainly_a_word(word) or not _is_in(word, drawings)]
    marks = [mark for mark in marks if mark.kind in _SAID_OF_A_LOGO or not _is_in(mark, drawings)]
    if any(_is_unread(mark, words, layer.aspect) for mark in layer.marks if mark.kind == "overruled"):
        return None
    added, downwards = [], sorted(layer.words, key=_top)
    for word in _mended(collage.garbled, words, layer.aspect):
        rivals = [other for other in _level_with(word, downwards) if _share_a_place(word.box, other.box)]
        is_repeated = any(_spelling(word.text) in _spelling(other.text) for other in rivals)
        if not rivals:
            added.append(word)
        elif (word.confidence or 0) >= _SURE and not is_repeated:
            return None  # A picture says one thing, and text on top of it another.
    layer.needs_proofreading = seen.needs_proofreading and bool(added)
    return _completed(layer, added, marks)


def _on_page(box: Box, regions: list[Region]) -> Box | None:
    """Move a box from the collage to the page. It belongs to the region that holds its middle."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    for (left, top, right, bottom), place in regions:
        if place[0] <= x <= place[2] and place[1] <= y <= place[3]:
            across, down = (right - left) / (place[2] - place[0]), (bottom - top) / (place[3] - place[1])
            start, end = (round(min(right, max(left, left + (edge - place[0]) * across)), 5) for edge in box[::2])
            upper, lower = (round(min(bottom, max(top, top + (edge - place[1]) * down)), 5) for edge in box[1::2])
            return start, upper, end, lower
    return None


def _is_in(found: Word | Mark, marks: list[Mark]) -> bool:
    return any(layout.overlap(found.box, mark.box) for mark in marks)


def _is_plainly_a_word(word: Word) -> bool:
    """Return whether it is more than a part of a drawing that passes for a letter or two."""
    is_sure = (word.confidence or 0) >= _SURE
    return sum(map(str.isalnum, word.text)) >= (2 if is_sure else 4) or (is_sure and word.text == "&")


def _is_unread(overruled: Mark, words: list[Word], aspect: float) -> bool:
    left, top, right, bottom = overruled.box
    is_long = (right - left) * aspect > _WORD_SHAPED * (bottom - top)
    return is_long and not any(layout.overlap(overruled.box, word.box) for word in words)


def _top(word: Word) -> float:
    return word.box[1]


def _level_with(word: Word, downwards: list[Word]) -> list[Word]:
    """Return those of the sorted words that start at a height from which they could share the word's place."""
    _, top, _, bottom = word.box
    return downwards[bisect(downwards, top - 2 * (bottom - top), key=_top) : bisect(downwards, bottom, key=_top)]


def _share_a_place(one: Box, other: Box) -> bool:
    """Return whether two words of about one size overlap. A watermark has no rival."""
    height, its_height = one[3] - one[1], other[3] - other[1]
    return height < 2 * its_height and its_height < 2 * height and layout.overlap(one, other)


def _spelling(text: str) -> str:
    return text.translate(_LOOK_ALIKES).lower()


def _mended(garbled: list[Word], seen: list[Word], aspect: float) -> Iterator[Word]:
    """Yield the words that OCR has seen. Where it confirms garbled ones, yield those with their gaps filled instead."""
    for segment in (segment for line in layout.lines(garbled, aspect) for segment in line.segments):
        there = sorted((word for word in seen if layout.overlap(word.box, segment.box)), key=lambda word: word.box[0])
        if filled := _filled(segment.words, there):
            seen = [word for word in seen if word not in there]
            yield from filled
    yield from seen


def _filled(garbled: list[Word], seen: list[Word]) -> list[Word] | None:
    """Fill in the glyphs without a name from what OCR has seen, or return None if it has seen other words.

    A gap that OCR has seen nothing in stays, and its word has no confidence to speak of.
    """
    named, read = ("".join(word.text for word in words) for words in (garbled, seen))
    characters, confirmed, start, first = list(named), 0, 0, 0
    for match in Levenshtein.opcodes(*(text.translate(_LOOK_ALIKES) for text in (named, read))).as_matching_blocks():
        said, shown = named[start : match.a], read[first : match.b]
        if said == UNNAMED and 0 < len(shown) <= _LONGEST_LIGATURE:
            characters[start] = shown
        elif len(said) == len(shown):
            characters[start : match.a] = [b if a == UNNAMED else a for a, b in zip(said, shown, strict=True)]
        if any(map(str.isdecimal, said)) and any(map(str.isdecimal, shown)):
            return None  # The layer names another digit than the page shows.
        confirmed, start, first = confirmed + match.size, match.a + match.size, match.b + match.size
    if seen and confirmed < _AGREEMENT * (len(named) - named.count(UNNAMED)):
        return None
    confidence = min((word.confidence or 0 for word in seen), default=0)
    words = []
    for word in garbled:
        text, characters = "".join(characters[: len(word.text)]), characters[len(word.text) :]
        words.append(word if UNNAMED not in word.text else Word(text, word.box, 0 if UNNAMED in text else confidence))
    return words
