"""A schema's labels, from its labels.toml and its field names, and where they stand in a line of text."""

import itertools
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from extraction.builtin.field_names import translated_hints, translated_labels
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


@dataclass
class Lexicon:
    """Phrases without their spaces and punctuation, so that "Rechnungs-Nr." and "RECHNUNGSNR" are one."""

    phrases: dict[str, dict[str, int]] = field(default_factory=dict)
    beginnings: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    by_end: dict[str, dict[str, None]] = field(default_factory=dict)  # One wrong letter leaves one end intact.
    by_stems: dict[frozenset[str], dict[str, int]] = field(default_factory=dict)

    def add(self, phrases: Phrases, meaning: str, level: int) -> None:
        for words in expand(phrases):
            key = "".join(words)
            self.phrases.setdefault(key, {}).setdefault(meaning, level)
            self.words.update(words)
            if level == LABEL:
                self.by_stems.setdefault(_stems(words), {})[meaning] = HINT
            self.beginnings.update(key[:length] for length in range(1, len(key) + 1))
            for word in [word for word in words if len(word) > 4] + [key] * (len(key) > 8):
                self.by_end.setdefault(word[:3], {})[word] = self.by_end.setdefault(word[-2:], {})[word] = None

    def find(self, tokens: list[tuple[int, int, str]]) -> list[Hit]:
        """The longest phrases, left to right, so that "due date" hides "date"."""
        hits: list[Hit] = []
        first = 0
        while first < len(tokens):
            key, found = "", None
            for last in range(first, len(tokens)):
                key += tokens[last][2]
                if key not in self.beginnings:
                    break
                if key in self.phrases:
                    found = last, self.phrases[key]
            if found and not (hits and tokens[first][2] == "#" and tokens[first][0] - hits[-1].end < 3):
                hits.append(Hit(tokens[first][0], tokens[found[0]][1], found[1]))
            first = found[0] + 1 if found else first + 1
        return hits

    def find_inflected(self, tokens: list[tuple[int, int, str]]) -> list[Hit]:
        """Find a label at the start of a cell whose words have other endings or another order. It is only a hint."""
        caption = list(itertools.takewhile(lambda token: not token[2][0].isdecimal(), tokens[: LONGEST_CAPTION + 1]))
        if not 0 < len(caption) <= LONGEST_CAPTION:
            return []
        stems = _stems(word for _, _, word in caption)
        is_telling = any(len(stem) >= SHORTEST_STEM for stem in stems)
        return (
            [Hit(caption[0][0], caption[-1][1], self.by_stems[stems])] if is_telling and stems in self.by_stems else []
        )

    def respell(self, word: str) -> str:
        """The label's word that OCR missed by one letter."""
        if len(word) < 5 or word in self.beginnings:
            return word
        similar = [*self.by_end.get(word[:3], ()), *self.by_end.get(word[-2:], ())]
        match = process.extractOne(word, similar, scorer=Levenshtein.distance, score_cutoff=1)
        return match[0] if match and (len(word) > 5 or len(match[0]) == 5) else word


def _stems(words: Iterable[str]) -> frozenset[str]:
    """Return the words without their endings. Short words, such as articles, are left out."""
    return frozenset(_stem(word) for word in words if len(word) > 2 or word in NUMBER_WORDS)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return "#" if word in NUMBER_WORDS else _ENDING.sub("", word)


def has_legal_form(name: str) -> bool:
    return any("legal_form" in hit.levels and hit.start for hit in common_words()[0].find(tokens_of(name)))


def tokens_of(text: str) -> list[tuple[int, int, str]]:
    return [(match.start(), match.end(), fold(match[0]).lower()) for match in TOKEN.finditer(text)]


def expand(phrases: Phrases) -> Iterator[tuple[str, ...]]:
    """Every phrase as words: `a|b` is either, `a|` is optional, and `#` is any word for "number"."""
    for phrase in fold(phrases if isinstance(phrases, str) else ",".join(phrases.values())).split(","):
        options = [
            [word for option in part.split("|") for word in (NUMBER_WORDS if option == "#" else [option])]
            for part in phrase.split()
        ]
        for words in itertools.product(*options):
            if tokens := tuple(TOKEN.findall(" ".join(words))):
                yield tokens


@cache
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


@cache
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


@cache
def common_words() -> tuple[Lexicon, tuple[str, ...]]:
    """Return the word classes of words.toml with the legal forms, and the endings of street names."""
    classes, lexicon = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8")), Lexicon()
    endings = tuple(word for (word,) in expand(classes.pop("street_endings")))
    classes["legal_form"] = ",".join(legal_forms("on_letterheads"))
    for name, phrases in classes.items():
        lexicon.add(phrases, name, LABEL)
    return lexicon, endings
