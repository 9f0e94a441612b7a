"""Decides which schema a document has, from the title on its first page, its wording and its shape."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from statistics import median

from documents.appliances.layout import Segment
from documents.appliances.results import PageReading, Word
from extraction.builtin.detection.headings import HEADLINE, LABEL, TITLE, Titles, ramp
from extraction.builtin.detection.profiles import Shape, load_profile, tokens
from extraction.builtin.lexicon import beginnings_of
from extraction.findings import Dossier
from extraction.parsing import Conventions, find_all
from extraction.parsing.signs import lines_of
from prompts.catalog import find_schemas
from prompts.fields import Kind

# Scores are log-odds against "none of these".
OWN_TITLE = 4.0
OUTSHONE = -8.0  # By the title of another kind.
GIVEAWAY = 3.0
DENIAL = -0.5  # Against the real thing: near enough for a clerk to look.
SUGGESTED = 0.5  # The probability of a schema that the page only suggests.
KEPT_TYPES = ("invoice", "receipt", "contract")

_WORDS_PER_PAGE = 900
_LONGEST_PHRASE = 6
_OPENING_LINES = 3
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[$€£¥₹]\s?\d|\d\s?€")
_RATE = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d\d?)?) ?%|% ?(\d\d?)\b")
_MOST_FIGURES = 200
_TIME = re.compile(r"(?:[01]?\d|2[0-3]):[0-5]\d")


@dataclass(frozen=True)
class _Kind:
    schema_name: str | None  # None for a look-alike that has no schema.
    score: float  # From all but the title.
    heading: float
    look_alike: bool = False
    suggests: str | None = None  # The schema that the page may have all the same.


class _Offer:
    """The profiles of the schemas to choose from, prepared for searching."""

    def __init__(self, schemas: tuple[tuple[str, Path], ...]) -> None:
        self.profiles = {name: load_profile(folder) for name, folder in schemas}
        self.titles = Titles(list(self.profiles.values()))
        self.beginnings = beginnings_of(phrase for profile in self.profiles.values() for phrase in profile.phrases())


_offer_of = lru_cache(maxsize=16)(_Offer)
_shipped = cache(find_schemas)


def detect(dossier: Dossier) -> tuple[str | None, float]:
    """The likeliest of the dossier's schemas, or None, and the probability that this is right."""
    found = _likeliest(dossier)
    shipped = _shipped()
    if found[0] in shipped or dossier.schemas.keys() <= shipped.keys():
        return found
    # An own type takes a paper from a shipped one only by a title that no shipped type has.
    only_shipped = {name: folder for name, folder in dossier.schemas.items() if name in shipped}
    before = _likeliest(dossier.model_copy(update={"schemas": only_shipped}))
    titled = {kind.schema_name for kind, _ in _weighed(dossier) if kind.heading >= TITLE}
    is_taken = before[0] in KEPT_TYPES and (before[0] in titled or not titled - shipped.keys() - {None})
    return before if is_taken else found


def shipped_titles(pages: Sequence[PageReading]) -> list[str]:
    """Return the shipped types whose title the first page has. "look_alike" stands for a reminder or the like."""
    kinds = _weighed(Dossier.model_construct(pages=pages, schemas=_shipped()))
    titled = (kind for kind, _ in kinds if kind.heading >= TITLE and (kind.schema_name or kind.look_alike))
    return sorted({kind.schema_name or "look_alike" for kind in titled})


def _likeliest(dossier: Dossier) -> tuple[str | None, float]:
    shares: dict[str | None, float] = {}
    weighed = _weighed(dossier)
    for kind, share in weighed:
        shares[kind.schema_name] = shares.get(kind.schema_name, 0) + share
    best = max(shares, key=shares.__getitem__)
    likeliest, _ = max(weighed, key=lambda pair: pair[1])
    suggesting = [likeliest] if likeliest.look_alike else [kind for kind, _ in weighed if not kind.look_alike]
    if best is None and (suggested := next((kind.suggests for kind in suggesting if kind.suggests), None)):
        return suggested, SUGGESTED
    return best, min(shares[best], 1.0)


def look_alike_probability(dossier: Dossier) -> float:
    """That the pages are a reminder, a quote or another paper that must not be booked."""
    return sum(share for kind, share in _weighed(dossier) if kind.look_alike)


def _weighed(dossier: Dossier) -> list[tuple[_Kind, float]]:
    pages = [page for page in dossier.pages if page.words]
    offer = _offer_of(tuple(dossier.schemas.items()))
    kinds = list(_kinds(offer, pages)) if pages else []
    shine = [ramp(kind.heading, LABEL - 0.05, 1) for kind in kinds]  # A mere label outshines next to nothing.
    scores = [
        kind.score + OWN_TITLE * kind.heading + OUTSHONE * (max(shine) - own)
        for kind, own in zip(kinds, shine, strict=True)
    ]
    odds = [1.0, *(math.exp(min(score, 50)) for score in scores)]
    return [(kind, odd / sum(odds)) for kind, odd in zip([_Kind(None, 0, 0), *kinds], odds, strict=True)]


def _kinds(offer: _Offer, pages: list[PageReading]) -> Iterator[_Kind]:
    profiles, known, ends = offer.profiles, offer.titles, pages[:2] + pages[2:][-1:]
    phrases = {phrase for page in ends for phrase in _phrases(page.words[:_WORDS_PER_PAGE], offer.beginnings)}
    lines = lines_of(pages[0].words[:_WORDS_PER_PAGE], pages[0].aspect)
    segments = [segment for line in lines for segment in line.segments]
    shapes = _shapes(pages, segments)
    strengths = known.strengths(segments)
    uncited = set(known.uncited(segments, sum(len(line.segments) for line in lines[:_OPENING_LINES])))

    def heading(titles: frozenset[str]) -> float:
        return max([0, *map(strengths.__getitem__, titles.intersection(strengths))])

    for name, profile in profiles.items():
        wording = {key: cue.weight for key, cue in profile.cues.items() if cue.phrases & phrases}
        score = profile.bias + sum(wording.values()) + sum(weight * shapes[s] for s, weight in profile.shapes.items())
        titled = heading(profile.titles)
        is_suggested = profile.suggested_by.phrases & phrases or any(shapes[s] for s in profile.suggested_by.shapes)
        yield _Kind(name, score, titled, suggests=name if is_suggested else None)
        if titled < HEADLINE and not all(shapes[shape] for shape in profile.needs):
            yield _Kind(None, score + DENIAL, titled)
        for alike_name, alike in profile.look_alikes.items():
            # Without a title of its own, a page is in doubt if it names a look-alike other than by citing one.
            may_be_cited = alike.lacks and titled >= LABEL and not alike.titles & uncited
            is_named_so = (
                titled < (TITLE if alike.lacks else HEADLINE) and heading(alike.titles) >= LABEL and not may_be_cited
            )
            given_away = bool(alike.phrases & phrases)
            suggests = name if is_suggested and alike.may_be_real else None
            if alike.denials & phrases or is_named_so or (given_away and titled < HEADLINE and not alike.combines):
                yield _Kind(None, score + DENIAL, titled, look_alike=True, suggests=suggests)
            if given_away or heading(alike.titles):
                # With a schema for purchase orders, what gives a purchase order away speaks for that schema.
                owners = (n for n, p in profiles.items() if n != name and (n == alike_name or p.titles & alike.titles))
                own = score + alike.bias + GIVEAWAY * given_away - sum(wording.get(key, 0) for key in alike.lacks)
                owner = next(owners, None)
                own = max(own, 0) if owner and heading(alike.titles) >= TITLE else own
                yield _Kind(owner, own, heading(alike.titles), look_alike=True, suggests=suggests)


def _phrases(words: list[Word], beginnings: set[str]) -> Iterator[str]:
    """Yield the runs of words, without their spaces, that begin a known phrase."""
    parts = tokens(" ".join([word.text for word in words]))
    for first, part in enumerate(parts):
        phrase = ""
        for following in parts[first : first + _LONGEST_PHRASE] if part in beginnings else ():
            phrase += following
            if phrase not in beginnings:
                break
            yield phrase


def _shapes(pages: list[PageReading], segments: list[Segment]) -> dict[Shape, float]:
    """Each from 0 to 1."""
    words = pages[0].words[:_WORDS_PER_PAGE]
    text = " ".join(word.text for page in pages[:3] for word in page.words[:_WORDS_PER_PAGE])
    lefts, rights = sorted(word.box[0] for word in words), sorted(word.box[2] for word in words)
    stray = len(words) // 30
    letter_width = median((word.box[2] - word.box[0]) / max(len(word.text), 1) for word in words)
    columns = (rights[-1 - stray] - lefts[stray]) / max(letter_width, 1e-6)
    in_sentences = sum(len(segment.words) for segment in segments if len(segment.words) >= 9) / len(words)
    return {
        "added_tax": _adds_tax(" ".join(word.text for page in pages[:1] + pages[1:][-2:] for word in page.words)),
        "amounts": ramp(len(_AMOUNT.findall(text)), 0, 2),
        "narrow": 1 - ramp(columns, 52, 76),
        "running_text": ramp(in_sentences, 0.35, 0.75),
        "several_pages": len(pages) > 1,
        "time_of_day": bool(_TIME.search(text)),
    }


def _adds_tax(text: str) -> bool:
    """Whether an amount, a printed percentage of it and their sum all stand in the text, in whatever language."""
    if "%" not in text:
        return False
    rates = {float((after or before).replace(",", ".")) for after, before in _RATE.findall(text)} - {0}
    spans = find_all(Kind.AMOUNT, text, Conventions())[-_MOST_FIGURES:] if rates else []
    figures = [span.values[0] for span in spans if not text[span.start : span.end].isdecimal()]
    cents = {round(abs(float(figure)) * 100) for figure in figures} - {0}
    sums = ((net, tax) for net in cents for tax in cents if tax < net and net + tax in cents)
    return any(abs(net * rate / 100 - tax) <= (1 if tax % 100 else 50) for net, tax in sums for rate in rates)
