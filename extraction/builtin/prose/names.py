"""Finds the names of companies and people where a document introduces them and where they sign."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from rapidfuzz.distance import Levenshtein

from extraction.builtin.prose.mentions import Mention
from extraction.builtin.prose.rules import Fact, NameWords
from extraction.builtin.prose.text import RunningText, plain
from extraction.parsing import squash

MOST_NAMES = 300  # Signature pages of hundreds of lenders add nothing that the preamble does not say.

_TOKEN = re.compile(r"/s/|[^\W_](?:[^\W_]|[.&'’+/-](?=[^\W_]))*[.!]?|\S|\n")
_GENERATION = re.compile(r",? (?:Jr|Sr|JR|SR|II|III|IV)\b\.?")
_SALUTATION = re.compile(r"(?m)^(?:Dear|Ladies and|Gentlemen|Sehr geehrte|Madame,|Geachte|Estimad|Gentil|Egregi)")
_SIGNED = re.compile(r"(?:/s/|\bname ?:?|\bby ?:?|signature ?:|\bfdo\.?:?|\bnaam:|\bnom ?:) ?(?:dr\.? )?$")


@dataclass
class Entity:
    """One company or person, with every mention of it."""

    stem: list[str]
    form: str
    mentions: list[Mention]


@dataclass(frozen=True)
class _Name:
    start: int
    stem_end: int  # Where its legal form begins.
    end: int


def find_entities(document: RunningText, words: NameWords) -> list[Entity]:
    zones = sorted([*document.openings, *document.closings], key=lambda zone: zone.start)
    found = (name for zone in zones for name in _Scanner(document, words).names(zone))
    names = sorted(set(islice(found, MOST_NAMES)), key=lambda name: name.start)
    context = _Context(document, names)
    entities: list[Entity] = []
    for name in sorted(names, key=lambda name: (name.end == name.stem_end, name.start - name.stem_end)):
        stem = _stem(document.plain[name.start : name.stem_end])
        if stem and not all(word in _plain_words(words.generic) for word in stem):
            _file(entities, Entity(stem, squash(document.text[name.stem_end : name.end])[:2], [context.mention(name)]))
    return entities


def _stem(name: str) -> list[str]:
    """The words that two mentions of one name share: without initials and suffixes."""
    words = re.findall(r"\w+", name.replace("&", " and "))
    return [word for word in words if len(word) > 1 and word not in ("jr", "sr", "ii", "iii", "the")] or words


def _file(entities: list[Entity], new: Entity) -> None:
    """Fuller names come first, so that `Acme` joins `Acme Tools, Inc.`, while `Acme Tools GmbH` stays apart."""
    if known := next((entity for entity in entities if _names_the_same(entity, new)), None):
        known.mentions += new.mentions
    else:
        entities.append(new)


def _names_the_same(entity: Entity, new: Entity) -> bool:
    facts = new.mentions[0].facts
    if new.form or entity.stem == new.stem:
        return entity.stem == new.stem and new.form in ("", entity.form)
    if entity.form:  # Jane Doe may well contract with Jane Doe Consulting LLC.
        introduced = {"preamble", "person"} <= facts and not facts & {"bracketed", "defined_term"}
        return entity.stem[: len(new.stem)] == new.stem and not introduced
    signed = "signed" in facts | entity.mentions[0].facts and entity.stem[0] == new.stem[0]
    mistyped = signed and len(new.stem[-1]) > 4 and Levenshtein.distance(entity.stem[-1], new.stem[-1]) <= 2
    return mistyped or entity.stem[-1:] == new.stem


class _Context:
    """What the whole document says about a name."""

    def __init__(self, document: RunningText, names: list[_Name]) -> None:
        self.document = document
        sample = document.text[:40_000]
        self.ordinary = {plain(word) for word in set(re.findall(r"(?<![@.\w])[a-z]\w+(?![@.]\w)", sample))}
        self.defined = {term.strip(" ,.") for term in re.findall(r'"([^"]{2,40})"', document.plain[:40_000])}
        self.companies = [name.start for name in names if name.end > name.stem_end]
        self.salutation = _SALUTATION.search(document.text, 0, document.openings[0].stop)

    def mention(self, name: _Name) -> Mention:
        value = " ".join(self.document.text[name.start : name.end].split())
        following = next((start for start in self.companies if start >= name.end and not self._bracketed(start)), None)
        return Mention(self.document, name.start, name.end, [value], set(self._facts(name)), following)

    def _facts(self, name: _Name) -> Iterator[Fact]:
        text = self.document.plain[name.start : name.end]
        line = self.document.line(name.start, name.end)
        words, has_form = text.split(), name.end > name.stem_end
        ordinary = [word in self.ordinary for word in _stem(text)]
        tests: dict[Fact, object] = {
            "legal_form": has_form,
            "no_legal_form": not has_form,
            "first_company": has_form and name.start == self.companies[0],
            "person": not has_form and 2 <= len(words) <= 5 and not all(ordinary) and not re.search(r"[\d&]", text),
            "one_word": not has_form and len(words) == 1,
            "ordinary_words": not has_form and all(ordinary),
            "defined_term": not has_form and text in self.defined,
            "bracketed": self._bracketed(name.start),
            "addressee": self.salutation and name.end <= self.salutation.end() + 30 and len(line) < len(text) + 12,
            "signed": not has_form and _SIGNED.search(self.document.plain[max(name.start - 20, 0) : name.start]),
        }
        return (fact for fact, holds in tests.items() if holds)

    def _bracketed(self, offset: int) -> bool:
        before = self.document.text[max(offset - 200, 0) : offset]
        return before.rfind("(") > before.rfind(")")


class _Scanner:
    """A name is a run of capitalised words, ended by its legal form or by a word that no name has."""

    def __init__(self, document: RunningText, words: NameWords) -> None:
        self.document, self.text, self.words = document, document.text, words
        self.form = _legal_form(words.legal_forms)
        self.breaks = _plain_words(words.breaks)

    def names(self, zone: range) -> Iterator[_Name]:
        position = zone.start
        while (token := _TOKEN.search(self.text, position)) and token.start() < zone.stop:
            position = token.end()
            if self._is_name_word(token) and self._word(token) not in self.words.never_first:
                name = self._name_from(token)
                position = max(name.end, position)
                yield name

    def _name_from(self, token: re.Match[str]) -> _Name:
        start = token.start()
        for _ in range(10):
            end = token.end() - self._ends_sentence(token)
            if end == token.end() and (form := self.form.match(self.text, end)):
                return self._with_form(start, form)
            if generation := _GENERATION.match(self.text, end):
                return _Name(start, generation.end(), generation.end())
            if end < token.end() or not (following := self._next_word(start, end)):
                break
            token = following
        return _Name(start, end, end)

    def _with_form(self, start: int, form: re.Match[str]) -> _Name:
        """A name can go on after a spelled-out form, as a Corporation of America does."""
        following = self._next_word(start, form.end()) if len(form[0]) > 7 else None
        if following and self.document.plain.startswith(" of ", form.end()):
            return _Name(start, form.start(), self._name_from(following).end)
        return _Name(start, form.start(), form.end())

    def _next_word(self, start: int, end: int) -> re.Match[str] | None:
        """The word that continues a name, after any linking words."""
        for _ in range(3):
            if not (token := _TOKEN.search(self.text, end, end + 60)):
                return None
            word = self._word(token)
            if word in self.words.conjunctions and token[0][-1] != ".":
                if not self._stands_alone(start, token.end()):
                    return None
            elif word not in self.words.links:
                return token if self._is_name_word(token) else None
            end = token.end()
        return None

    def _stands_alone(self, start: int, end: int) -> bool:
        """Whether `Smith and` begins one name and not a list of two: the document then has it at the head of a line."""
        return f"\n{self.text[start:end].lower()} " in self.document.lines

    def _is_name_word(self, token: re.Match[str]) -> bool:
        text, word = token[0], self._word(token)
        if len(word) == 1 and text[0].isupper():
            return text.endswith(".") or word not in "ai"
        capitalised = text[0].isupper() or (text[0].isalnum() and any(map(str.isupper, text[1:3])))
        return capitalised and word not in self.breaks and word not in self.words.conjunctions

    def _ends_sentence(self, token: re.Match[str]) -> bool:
        word = self._word(token)
        return token[0].endswith(".") and len(word) > 1 and "." not in word and word not in self.words.abbreviations

    def _word(self, token: re.Match[str]) -> str:
        return self.document.plain[token.start() : token.end()].rstrip(".")


@cache
def _plain_words(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(plain, words))


@cache
def _legal_form(forms: tuple[str, ...]) -> re.Pattern[str]:
    """One form or several in a row. Each may be written in capitals, and with or without its points."""
    spellings = {spelling for form in forms for spelling in (form, form.upper())} | {
        "plc",
        "p.l.c.",
        "llc",
        "inc.",
        "srl",
    }
    patterns = [
        re.escape(form).replace(r"\.", r"(?:\.(?: (?=\w\.))?)?") for form in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile(rf"(?:,? ({'|'.join(patterns)})(?![\w-]))(?:(?!,? \1),? (?:{'|'.join(patterns)})(?![\w-]))*")
