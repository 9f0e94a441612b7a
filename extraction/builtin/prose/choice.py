"""Weighs the options for a field against each other."""

import math
from dataclasses import dataclass
from itertools import combinations

from extraction.builtin.prose.mentions import Mention
from extraction.builtin.prose.names import Entity
from extraction.builtin.prose.rules import FieldRules
from extraction.builtin.prose.text import RunningText

MOST_ITEMS = 10


@dataclass(frozen=True)
class Option:
    mention: Mention | None  # None: the document has no value.
    cues: frozenset[str]
    score: float


@dataclass(frozen=True)
class Choice:
    chosen: list[Option]
    probability: float  # That exactly these are right, before calibration.
    others: list[Option]  # Best first.


def weigh(mention: Mention, rules: FieldRules) -> Option:
    cues = mention.cues(rules.cues)
    return Option(mention, cues, sum(rules.cues[name].weight for name in cues))


def best_mentions(mentions: list[Mention], rules: FieldRules) -> list[Option]:
    """For each value, the mention that speaks most for it."""
    best: dict[str, Option] = {}
    for mention in mentions:
        option = weigh(mention, rules)
        if mention.values[0] not in best or option.score > best[mention.values[0]].score:
            best[mention.values[0]] = option
    return list(best.values())


def absence(document: RunningText, rules: FieldRules) -> Option:
    cues = frozenset(
        name
        for name, cue in rules.absent_cues.items()
        if (not cue.opening or cue.opening.search(document.plain, 0, document.openings[0].stop))
        and (not cue.anywhere or cue.anywhere.search(document.plain))
    )
    return Option(None, cues, rules.absent + sum(rules.absent_cues[name].weight for name in cues))


def weigh_entity(entity: Entity, rules: FieldRules) -> Option:
    """How a name is introduced and how it signs are two witnesses. The weaker one can only add."""
    options = sorted((weigh(mention, rules) for mention in entity.mentions), key=lambda option: -option.score)
    best = options[0]
    assert best.mention
    zone = best.mention.facts & {"opening", "closing"}
    second = next((o for o in options if o.mention and not o.mention.facts & zone and o.score > 0), best)
    cues = best.cues | second.cues
    # The fullest spelling, and of those the one that introduces it.
    shown = max(
        (option.mention for option in options if option.mention),
        key=lambda m: (
            "legal_form" in m.facts,
            "one_word" not in m.facts,
            "opening" in m.facts,
            not m.values[0].isupper(),
        ),
    )
    return Option(shown, cues, max(best.score, sum(rules.cues[name].weight for name in cues)))


def choose_one(options: list[Option]) -> Choice:
    best, *others = sorted(options, key=lambda option: -option.score)
    return Choice([best], 1 / sum(math.exp(option.score - best.score) for option in options), others)


def choose_some(options: list[Option], rules: FieldRules) -> Choice:
    """The likeliest set, given each item's score and how many items there usually are."""
    ranked = sorted(options, key=lambda option: -option.score)
    doubtful = range(max(sum(option.score + rules.bias > 0 for option in ranked) - MOST_ITEMS // 2, 0), len(ranked))[
        :MOST_ITEMS
    ]
    scores = {
        subset: sum(ranked[index].score + rules.bias for index in subset)
        + rules.sizes[min(doubtful.start + size, len(rules.sizes) - 1)]
        for size in range(len(doubtful) + 1)
        for subset in combinations(doubtful, size)
    }
    best = max(scores, key=scores.__getitem__)
    count = doubtful.start + len(best)
    chosen = sorted(ranked[:count], key=lambda option: option.mention.start if option.mention else 0)
    return Choice(chosen, 1 / sum(math.exp(score - scores[best]) for score in scores.values()), ranked[count:])
