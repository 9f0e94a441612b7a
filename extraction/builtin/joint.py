"""One choice for all fields, under the schema's constraints."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

from extraction.builtin.options import Option
from extraction.builtin.sheet import Sheet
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


def reconcile(sheet: Sheet, choices: Choices) -> None:
    """Reweighs each field's options by how well they go with the others', one constraint after the other."""
    for constraint in _constraints(sheet, choices):
        if all(name in choices and not sheet.schema.fields[name].many for name in constraint.fields):
            _apply(constraint, [choices[name] for name in constraint.fields])
    for options in choices.values():
        options[:] = sorted((o for o in options if not o.needs_check), key=lambda option: -option.probability)


def _constraints(sheet: Sheet, choices: Choices) -> Iterator[Constraint]:
    pairs = {
        tuple(sorted((name, other))) for name, entry in sheet.labels.fields.items() for other in entry.differs_from
    }
    yield from (Constraint(pair, _differ) for pair in sorted(pairs))
    # A check of a field that holds nothing up warns of something, such as an old balance, that must not be argued away.
    checks = (
        check for check in sheet.schema.checks if all(sheet.schema.fields[name].blocking for name in check.fields)
    )
    yield from (Constraint(check.fields, _by_check(sheet.schema, check, choices)) for check in checks)


def _differ(options: tuple[Option, ...]) -> float:
    first, second = (option.value for option in options)
    return SAME_TWICE if first and same_value(Kind.NAME, first, second) else 1


def _by_check(schema: Schema, check: Check, choices: Choices) -> Callable[[tuple[Option, ...]], float]:
    specs = [schema.fields[name] for name in check.fields]
    document = schema.model.model_construct(**{name: [] if spec.many else None for name, spec in schema.fields.items()})
    likeliest = {name: max(options, key=lambda option: option.probability) for name, options in choices.items()}
    document.__dict__.update(
        (n, typed(schema.fields[n], o.value)) for n, o in likeliest.items() if not schema.fields[n].many
    )
    is_a_sum = len(specs) > 2 and all(spec.kind is Kind.AMOUNT for spec in specs)  # Hardly true by chance.

    def weigh(options: tuple[Option, ...]) -> float:
        guessed = any(option.needs_check for option in options)
        if any(option.value is None for option in options):
            return 0 if guessed else 1
        document.__dict__.update((spec.name, typed(spec, o.value)) for spec, o in zip(specs, options, strict=True))
        if not holds(check, document):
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
        weight = prod(option.probability for option in combination) * constraint.weigh(combination)
        total += weight
        for option in combination:
            shares[option] += weight
    for option, share in shares.items():
        option.probability = share / total
        option.needs_check = option.needs_check and not share
