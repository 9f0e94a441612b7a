"""Finds the mentions of a text field whose values come from a list, such as the places whose law can govern."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel import Locale
from pydantic import BaseModel

from extraction.builtin.prose.text import WORD, RunningText, plain
from extraction.parsing import Span
from prompts.catalog import read_toml

_LONGEST_VALUE = 5
_LONGEST_ENDING = 2


class ValueList(BaseModel, extra="forbid"):
    countries: bool = False
    names: list[str] = []
    spellings: dict[str, list[str]] = {}  # A closing * stands for an ending of up to two letters.


def find_listed(document: RunningText, path: Path, language: str) -> Iterator[Span]:
    known = _spellings(path, language)
    first_words = document.vocabulary.intersection(spelling.partition(" ")[0] for spelling in known)
    inflected = {word: value for word in document.vocabulary if (value := _inflected(word, known))}
    wanted, end = first_words.union(inflected), 0
    for start, word in ((match.start(), match[0]) for match in WORD.finditer(document.plain) if match[0] in wanted):
        if start < end:
            continue
        if word in first_words and (span := _longest_at(document.plain, start, known)):
            end = span.end
            yield span
        elif word in inflected:
            yield Span(start, start + len(word), [inflected[word]])


def _longest_at(text: str, start: int, known: dict[str, str]) -> Span | None:
    words = list(WORD.finditer(text, start, start + 80))[:_LONGEST_VALUE]
    for count in range(len(words), 0, -1):
        if value := known.get(" ".join(word[0] for word in words[:count])):
            return Span(start, words[count - 1].end(), [value])
    return None


def _inflected(word: str, known: dict[str, str]) -> str | None:
    return known.get(f"{word}*") or known.get(f"{word[:-1]}*") or known.get(f"{word[:-_LONGEST_ENDING]}*")


@cache
def _spellings(path: Path, language: str) -> dict[str, str]:
    listed = read_toml(path, ValueList)
    pairs = list(_countries(language)) if listed.countries else []
    pairs += [(name, name) for name in [*listed.names, *listed.spellings]]
    pairs += [(spelling, name) for name, spellings in listed.spellings.items() for spelling in spellings]
    return {" ".join(WORD.findall(plain(text))) + "*" * text.endswith("*"): name for text, name in pairs}


def _countries(language: str) -> Iterator[tuple[str, str]]:
    english, local = (Locale(name).territories for name in ("en", language))
    for code, name in english.items():
        if code.isalpha():
            yield from ((name, name), (local.get(code, name), name))
