"""A schema's labels, from its labels.toml and its field names, and where they stand in a line of text."""

import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from extraction.builtin.field_names import translated_hints, translated_labels
from extraction.memo import loaded_once
from extraction.parsing import fold
from extraction.parsing.legal_forms import legal_forms
from prompts.catalog import Schema, SchemaError, read_toml

AGAINST, HINT, LABEL = -1, 1, 2
OTHER = "~other"  # A label of something that is not a field. Classes of words and choices are named with a ~ too.
NUMBER_WORDS = ("#", "n", "no", "nr", "nro", "num", "number", "nummer", "numero", "numer")
TOKEN = re.compile(
    r"[^\W\d_]+|[#№]|\d[\d.,]*+(?! ?%)"
)  # A number parts two words of a label, and a percentage does not.
LONGEST_CAPTION, SHORTEST_STEM = 4, 5  # In words and in letters.
_ENDING = re.compile(r"(?<=...)[aeiouyαεηιουωаеиоуъя]+[mnsσ]?$")

Phrases = str | dict[str, str]  # Separated by commas, and grouped by language if the author likes.


class FieldLabels(BaseModel):
    model_config = ConfigDict(extra="forbid")

    labels: Phrases = ""
    hints: Phrases = ""
    against: Phrases = ""
    like: list[str] = []
    differs_from: list[str] = []
    choices: dict[str, Phrases] = {}
    narrows: dict[str, str] = {}
    zero_means: dict[str, str] = {}
    presence_means: dict[str, str] = {}
    unsigned: bool = False
    defaults_to: str | None = None
    summed: bool = False
    adjusted_by: Phrases = ""
    counted_from: str | None = None
    terms: Phrases = ""


class Labels(BaseModel):
    model_config = ConfigDict(extra="forbid")

    issuer: str | None = None
    others: Phrases = ""
    fields: dict[str, FieldLabels] = {}


class Hit(NamedTuple):
    start: int
    end: int
    levels: dict[str, int]  # What the phrase stands for, and how surely.


class Lexicon:
    """Phrases without their spaces and punctuation, so that "Rechnungs-Nr." and "RECHNUNGSNR" are one.

    Add all phrases before the first search. Each index is made when it is first needed, since most processes use few.
    """

    def __init__(self) -> None:
        self._added: list[tuple[Phrases, str, int]] = []

    def add(self, phrases: Phrases, meaning: str, level: int) -> None:
        self._added.append((phrases, meaning, level))

    @cached_property
    def phrases(self) -> dict[str, dict[str, int]]:
        phrases: dict[str, dict[str, int]] = {}
        for words, meaning, level in self._expanded:
            phrases.setdefault("".join(words), {}).setdefault(meaning, level)
        return phrases

    @cached_property
    def beginnings(self) -> set[str]:
        return beginnings_of(self.phrases)

    @cached_property
    def words(self) -> set[str]:
        return {word for words, _, _ in self._expanded for word in words}

    def find(self, tokens: list[tuple[int, int, str]]) -> list[Hit]:
        """The longest phrases, left to right, so that "due date" hides "date"."""
        hits: list[Hit] = []
        taken, beginnings = -1, self.beginnings
        for first, (start, _, word) in enumerate(tokens):
            if first <= taken or word not in beginnings:
                continue
            key, levels = "", None
            for last in range(first, len(tokens)):
                key += tokens[last][2]
                if key not in beginnings:
                    break
                if key in self.phrases:
                    taken, levels = last, self.phrases[key]
            if levels and not (hits and word == "#" and start - hits[-1].end < 3):
                hits.append(Hit(start, tokens[taken][1], levels))
        return hits

    def find_inflected(self, tokens: list[tuple[int, int, str]]) -> list[Hit]:
        """Find a label at the start of a cell whose words have other endings or another order. It is only a hint."""
        caption = list(itertools.takewhile(lambda token: not token[2][0].isdecimal(), tokens[: LONGEST_CAPTION + 1]))
        if not 0 < len(caption) <= LONGEST_CAPTION:
            return []
        stems = _stems(word for _, _, word in caption)
        levels = self._by_stems.get(stems)
        is_telling = levels and any(len(stem) >= SHORTEST_STEM for stem in stems)
        if not (levels and is_telling):
            return []
        # The label ends once each stem has come. Further letters begin the value, as in "R2026-17".
        first_ends = {_stem(word): end for _, end, word in reversed(caption) if _has_stem(word)}
        return [Hit(caption[0][0], max(first_ends.values()), levels)]

    def respell(self, word: str) -> str:
        """The label's word that OCR missed by one letter."""
        if len(word) < 5 or word in self.beginnings:
            return word
        similar = self._by_end.get((word[:3], len(word)), []) + self._by_end.get((word[-2:], len(word)), [])
        match = process.extractOne(word, similar, scorer=Levenshtein.distance, score_cutoff=1) if similar else None
        return match[0] if match and (len(word) > 5 or len(match[0]) == 5) else word

    @cached_property
    def _expanded(self) -> list[tuple[tuple[str, ...], str, int]]:
        return [(words, meaning, level) for phrases, meaning, level in self._added for words in expand(phrases)]

    @cached_property
    def _by_stems(self) -> dict[frozenset[str], dict[str, int]]:
        by_stems: dict[frozenset[str], dict[str, int]] = {}
        for words, meaning, level in self._expanded:
            if level == LABEL:
                by_stems.setdefault(_stems(words), {})[meaning] = HINT
        return by_stems

    @cached_property
    def _by_end(self) -> dict[tuple[str, int], list[str]]:
        """The longer words, by an end and by each length that a misspelling can have. It leaves one end intact."""
        spellings: dict[str, None] = {}
        for words, _, _ in self._expanded:
            key = "".join(words)
            spellings |= dict.fromkeys([word for word in words if len(word) > 4] + [key] * (len(key) > 8))
        by_end = defaultdict(list)
        for word in spellings:
            for place in itertools.product((word[:3], word[-2:]), range(len(word) - 1, len(word) + 2)):
                by_end[place].append(word)
        return by_end


def beginnings_of(phrases: Iterable[str]) -> set[str]:
    """Return each phrase, and all that it begins with."""
    beginnings: set[str] = set()
    for phrase in phrases:
        while phrase and phrase not in beginnings:
            beginnings.add(phrase)
            phrase = phrase[:-1]
    return beginnings


def _stems(words: Iterable[str]) -> frozenset[str]:
    """Return the words without their endings."""
    return frozenset([_stem(word) for word in words if _has_stem(word)])


def _has_stem(word: str) -> bool:
    """Short words, such as articles, have none."""
    return len(word) > 2 or word in NUMBER_WORDS


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return "#" if word in NUMBER_WORDS else _ENDING.sub("", word)


def has_legal_form(name: str) -> bool:
    return any("legal_form" in hit.levels and hit.start for hit in common_words()[0].find(tokens_of(name)))


def tokens_of(text: str) -> list[tuple[int, int, str]]:
    if text.isascii():
        return [(match.start(), match.end(), match[0]) for match in TOKEN.finditer(text.lower())]
    return [(match.start(), match.end(), fold(match[0]).lower()) for match in TOKEN.finditer(text)]


def expand(phrases: Phrases) -> list[tuple[str, ...]]:
    """Every phrase as words: `a|b` is either, `a|` is optional, and `#` is any word for "number"."""
    return _expand(_joined(phrases))


@lru_cache(maxsize=256)  # Several lexicons are made from the same lists.
def _expand(phrases: str) -> list[tuple[str, ...]]:
    expanded = []
    for phrase in fold(phrases).split(","):
        options = [
            [word for option in part.split("|") for word in (NUMBER_WORDS if option == "#" else [option])]
            for part in phrase.split()
        ]
        expanded += [tuple(TOKEN.findall(" ".join(words))) for words in itertools.product(*options)]
    return [words for words in expanded if words]


@loaded_once
def labels_of(schema: Schema) -> Labels:
    """Load a schema's labels. Every field gets an entry, also without a labels.toml."""
    path = schema.folder / "labels.toml"
    labels = _read_labels(path)
    for further in sorted((schema.folder / "labels").glob("*.toml")):
        _add_phrases(labels, _read_labels(further))
    named = {*labels.fields, labels.issuer}
    for entry in labels.fields.values():
        named.update(entry.like, entry.differs_from, entry.zero_means, entry.presence_means)
        named.update([entry.counted_from, entry.defaults_to])
    if unknown := sorted(name for name in named if name and name not in schema.fields):
        raise SchemaError(f"{path}: the schema has no field {unknown[0]}")
    for name, entry in labels.fields.items():
        meant = (one for table in (entry.narrows, entry.zero_means, entry.presence_means) for one in table.values())
        if unknown := sorted({*entry.choices, *entry.narrows, *meant} - set(schema.fields[name].choices)):
            raise SchemaError(f"{path}: {name} has no choice {unknown[0]}")
    labels.fields = {name: labels.fields.get(name, FieldLabels()) for name in schema.fields}
    return labels


def _read_labels(path: Path) -> Labels:
    return read_toml(path, Labels) if path.exists() else Labels()


def _add_phrases(labels: Labels, further: Labels) -> None:
    """Adds the phrases of a file in the schema's `labels` folder, which holds one for each further language."""
    labels.others = _joined(labels.others, further.others)
    for name, more in further.fields.items():
        entry = labels.fields.setdefault(name, FieldLabels())
        for key in ("labels", "hints", "against", "terms", "adjusted_by"):
            if phrases := getattr(more, key):
                setattr(entry, key, _joined(getattr(entry, key), phrases))
        for choice, phrases in more.choices.items():
            entry.choices[choice] = _joined(entry.choices.get(choice, choice.replace("_", " ")), phrases)


def _joined(*phrases: Phrases) -> str:
    return ",".join(one if isinstance(one, str) else ",".join(one.values()) for one in phrases)


@loaded_once
def field_lexicon(schema: Schema) -> Lexicon:
    labels, lexicon = labels_of(schema), Lexicon()
    for name, entry in labels.fields.items():
        if schema.fields[name].columns:
            continue
        lexicon.add(entry.labels, name, LABEL)
        lexicon.add(entry.hints, name, HINT)
        lexicon.add(entry.against, name, AGAINST)
        for relative in entry.like:
            lexicon.add(labels.fields[relative].labels, name, HINT)
        if not entry.labels:
            words = ["#" if word in NUMBER_WORDS else word for word in name.split("_")]
            lexicon.add(" ".join(words), name, LABEL)
            lexicon.add(schema.fields[name].description.replace(",", " ").replace("|", " "), name, LABEL)
            lexicon.add(translated_labels(schema.fields[name]), name, LABEL)
            lexicon.add(",".join([*words, translated_hints(schema.fields[name])]), name, HINT)
    lexicon.add(labels.others, OTHER, LABEL)
    return lexicon


@cache
def abbreviations(schema: Schema, name: str) -> frozenset[str]:
    """How a field's labels begin, as its codes often do: INV-12, RE0214."""
    labels = (key for key, levels in field_lexicon(schema).phrases.items() if levels.get(name) == LABEL)
    return frozenset(key[:length] for key in labels for length in range(2, 9))


@cache
def choice_lexicon(schema: Schema, name: str) -> Lexicon:
    lexicon, given = Lexicon(), labels_of(schema).fields[name].choices
    for choice in schema.fields[name].choices:
        lexicon.add(given.get(choice, choice.replace("_", " ")), choice, LABEL)
    return lexicon


@cache
def phrase_lexicon(schema: Schema, name: str, key: Literal["terms", "adjusted_by"]) -> Lexicon:
    lexicon = Lexicon()
    lexicon.add(getattr(labels_of(schema).fields[name], key), name, LABEL)
    return lexicon


@loaded_once
def common_words() -> tuple[Lexicon, tuple[str, ...]]:
    """Return the word classes of words.toml with the legal forms, and the endings of street names."""
    classes, lexicon = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8")), Lexicon()
    endings = tuple(word for (word,) in expand(classes.pop("street_endings")))
    classes["legal_form"] = ",".join(legal_forms("on_letterheads"))
    for name, phrases in classes.items():
        lexicon.add(phrases, name, LABEL)
    return lexicon, endings
