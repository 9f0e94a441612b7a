"""Lets a rule put a value first among a field's options."""

from decimal import Decimal

from extraction.builtin.candidates import Candidate
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option

NAMED, STATED, GUESSED = 0.999, 0.995, 0.5


def prefer(
    choices: Choices, name: str, candidate: Candidate | None, probability: float, *, by_rule: bool = False
) -> None:
    """Make the candidate the field's best option, if the schema has the field. None says that there is no value."""
    if name not in choices:
        return
    best = Option(candidate, probability, label=float(bool(candidate)), by_rule=by_rule)
    others = [option for option in choices[name] if option.value != best.value]
    choices[name] = [best, *others]


def best_value(choices: Choices, name: str) -> str | None:
    return choices[name][0].value if name in choices else None


def best_amount(choices: Choices, name: str) -> Decimal | None:
    value = best_value(choices, name)
    return None if value is None else Decimal(value)
