"""Decides which schema a document has, from the title on its first page, its wording and its shape."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from documents.appliances.results import PageReading, Word
from extraction.builtin.detection_profiles import LookAlike, Profile, Shape, load_profile, tokens
from extraction.evidence import PageText
from extraction.findings import Dossier

# Scores are log-odds against "none of these".
OWN_TITLE = 4.0
RIVAL_TITLE = -9.0  # For a kind whose title is outshone by that of another kind.
LOOK_ALIKE_BIAS = -4.5
GIVEAWAY = 3.5

_WORDS_PER_PAGE = 900
_LONGEST_PHRASE = 6
_LONGEST_TITLE = 14
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")
_TIME = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d")
_JOINER = re.compile(r"(?i)[/&+|]|\s[-–]\s|\b(?:and|und|et|en|y|e|cum|zugleich)\b")


@dataclass(frozen=True)
class Kind:
    """A schema, or a paper that looks like one and has none."""

    schema_name: str | None
    titles: frozenset[str]
    score: float  # From all but the title.
    look_alike: LookAlike | None = None


def detect(dossier: Dossier) -> tuple[str | None, float]:
    """The likeliest of the dossier's schemas, or None, and the probability that this is right."""
    pages = [page for page in dossier.pages if page.words]
    if not pages:
        return None, 1.0
    kinds = _kinds({name: load_profile(folder) for name, folder in dossier.schemas.items()}, pages)
    headings = _headings(pages[0], kinds)
    odds: dict[str | None, float] = {None: 1.0}
    for kind, heading in zip(kinds, headings, strict=True):
        score = kind.score + OWN_TITLE * heading + RIVAL_TITLE * (max(headings) - heading)
        odds[kind.schema_name] = odds.get(kind.schema_name, 0) + math.exp(min(score, 50))
    best = max(odds, key=odds.__getitem__)
    return best, odds[best] / sum(odds.values())


def _kinds(profiles: dict[str, Profile], pages: list[PageReading]) -> list[Kind]:
    sample = pages[:2] + pages[2:][-1:]
    phrases = {phrase for page in sample for phrase in _phrases(page.words[:_WORDS_PER_PAGE])}
    shapes = _shapes(pages)
    scores = {name: _score(profile, phrases, shapes) for name, profile in profiles.items()}
    kinds = [Kind(name, profile.titles, scores[name]) for name, profile in profiles.items()]
    for name, profile in profiles.items():
        for alike_name, alike in profile.look_alikes.items():
            # With a schema for purchase orders, what gives a purchase order away speaks for that schema.
            owners = (
                n for n, other in profiles.items() if n != name and (n == alike_name or other.titles & alike.titles)
            )
            score = max(scores[name], 0) + LOOK_ALIKE_BIAS + GIVEAWAY * bool(alike.phrases & phrases)
            kinds.append(Kind(next(owners, None), alike.titles, score, alike))
    return kinds


def _score(profile: Profile, phrases: set[str], shapes: dict[Shape, float]) -> float:
    wording = sum(cue.weight for cue in profile.cues.values() if cue.phrases & phrases)
    return profile.bias + wording + sum(weight * shapes[shape] for shape, weight in profile.shapes.items())


def _phrases(words: list[Word]) -> Iterator[str]:
    parts = tokens(" ".join(word.text for word in words))
    grams = parts
    for length in range(_LONGEST_PHRASE):
        yield from grams
        grams = [gram + part for gram, part in zip(grams, parts[length + 1 :], strict=False)]


def _runs(page: PageReading) -> Iterator[list[Word]]:
    """Words that follow each other on a line with no more than a space between them."""
    text, start = PageText(1, page.model_copy(update={"words": page.words[:_WORDS_PER_PAGE]})), 0
    for index in range(len(text.words)):
        if not text.are_neighbours(index):
            yield text.words[start : index + 1]
            start = index + 1


def _shapes(pages: list[PageReading]) -> dict[Shape, float]:
    """Each from 0 to 1."""
    words = pages[0].words[:_WORDS_PER_PAGE]
    text = " ".join(word.text for page in pages[:3] for word in page.words[:_WORDS_PER_PAGE])
    lefts, rights = sorted(word.box[0] for word in words), sorted(word.box[2] for word in words)
    stray = len(words) // 30
    letter_width = median((word.box[2] - word.box[0]) / max(len(word.text), 1) for word in words)
    columns = (rights[-1 - stray] - lefts[stray]) / max(letter_width, 1e-6)
    in_sentences = sum(len(run) for run in _runs(pages[0]) if len(run) >= 9) / len(words)
    return {
        "amounts": _ramp(len(_AMOUNT.findall(text)), 0, 2),
        "narrow": 1 - _ramp(columns, 52, 76),
        "running_text": _ramp(in_sentences, 0.35, 0.75),
        "several_pages": len(pages) > 1,
        "time_of_day": bool(_TIME.search(text)),
    }


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


def _headings(page: PageReading, kinds: list[Kind]) -> list[float]:
    """For each kind, how plainly the page is headed with one of its titles, from 0 to 1."""
    usual_height = max(median(word.box[3] - word.box[1] for word in page.words), 1e-6)
    titles = _Titles(kinds)
    headings = [0.0] * len(kinds)
    for run in _runs(page):
        if len(run) > _LONGEST_TITLE or not (found := titles.read(" ".join(word.text for word in run))):
            continue
        title, purity = found
        size = median(word.box[3] - word.box[1] for word in run) / usual_height
        strength = purity * (0.6 + 0.4 * _ramp(size, 1.05, 1.5)) * (1 - 0.6 * _ramp(run[0].box[1], 0.45, 0.7))
        for index, kind in enumerate(kinds):
            if title in kind.titles:
                headings[index] = max(headings[index], strength)
    return headings


class _Titles:
    def __init__(self, kinds: list[Kind]) -> None:
        self.known = {title for kind in kinds for title in kind.titles}
        self.endings = [title for title in self.known if title.startswith("*")]
        self.look_alikes = {title: kind.look_alike for kind in kinds if kind.look_alike for title in kind.titles}

    def read(self, line: str) -> tuple[str, float] | None:
        """The title that a line gives, and how nearly the line is that title and nothing else."""
        titles, others = self._split(tokens(line)[: 2 * _LONGEST_TITLE])
        if not titles:
            return None
        alike = next((title for title in titles if title in self.look_alikes), None)
        own = next((title for title in titles if title not in self.look_alikes), None)
        if alike and not self.look_alikes[alike].combines:
            title = alike  # As in "Invoice 17: second reminder".
        else:
            title = own if own and _JOINER.search(line) else titles[0]
        if not any(len(word) > 3 and word.isalpha() for word in others):
            return title, 0.6 if ":" in line else 1.0
        return title, 0.6 if line.isupper() or line.istitle() else 0.3

    def _split(self, parts: list[str]) -> tuple[list[str], list[str]]:
        """A line's titles, each as long as it can be, and its other words."""
        titles, others, start = [], [], 0
        while start < len(parts):
            end = next((end for end in range(len(parts), start, -1) if "".join(parts[start:end]) in self.known), None)
            if end:
                titles.append("".join(parts[start:end]))
            elif endings := [ending for ending in self.endings if parts[start].endswith(ending[1:])]:
                titles.append(max(endings, key=len))
            else:
                others.append(parts[start])
            start = end or start + 1
        return titles, others
