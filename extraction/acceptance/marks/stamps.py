"""Finds stamps and watermarks that say a document is cancelled or not the real one."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from statistics import median

from rapidfuzz.distance import Levenshtein

from documents.appliances import layout
from documents.appliances.results import Mark, PageReading, Spot, SpotReading
from extraction.acceptance.marks import reasons
from extraction.acceptance.marks.vocabulary import listed
from extraction.parsing import fold, squash

SpotReader = Callable[[list[Spot]], list[SpotReading]]

_MEANINGS = {"cancelled": reasons.CANCELLED, "not_final": reasons.NOT_FINAL}
_LARGE, _HUGE = 1.5, 3  # Times the height of the page's usual text.
_LONGEST_PHRASE = 3  # In words.
_LONG_WORD = 7  # From this many letters, a stamp's word is still known with one of them misread.
_LOGO = 0.05  # The largest share of a page that a logo takes.
_HEAD, _FOOT = 0.15, 0.88  # A picture that lies wholly above or below these is a logo, and is not read.
_MOST_PICTURES = 24  # The pages of a long document repeat their pictures.
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.])")
_STATUS = re.compile(r"\b(statu[st]|stato|estado)\b", re.I)
_LETTERS = re.compile(r"[^\W\d_]+")


def stamp_problems(pages: Sequence[PageReading], read_spots: SpotReader) -> list[str]:
    marks, unread = [mark for page in pages for mark in page.marks], _unread_pictures(pages)
    marks += [Mark("picture", spot.box, seen.text) for spot, seen in zip(unread, read_spots(unread), strict=False)]
    found = {name for mark in marks if mark.kind == "stamp" for name in _lists_on_stamp(mark.text)}
    found |= {name for mark in marks if mark.kind == "picture" for name in _lists_in_picture(mark)}
    found |= {name for page in pages for name in _lists_in_level_text(page)}
    return [problem for name, problem in _MEANINGS.items() if name in found]


def _unread_pictures(pages: Sequence[PageReading]) -> list[Spot]:
    """The first and the last pages come first, and a picture that stands at one place on several is read once."""
    spots: dict[object, Spot] = {}
    for number, page in sorted(enumerate(pages, 1), key=lambda each: min(each[0], len(pages) + 1 - each[0])):
        for mark in page.marks:
            if mark.kind == "picture" and not mark.text and mark.box[3] > _HEAD and mark.box[1] < _FOOT:
                spots.setdefault(mark.box, Spot.on(number, page, mark.box, is_picture=True))
    return list(spots.values())[:_MOST_PICTURES]


def _words(text: str) -> list[str]:
    """The words without their numbers. Letters that are spaced out make one word."""
    words = _LETTERS.findall(fold(text))
    return ["".join(words)] if words and all(len(word) == 1 for word in words) else words


def _phrases(words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each short run of words, joined, and the words that it leaves."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            yield "".join(words[start:end]), words[:start] + words[end:]


def _is_nearly(phrase: str, name: str) -> bool:
    long = (word for word in listed(name) if len(word) >= _LONG_WORD and len(phrase) >= _LONG_WORD - 1)
    return phrase in listed(name) or any(Levenshtein.distance(phrase, word, score_cutoff=1) <= 1 for word in long)


def _lists_on_stamp(text: str) -> set[str]:
    """Return the word lists that a stamp's text belongs to.

    Any word of a stamp can cancel. A word for a draft may be part of a name, so it must stand alone.
    """
    phrases = list(_phrases(_words(text)[:40]))
    cancels = any(_is_nearly(phrase, "cancelled") for phrase, _ in phrases)
    alone = (phrase for phrase, rest in phrases if _may_accompany(rest))
    return {"cancelled"} if cancels else {"not_final" for phrase in alone if _is_nearly(phrase, "not_final")}


def _lists_in_picture(picture: Mark) -> set[str]:
    """Return the word lists that a picture's text belongs to.

    A small picture may be a logo, so an everyday word in it says nothing.
    """
    left, top, right, bottom = picture.box
    harmless = listed("everyday") & listed("not_final") if (right - left) * (bottom - top) < _LOGO else frozenset()
    return {name for line in picture.text.split("\n") if squash(line) not in harmless for name in _lists_on_stamp(line)}


def _may_accompany(words: list[str]) -> bool:
    """Whether the words are companions or phrases from the lists, as in "draft, not for payment"."""
    known = listed("companions") | listed("cancelled") | listed("not_final")
    others = [word for word in words if word not in listed("companions")]
    return set(others) <= known or "".join(others) in known or "".join(words) in known


def _lists_in_level_text(page: PageReading) -> Iterator[str]:
    """Text that says nothing else counts when it is large. In common type it must be no row of a table."""
    if not page.words:
        return
    usual = median([word.box[3] - word.box[1] for word in page.words])
    for line in _suspect_lines(page, usual):
        for segment in line.segments:
            left, top, right, bottom = segment.box
            size = min(bottom - top, (right - left) * page.aspect) / usual  # It may run up a margin.
            is_set_apart = segment.text.isupper() or len(line.segments) == 1 or _STATUS.search(line.text)
            is_upright = bottom - top < (right - left) * page.aspect
            stands_out = size >= _LARGE or (is_set_apart and is_upright and not _AMOUNT.search(line.text))
            for name, phrase in _lists_alone(segment.text) if stands_out else ():
                if size >= _HUGE or phrase not in listed("everyday"):
                    yield name


def _suspect_lines(page: PageReading, usual: float) -> list[layout.Line]:
    """The lines of large words, and apart from them those of the rest, if a phrase that can count is among them."""
    large = [word for word in page.words if word.box[3] - word.box[1] >= _LARGE * usual]
    letters = squash("".join([word.text for word in page.words]))
    lines = layout.lines(large, page.aspect, gap=2) if large else []
    if any(phrase in letters for phrase in _telling_phrases()):
        lines += layout.lines([word for word in page.words if word.box[3] - word.box[1] < _LARGE * usual], page.aspect)
    return lines


@cache
def _telling_phrases() -> frozenset[str]:
    return (listed("cancelled") | listed("not_final")) - listed("everyday")


def _lists_alone(text: str) -> Iterator[tuple[str, str]]:
    """The lists with a phrase that is all that the text says, each with that phrase."""
    words = _words(text)
    for phrase, rest in _phrases(words) if len(words) <= 2 * _LONGEST_PHRASE else ():
        yield from ((name, phrase) for name in _MEANINGS if phrase in listed(name) and _may_accompany(rest))
