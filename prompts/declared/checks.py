"""Turns a check that was chosen from the menu into one that can be run."""

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from prompts.declared import reasons
from prompts.declared.definition import CheckKind, DeclaredCheck
from prompts.fields import NUMERIC, Check, Kind

CENT = Decimal("0.01")
Formula = Callable[[Decimal, Decimal], Decimal]

# Each formula, and by how much its result may have been rounded.
_FORMULAS: dict[CheckKind, tuple[Formula, Decimal]] = {
    CheckKind.SUM: (operator.add, Decimal(0)),
    CheckKind.DIFFERENCE: (operator.sub, Decimal(0)),
    CheckKind.PRODUCT: (operator.mul, CENT),
    CheckKind.PERCENTAGE: (lambda percent, whole: percent * whole / 100, CENT),
}
_REASONS = {
    CheckKind.SUM_OF_ROWS: reasons.ROWS_MISS_TOTAL,
    CheckKind.DATE_ORDER: reasons.DATES_OUT_OF_ORDER,
    CheckKind.SUM: reasons.WRONG_SUM,
    CheckKind.DIFFERENCE: reasons.WRONG_DIFFERENCE,
    CheckKind.PRODUCT: reasons.WRONG_PRODUCT,
    CheckKind.PERCENTAGE: reasons.WRONG_PERCENTAGE,
}


def fits(declared: DeclaredCheck, kinds: Mapping[str, Kind]) -> bool:
    """Say whether a check has the operands that it needs. `kinds` has each `field` and `table.column`."""
    given = {kinds.get(operand) for operand in declared.operands}
    tables = [operand.rpartition(".")[0] for operand in declared.operands]
    if not len(set(declared.operands)) == len(declared.operands) == (3 if declared.kind in _FORMULAS else 2):
        return False
    if declared.kind is CheckKind.SUM_OF_ROWS:
        return given.issubset(NUMERIC) and bool(tables[0]) and not tables[1]
    wanted = {Kind.DATE} if declared.kind is CheckKind.DATE_ORDER else set(NUMERIC)
    return given <= wanted and len(set(tables)) == 1


def runnable(declared: DeclaredCheck) -> Check:
    """Return the check. If its operands are all columns of one table, it must hold in every row that has them."""
    table = declared.operands[0].rpartition(".")[0]
    names = [operand.rpartition(".")[2] for operand in declared.operands]
    wording = dict(zip(("first", "second", "third"), (name.replace("_", " ") for name in names), strict=False))
    message = _REASONS[declared.kind].format(**wording)
    if declared.kind is CheckKind.SUM_OF_ROWS:
        return Check(message, (table, names[1]), partial(_rows_add_up, table, names[0], names[1]))
    holds = partial(_holds, declared.kind, names)
    if table:
        return Check(message, (table,), lambda document: all(map(holds, getattr(document, table))))
    return Check(message, tuple(names), holds)


def _rows_add_up(table: str, column: str, total: str, document: Any) -> bool:
    return bool(sum(getattr(row, column) or 0 for row in getattr(document, table)) == getattr(document, total))


def _holds(kind: CheckKind, names: list[str], holder: Any) -> bool:
    values = [getattr(holder, name) for name in names]
    if None in values:
        return True
    if kind is CheckKind.DATE_ORDER:
        return bool(values[0] <= values[1])
    formula, rounding = _FORMULAS[kind]
    return bool(abs(formula(values[0], values[1]) - values[2]) <= rounding)
