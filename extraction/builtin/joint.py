"""One choice for all fields, under the schema's constraints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import Any

from extraction.builtin.document_text import DocumentText
from extraction.builtin.options import Option
from extraction.checks import holds, typed
from extraction.labels import same_value
from prompts.catalog import Schema
from prompts.fields import Check, Kind

# Documents do have wrong totals. Three clearly labelled amounts must outweigh the check, so that a person sees it fail.
FAILS, ADDS_UP, SAME_TWICE = 0.25, 12.0, 0.03
MAX_COMBINATIONS = 1500
NEGLIGIBLE = 0.001

Choices = dict[str, list[Option]]


@dataclass
class Constraint:
    fields: tuple[str, ...]
    weigh: Callable[[tuple[Option, ...]], float]


def reconcile(document: DocumentText, choices: Choices) -> None:
    """Reweighs these fields' options by how well they go together, one constraint after the other."""
    single = {name for name in choices if not document.schema.fields[name].many}
    constraints = []
    for constraint in _constraints(document, single, choices):
        _apply(constraint, [choices[name] for name in constraint.fields])
        constraints.append(constraint)
    for options in choices.values():
        options[:] = sorted((o for o in options if not o.needs_check), key=lambda option: -option.probability)
    for constraint in constraints:
        if constraint.weigh is _differ:
            _give_way(*sorted((choices[name] for name in constraint.fields), key=lambda one: one[0].probability))


def _give_way(weaker: list[Option], stronger: list[Option]) -> None:
    """Where two unsure fields favour one value, move the less sure field on to its next."""
    if weaker[0].probability + stronger[0].probability < 1:
        weaker.sort(key=lambda option: _differ((option, stronger[0])) == SAME_TWICE)


def _constraints(document: DocumentText, names: set[str], choices: Choices) -> Iterator[Constraint]:
    fields = document.schema.fields
    pairs = {tuple(sorted((name, other))) for name in names for other in document.labels.fields[name].differs_from}
    yield from (Constraint(pair, _differ) for pair in sorted(pairs) if names.issuperset(pair))
    dates = sorted(name for name in names if fields[name].kind is Kind.DATE and fields[name].blocking)
    yield from (Constraint(pair, _stand_apart) for pair in combinations(dates, 2))
    for check in document.schema.checks:
        # On a field that holds nothing up, a check warns of something, such as an old balance, not to be argued away.
        if check.fields and names.issuperset(check.fields) and all(fields[name].blocking for name in check.fields):
            yield Constraint(check.fields, _by_check(document.schema, check, choices))


def _differ(options: tuple[Option, ...]) -> float:
    """Return a low weight if two fields have the same value or share words on the page."""
    first, second = (option.candidate for option in options)
    if not (first and second):
        return 1
    overlap = any(a.cell is b.cell and a.start < b.end and b.start < a.end for a in first.parts for b in second.parts)
    return SAME_TWICE if overlap or same_value(Kind.NAME, first.value, second.value) else 1


def _stand_apart(options: tuple[Option, ...]) -> float:
    """Return a low weight if one printed date serves two fields without the labels of both."""
    first, second = options
    shared = first.candidate and first.candidate is second.candidate
    return SAME_TWICE if shared and min(first.label, second.label) < 0.5 else 1


def _by_check(schema: Schema, check: Check, choices: Choices) -> Callable[[tuple[Option, ...]], float]:
    specs = [schema.fields[name] for name in check.fields]
    likeliest = {name: max(options, key=lambda option: option.probability).value for name, options in choices.items()}
    values: dict[str, Any] = {
        n: [] if spec.many else typed(spec, likeliest.get(n)) for n, spec in schema.fields.items()
    }
    tried = schema.model.model_construct(**values)
    is_a_sum = len(specs) > 2 and all(spec.kind is Kind.AMOUNT for spec in specs)  # Hardly true by chance.

    def weigh(options: tuple[Option, ...]) -> float:
        guessed = any(option.needs_check for option in options)
        if any(option.value is None for option in options):
            return 0 if guessed else 1
        tried.__dict__.update((spec.name, typed(spec, o.value)) for spec, o in zip(specs, options, strict=True))
        if not holds(check, tried):
            return 0 if guessed else FAILS
        return ADDS_UP if is_a_sum else 0 if guessed else 1

    return weigh


def _apply(constraint: Constraint, fields: list[list[Option]]) -> None:
    shortlists = [sorted(options, key=lambda option: -option.probability) for options in fields]
    shortlists = [[o for o in options if o.probability > NEGLIGIBLE] for options in shortlists]
    while prod(len(options) for options in shortlists) > MAX_COMBINATIONS:
        max(shortlists, key=len).pop()
    # What is left of each field's probability stands for a value that was missed, about which nothing is known.
    for options in shortlists:
        options.append(Option(None, max(1 - sum(o.probability for o in options if not o.needs_check), 1e-9)))
    shares = {option: 0.0 for options in shortlists for option in options}
    total = 0.0
    for combination in product(*shortlists):
        weight = prod([option.probability for option in combination]) * constraint.weigh(combination)
        total += weight
        for option in combination:
            shares[option] += weight
    for option, share in shares.items():
        option.probability = share / total
        option.needs_check = option.needs_check and not share
