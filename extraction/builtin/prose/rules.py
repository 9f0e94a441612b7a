"""Reads a schema's prose.toml: the wording around a value, and what each piece of it weighs."""

import re
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError, ValidationInfo

from extraction.parsing import fold
from extraction.parsing.legal_forms import legal_forms
from prompts.catalog import BUILT_IN, SchemaError, read_toml

RULES_FILE = "prose.toml"
SHARED = BUILT_IN / "contract"
_WORD_REFERENCE = re.compile(r"(?<!\?P)<([a-z_]+)>")

Fact = Literal[
    "opening", "preamble", "body", "closing", "annex", "first", "latest_in_closing", "bracketed", "legal_form",
    "no_legal_form", "first_company", "person", "one_word", "ordinary_words", "defined_term", "addressee", "signed",
]  # fmt: skip


def _expand(patterns: list[str], words: dict[str, list[str]]) -> str:
    def meaning(reference: re.Match[str]) -> str:
        if reference[1] not in words:
            raise ValueError(f"[words] has no {reference[1]}")
        return _expand(words[reference[1]], words)

    return f"(?:{_WORD_REFERENCE.sub(meaning, '|'.join(patterns))})"


def _compiled(template: str) -> BeforeValidator:
    def build(patterns: list[str], info: ValidationInfo) -> re.Pattern[str]:
        return re.compile(template.format(_expand(patterns, info.context or {})))

    return BeforeValidator(build)


Anywhere = Annotated[re.Pattern[str], _compiled("{}")]
AtStart = Annotated[re.Pattern[str], _compiled("^{}")]
AtEnd = Annotated[re.Pattern[str], _compiled("{}$")]
Whole = Annotated[re.Pattern[str], _compiled("^{}$")]
LineStart = Annotated[re.Pattern[str], _compiled("(?m)^{}")]
Words = Annotated[frozenset[str], BeforeValidator(lambda words: words.split() if isinstance(words, str) else words)]


class Cue(BaseModel, extra="forbid"):
    """Holds for a mention when all of its conditions do. `Mention` says what each pattern is matched against."""

    weight: float
    facts: frozenset[Fact] = frozenset()
    lacks: frozenset[Fact] = frozenset()
    text: Whole | None = None
    after: AtStart | None = None
    line: Anywhere | None = None
    own_clause: Anywhere | None = None
    near: Anywhere | None = None
    earlier: Anywhere | None = None
    later: Anywhere | None = None
    sentence: Anywhere | None = None
    before: AtEnd | None = None
    above: Anywhere | None = None
    below: Anywhere | None = None

    @cached_property
    def patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        """The patterns that it has, each with the name of its context."""
        return [(context, pattern) for context, pattern in self if isinstance(pattern, re.Pattern)]


class AbsenceCue(BaseModel, extra="forbid"):
    weight: float
    opening: Anywhere | None = None
    anywhere: Anywhere | None = None
    nowhere: Anywhere | None = None


class FieldRules(BaseModel, extra="forbid"):
    cues: dict[str, Cue] = {}
    absent: float = 2.0  # What a mention must score to beat "the document has none".
    missed: float = 0.0  # The score of "it has one that was not found".
    absent_cues: dict[str, AbsenceCue] = {}
    values: str | None = None  # A file of the values that a text field can take.
    bias: float = -3.0  # For each item of a list.
    sizes: list[float] = [0.0]


class Zones(BaseModel, extra="forbid"):
    preamble: Anywhere
    late_preamble: Anywhere
    preamble_end: Anywhere
    closing: LineStart
    annex: LineStart


class NameWords(BaseModel, extra="forbid", frozen=True):
    legal_forms: tuple[str, ...] = legal_forms("in_sentences")
    links: Words
    never_first: Words
    conjunctions: Words
    abbreviations: Words
    breaks: Words
    generic: Words


class ProseRules(BaseModel, extra="forbid"):
    zones: Zones
    names: NameWords
    fields: dict[str, FieldRules]


def is_prose(folder: Path) -> bool:
    """Whether a schema's documents are running text."""
    return (folder / RULES_FILE).is_file()


@cache
def load_rules(folder: Path) -> ProseRules:
    """What a schema leaves out, it has from the contract schema."""
    path = folder / RULES_FILE
    try:
        shared, own = _read(SHARED / RULES_FILE), _read(path) if is_prose(folder) else {}
        tables = {name: shared.get(name, {}) | own.get(name, {}) for name in shared | own}
        words = {"legal_form": [_any_legal_form()]} | tables.pop("words")
        return ProseRules.model_validate(tables, context=words)
    except (ValidationError, re.error, RecursionError, TypeError) as error:
        raise SchemaError(f"{path}: {error}") from error


def _any_legal_form() -> str:
    spellings = (re.escape(fold(form).rstrip(".")).replace(r"\.", r"\.?") for form in legal_forms())
    return rf"\b({'|'.join(spellings)})\b"


def _read(path: Path) -> dict[str, Any]:
    return read_toml(path, dict)
