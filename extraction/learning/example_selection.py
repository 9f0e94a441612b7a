"""Picks from a collection's lessons the examples of types that the extractor is given for one document."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from documents.appliances.results import PageReading
from extraction.builtin.taught_types.wording import closeness, wording_of

Id = TypeVar("Id")
NEWEST = 100  # Of each type's examples are looked at, besides those of the document's issuer.
CLOSEST, MOST_EXAMPLES = 18, 30  # Of one type. The others are the newest, for what its layouts have in common.
MOST_TYPES = 3
UNRELATED = 0.1  # A type whose closest example is no closer is not sent, unless it is the document's.


def choose_examples(
    known: Iterable[tuple[Id, str, Collection[int]]], pages: Sequence[PageReading], schema_name: str | None
) -> list[Id]:
    """Return the ids of the examples to send. `known` has each one's id, type and wording, newest first."""
    wording = wording_of(pages)
    by_type: dict[str, dict[Id, float]] = defaultdict(dict)
    for key, name, other in known:
        by_type[name][key] = closeness(wording, other)
    nearest = {name: max(examples.values()) for name, examples in by_type.items()}
    related = sorted((name for name in nearest if nearest[name] > UNRELATED), key=lambda name: -nearest[name])
    chosen: list[Id] = []
    for name in [schema_name] if schema_name else related[:MOST_TYPES]:
        closest = sorted(by_type[name], key=by_type[name].__getitem__, reverse=True)[:CLOSEST]
        chosen += list(dict.fromkeys([*closest, *by_type[name]]))[:MOST_EXAMPLES]
    return chosen
