"""Tells post from other documents of no type, and finds a letter's sender, subject and kind."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from pydantic import BaseModel

from documents.appliances import layout
from documents.appliances.layout import Segment
from documents.appliances.results import PageReading
from extraction.findings import Extraction, Finding
from extraction.parsing import Conventions, find_all, fold
from extraction.parsing.legal_forms import legal_forms
from prompts.catalog import read_toml
from prompts.fields import Kind

POST_FILE = "post.toml"
WORDS_READ = 900  # Of the first page.
LONGEST_SUBJECT = 120  # Characters.
LONGEST_TITLE = 8  # Words, for a subject that no greeting follows.
LETTERHEAD_LINES = 3
LONGEST_GREETING = 9  # Words.
LARGE_PRINT = 1.15  # Times the usual height of a word.
TITLED, LIKELY = 0.95, 0.7  # That a subject or kind is right, with a known title in it and without.
OTHER = "other"
_POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")
_TOWN_LINE = re.compile(
    r"(?:[A-Z]{1,2}-)?\d{4,5} [^\W\d_][^\d]{2,30}|.{3,30},? (?:[A-Z]{2} \d{5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})"
)


class KindOfPost(BaseModel, extra="forbid"):
    titles: list[str]
    phrases: list[str] = []


class PostWords(BaseModel, extra="forbid"):
    subject_labels: list[str]
    greetings: list[str]
    farewells: list[str]
    kinds: dict[str, KindOfPost]


def letter_schema(schemas: Mapping[str, Path]) -> str | None:
    """Return the name of the schema for all other post. A user's own `letter` is an ordinary type."""
    return next((name for name, folder in schemas.items() if (folder / POST_FILE).is_file()), None)


@cache
def load_words(folder: Path) -> PostWords:
    return read_toml(folder / POST_FILE, PostWords)


class FirstPage:
    """The first page of a document that may be post."""

    def __init__(self, pages: Sequence[PageReading], folder: Path) -> None:
        self.words = load_words(folder)
        self.number, page = next(((n, one) for n, one in enumerate(pages, 1) if one.words), (1, None))
        lines = layout.lines(page.words[:WORDS_READ], page.aspect) if page else []
        self.segments = [segment for line in lines for segment in line.segments]
        self.greeting = next((at for at, segment in enumerate(self.segments) if self._greets(segment)), None)

    def is_post(self) -> bool:
        """Say whether it greets, takes leave, is of a known kind, or has both an address and a date."""
        text = " ".join(segment.text for segment in self.segments)
        if self.greeting is not None or _has(self.words.farewells, text) or self._kind().value != OTHER:
            return True
        has_address = any(_TOWN_LINE.fullmatch(segment.text) for segment in self.segments)
        return has_address and bool(find_all(Kind.DATE, text, Conventions()))

    def completed(self, extraction: Extraction) -> Extraction:
        """Return the extraction with the letter's subject and kind, and with its sender if no label named one."""
        subject = self._subject()
        named = (one for one in extraction.findings if one.field == "sender" and one.value not in (None, subject.value))
        own = {finding.field: finding for finding in (next(named, self._sender()), subject, self._kind())}
        return extraction.model_copy(update={"findings": [own.get(one.field, one) for one in extraction.findings]})

    def _greets(self, segment: Segment) -> bool:
        opening = " ".join(word.text for word in segment.words[:5])
        return len(segment.words) <= LONGEST_GREETING and _has(self.words.greetings, opening, at_start=True)

    def _headings(self) -> list[Segment]:
        """Return the lines that may be the subject: those before the greeting, or else the short ones."""
        if self.greeting is not None:
            return [segment for segment in self.segments[: self.greeting] if len(segment.text) <= LONGEST_SUBJECT]
        short = (segment for segment in self.segments if len(segment.words) <= LONGEST_TITLE)
        return [segment for segment in short if segment.box[1] < 0.5 and not segment.text.endswith(".")]

    def _titled(self) -> tuple[str, Segment] | None:
        headings = sorted(self._headings(), key=_height, reverse=True)
        found = (
            (name, one) for one in headings for name, kind in self.words.kinds.items() if _has(kind.titles, one.text)
        )
        return next(found, None)

    def _sender(self) -> Finding:
        """Take the name that heads the page."""
        subject = self._subject().quote
        heads = (one for one in self._headings()[:LETTERHEAD_LINES] if one.text != subject)
        head = next((one for one in heads if not re.search(r"[\d:@]", _name_in(one.text))), None)
        return self._finding("sender", _name_in(head.text) if head else None, head, LIKELY)

    def _subject(self) -> Finding:
        for segment in self._headings():
            label, _, subject = segment.text.partition(":")
            if subject.strip() and _plain(label) in self.words.subject_labels:
                return self._finding("subject", subject.strip(), segment, TITLED)
        if titled := self._titled():
            return self._finding("subject", titled[1].text, titled[1], TITLED)
        worded = [segment for segment in self._headings() if not _is_letterhead(segment.text)]
        usual = median(map(_height, self.segments)) if self.segments else 0
        large = [segment for segment in worded if _height(segment) > LARGE_PRINT * usual]
        before_greeting = [one for one in worded if self.greeting and one is self.segments[self.greeting - 1]]
        chosen = next(iter(before_greeting or [one for one in large[::-1] if one is not self.segments[0]]), None)
        return self._finding("subject", chosen.text if chosen else None, chosen, LIKELY)

    def _kind(self) -> Finding:
        if titled := self._titled():
            return self._finding("kind", *titled, TITLED)
        for name, kind in self.words.kinds.items():
            if segment := next((one for one in self.segments if _has(kind.phrases, one.text)), None):
                return self._finding("kind", name, segment, LIKELY)
        return self._finding("kind", OTHER, self.segments[self.greeting or 0] if self.segments else None, LIKELY)

    def _finding(self, field: str, value: str | None, segment: Segment | None, probability: float) -> Finding:
        finding = Finding(field=field, value=value, derived=field == "kind", signals={"probability": probability})
        place = {"quote": segment.text, "page": self.number, "box": segment.box} if segment else {}
        return finding.model_copy(update=place)


def _height(segment: Segment) -> float:
    return round(median(word.box[3] - word.box[1] for word in segment.words), 3)


def _name_in(line: str) -> str:
    return re.split(r" [·•|–-] |, (?!Inc|LLC|Ltd)", line)[0].strip()


def _is_letterhead(text: str) -> bool:
    """Say whether a line is a company's name, part of an address, or little more than a date."""
    is_dated = len(text) < 35 and bool(find_all(Kind.DATE, text, Conventions()))
    return is_dated or text.endswith(legal_forms()) or bool(_POSTCODE.search(text) and _TOWN_LINE.search(text))


def _has(phrases: Iterable[str], text: str, *, at_start: bool = False) -> bool:
    pattern, plain = _pattern(tuple(phrases)), _plain(text)
    return bool(pattern.match(plain) if at_start else pattern.search(plain))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


@cache
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    each = (("" if phrase.startswith("*") else r"\b") + re.escape(_plain(phrase)) + r"\b" for phrase in phrases)
    return re.compile("|".join(each) or "(?!)")
