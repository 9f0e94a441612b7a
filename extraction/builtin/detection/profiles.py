"""What each kind of document is known by: read from a schema's detection.toml, or else drawn from the schema."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from extraction.parsing import fold
from prompts.catalog import Schema, load_schema, read_toml

Shape = Literal["added_tax", "amounts", "narrow", "running_text", "several_pages", "time_of_day"]

_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_FIRST_NOUN = re.compile(
    r"(?:an?|the|one)?\b\s*(.*?)(?:[,.:;(]|\s(?:for|from|to|of|that|which|with|by|between|\w+ed)\s|$)"
)
_ALL_FIELDS_WEIGHT = 6.0


def tokens(text: str) -> list[str]:
    """Runs of letters or of digits, without case or accents."""
    return _TOKEN.findall(fold(text))


def _squash(phrases: frozenset[str]) -> frozenset[str]:
    """OCR drops and adds spaces, so phrases are compared without them. A leading * stands for a compound's start."""
    return frozenset("*" * phrase.startswith("*") + "".join(tokens(phrase)) for phrase in phrases) - {"", "*"}


Phrases = Annotated[frozenset[str], AfterValidator(_squash)]


class Cue(BaseModel, extra="forbid"):
    weight: float  # In log-odds, counted once however many of the phrases occur.
    phrases: Phrases


class LookAlike(BaseModel, extra="forbid"):
    titles: Phrases
    phrases: Phrases = frozenset()  # Sentences that give it away.
    denials: Phrases = frozenset()  # Sentences that put it in doubt whatever its title.
    bias: float = -2.0  # Against the real thing, with which it shares all cues but those that it `lacks`.
    lacks: list[str] = []
    combines: bool = False  # One paper can be both, as an "Invoice / Delivery note" is.
    may_be_real: bool = False  # The real thing often has its title too.


class Suggestion(BaseModel, extra="forbid"):
    shapes: list[Shape] = []
    phrases: Phrases = frozenset()


class Profile(BaseModel, extra="forbid"):
    bias: float = -3.0
    titles: Phrases = frozenset()
    shapes: dict[Shape, float] = {}
    needs: list[Shape] = []  # Without one of these and without its title, a clerk decides.
    suggested_by: Suggestion = Suggestion()  # A page of no other kind with one of these is read so, for a clerk.
    cues: dict[str, Cue] = {}
    look_alikes: dict[str, LookAlike] = {}

    def phrases(self) -> set[str]:
        """Return all that is looked for in a page's wording."""
        of_look_alikes = (alike.phrases | alike.denials for alike in self.look_alikes.values())
        return set(self.suggested_by.phrases).union(*(cue.phrases for cue in self.cues.values()), *of_look_alikes)


@cache
def load_profile(folder: Path) -> Profile:
    path = folder / "detection.toml"
    if not path.is_file():
        return _drawn_from(load_schema(folder))
    return read_toml(path, Profile)


def _drawn_from(schema: Schema) -> Profile:
    """The schema's name and its docstring's first noun are titles, and the names of its fields are cues."""
    described = _FIRST_NOUN.match(" ".join((schema.model.__doc__ or "").lower().split()))
    titles = {schema.name, schema.model.__name__, *(described[1].split(" or ") if described else [])}
    names = [name for spec in schema.fields.values() for name in spec.columns or [spec.name]]
    weight = _ALL_FIELDS_WEIGHT / max(len(names), 6)
    return Profile(titles=frozenset(titles), cues={name: Cue(weight=weight, phrases=_labels(name)) for name in names})


def _labels(field_name: str) -> frozenset[str]:
    """How a page may label a field such as `order_number` or `supplier_name`."""
    endings = ("_number", "_no"), ("_number", "_nr"), ("_name", ""), ("_amount", "")
    return frozenset({field_name, *(field_name.replace(old, new) for old, new in endings)})
