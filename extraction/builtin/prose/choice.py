"""Weighs the options for a field against each other."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

from extraction.builtin.prose.mentions import Mention
from extraction.builtin.prose.names import Entity
from extraction.builtin.prose.rules import FieldRules
from extraction.builtin.prose.text import RunningText
from extraction.builtin.prose.wordings import Precedents

OPEN_ITEMS = 10  # Of a list's items, those nearest to the line between in and out are tried in every combination.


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


def best_mentions(mentions: list[Mention], rules: FieldRules, precedents: Precedents) -> list[Option]:
    """For each value, the mention that speaks most for it."""
    best: dict[str, Option] = {}
    for mention in mentions:
        option = weigh(mention, rules)
        option = replace(option, score=option.score + precedents.weight(mention))
        if mention.values[0] not in best or option.score > best[mention.values[0]].score:
            best[mention.values[0]] = option
    return list(best.values())


def absence(document: RunningText, rules: FieldRules) -> Option:
    cues = frozenset(
        name
        for name, cue in rules.absent_cues.items()
        if (not cue.opening or cue.opening.search(document.plain, 0, document.openings[0].stop))
        and (not cue.anywhere or cue.anywhere.search(document.plain))
        and not (cue.nowhere and cue.nowhere.search(document.plain))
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


def choose_one(options: list[Option], rules: FieldRules) -> Choice:
    best, *others = sorted(options, key=lambda option: -option.score)
    scores = [rules.missed, *(option.score for option in options)]
    return Choice([best], 1 / sum(math.exp(score - best.score) for score in scores), others)


def choose_some(options: list[Option], rules: FieldRules, blank: Option) -> Choice:
    """The likeliest set, given each item's score, how many items there usually are, and any name left blank."""
    ranked = sorted(options, key=lambda option: -option.score)
    certain = max(sum(option.score + rules.bias > 0 for option in ranked) - OPEN_ITEMS // 2, 0)
    open_scores = [option.score + rules.bias for option in ranked[certain : certain + OPEN_ITEMS]]

    def prior(size: int) -> float:
        return rules.sizes[min(size, len(rules.sizes) - 1)] + (blank.score - rules.absent) * (size == 1)

    sets = [
        (sum(subset) + prior(certain + size), certain + size)
        for size in range(len(open_scores) + 1)
        for subset in combinations(open_scores, size)
    ]
    best, count = max(sets)
    chosen = sorted(ranked[:count], key=lambda option: option.mention.start if option.mention else 0)
    one_missed = best - prior(count) + prior(count + 1) + rules.missed + rules.bias
    return Choice(chosen, 1 / sum(math.exp(score - best) for score, _ in [*sets, (one_missed, 0)]), ranked[count:])
