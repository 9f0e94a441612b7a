"""The captions that a field's name and description stand for, in each language of field_names.toml."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from extraction.parsing import fold
from prompts.catalog import FieldSpec

MOST_WORDS = 3  # Of a name that is translated.
SHORTEST_PART = 3  # Of a compound.

Meaning = tuple[str, ...]  # Its words in each language, as `a|b`.


class _Glossary(NamedTuple):
    meanings: dict[str, Meaning]  # By any of their words.
    general: frozenset[Meaning]
    links: list[str]
    silent: frozenset[str]


def translated_labels(spec: FieldSpec) -> str:
    """Return, as phrases for a lexicon, the field's name and the short parts of its description in every language."""
    names = [spec.name, *re.split(r"[,;:/().]", spec.description)]
    return ",".join(phrase for name in names for phrase in _phrases(_meanings(name)))


def translated_hints(spec: FieldSpec) -> str:
    """Return the telling words of the field's name in every language."""
    telling = (meaning for meaning in _meanings(spec.name) if meaning not in _glossary().general)
    return ",".join(word for meaning in telling for words in meaning for word in words.split("|") if len(word) > 3)


def _phrases(meanings: list[Meaning]) -> Iterator[str]:
    if 0 < len(meanings) <= MOST_WORDS:
        for language, link in enumerate(_glossary().links):
            for order in permutations(meanings):
                yield (f" {link} " if len(order) == 2 else " ").join(meaning[language] for meaning in order)


def _meanings(name: str) -> list[Meaning]:
    """Return the meaning of each word. One that the glossary lacks stands for itself."""
    glossary = _glossary()
    words = (word for word in re.findall(r"[^\W\d_]+", fold(name)) if word not in glossary.silent)
    parts = (part for word in words for part in _parts(word))
    return [glossary.meanings.get(part, (part,) * len(glossary.links)) for part in parts]


def _parts(word: str) -> list[str]:
    """Split a compound that ends in a known word, such as "kundennummer"."""
    known = _glossary().meanings
    cuts = (cut for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART) if word[cut:] in known)
    if word in known or not (cut := next(cuts, 0)):
        return [word]
    stems = (word[:cut].removesuffix(link) for link in ("", "s", "n", "en"))
    return [next((stem for stem in stems if stem in known), word[:cut]), word[cut:]]


@cache
def _glossary() -> _Glossary:
    content = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    general, telling = ([tuple(line) for line in content[key]] for key in ("general", "telling"))
    meanings = {word: meaning for meaning in reversed(general + telling) for word in "|".join(meaning).split("|")}
    return _Glossary(meanings, frozenset(general), content["links"], frozenset(content["silent"].split(", ")))
