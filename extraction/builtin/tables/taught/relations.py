"""The arithmetic that a table's rows obey. What held in the corrected example must hold again.

A relation is named by its sort and its columns: `sum amount`, `balance credit-debit`, `running amount balance`,
`product hours rate pay`, `addition old used new`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, combinations, permutations

from extraction.builtin.tables.cells import ADJUSTED_SLACK, rounding
from extraction.builtin.tables.figures import HALF_CENT
from extraction.builtin.tables.rules import TableRules
from extraction.builtin.tables.table import is_among
from prompts.fields import Kind

Numbers = Mapping[str, float]  # One row's, by column.
OF_ALL_ROWS = ("sum", "balance")
MOST_COLUMNS = 6  # Threes of them are tried.
FEWEST_ROWS = 3  # With fewer, several columns add up by chance.


def relations_of(rules: TableRules, rows: Sequence[Numbers], printed: Sequence[float], under: Numbers) -> list[str]:
    """Those that hold in an example. `printed` are the amounts outside its rows, `under` those under each column."""
    names = [name for name in rules.spec.columns if any(name in row for row in rows)][:MOST_COLUMNS]
    amounts = [name for name in names if rules.spec.columns[name].kind is Kind.AMOUNT]
    empty = [name for name in rules.numeric if name not in names and rules.spec.columns[name].kind is Kind.AMOUNT]
    sides = amounts + empty[:1] * (len(empty) == 1 and not rules.product)  # An example may have had only debits.
    opposed = [f"{a}-{b}" for a, b in permutations(sides, 2) if not any(a in row and b in row for row in rows)]
    of_rows = [
        f"running {moves} {name}" for moves in opposed + amounts for name in amounts if name not in moves.split("-")
    ]
    if not rules.product:
        pairs = [(a, b, c) for a, b in combinations(names, 2) for c in names if c not in (a, b)]
        of_rows += [f"{sort} {' '.join(three)}" for sort in ("product", "addition") for three in pairs]
    found = [relation for relation in of_rows if _is_telling(relation, rows) and not breaches(relation, rows)]
    found = list({one.split()[2] if one.startswith("running") else one: one for one in reversed(found)}.values())
    balances = {relation.split()[2] for relation in found if relation.startswith("running")}
    summed = [
        name
        for name in reversed(names)
        if name not in balances and name not in (rules.product.of if rules.product else ())
    ]
    sums = [
        f"sum {name}"
        for name in summed
        if holds(f"sum {name}", rows, printed if name in amounts else [under.get(name, 0)])
    ]
    sides = [moves for moves in opposed if balances.isdisjoint(moves.split("-"))]
    sides += [name for name in summed if name in amounts]
    sides.sort(key=lambda moves: sum(columns_in(f"of {moves}").isdisjoint(row) for row in rows))
    moved = [f"balance {moves}" for moves in sides if f"sum {moves}" not in sums]
    moved = [relation for relation in moved if holds(relation, rows, printed)]
    return found + (moved[:1] + sums)[: None if len(rows) >= FEWEST_ROWS else 1]


def holds(relation: str, rows: Sequence[Numbers], printed: Iterable[float]) -> bool:
    """Whether all rows add up to one of the printed amounts, or lead from one of them to another."""
    return len(rows) in counts_that_hold(relation, rows, printed, only_all=True)


def counts_that_hold(relation: str, rows: Sequence[Numbers], printed: Iterable[float], *, only_all: bool) -> list[int]:
    """The numbers of rows, from the first, for which a sum or a balance holds."""
    sort, column = relation.split()
    sums = list(enumerate(accumulate(_value(row, column) for row in rows), 1))[-1 if only_all else 0 :]
    amounts = [amount for amount in printed if amount or sort == "balance"]
    if sort == "sum":
        return [count for count, total in sums if is_among(total, amounts)]
    cents = {round(abs(amount) * 100) for amount in amounts}
    return [count for count, total in sums if _leads_to_another(round(total * 100), cents)]


def _leads_to_another(change: int, amounts: set[int]) -> bool:
    """Signs aside. Twice an amount would lead from its negative to itself, so the ends must differ."""
    ends = ((start, abs(start + sign * change)) for start in amounts - {0} for sign in (1, -1))
    return any(end != start and end in amounts for start, end in ends)


def breaches(relation: str, rows: Sequence[Numbers]) -> list[int]:
    """The rows in which a relation between cells fails."""
    sort, *columns = relation.split()
    if sort == "running":
        backwards = [len(rows) - 1 - number for number in _broken_balances(rows[::-1], *columns)]
        return min(list(_broken_balances(rows, *columns)), backwards, key=len)
    filled = {number: [row[name] for name in columns] for number, row in enumerate(rows) if row.keys() >= {*columns}}
    if sort == "addition":
        return [number for number, (a, b, c) in filled.items() if abs(a + b - c) > HALF_CENT]
    return [
        number
        for number, (a, b, c) in filled.items()
        if abs(abs(a * b) - abs(c)) > rounding(abs(a), abs(c), ADJUSTED_SLACK)
    ]


def columns_in(relation: str) -> set[str]:
    return {name for part in relation.split()[1:] for name in part.split("-")}


def _is_telling(relation: str, rows: Sequence[Numbers]) -> bool:
    """Whether two rows put the relation to a real test, which a factor of one or a term of zero does not."""
    sort, *columns = relation.split()
    tested = columns[1:] if sort == "running" else columns
    return sum(all(row.get(name, 0) not in (0, 1) for name in tested) for row in rows) > 1


def _broken_balances(rows: Sequence[Numbers], moves: str, column: str) -> Iterator[int]:
    balance = None
    for number, row in enumerate(rows):
        if balance is not None:
            balance += _value(row, moves)
            if column in row and abs(row[column] - balance) > HALF_CENT:
                yield number
        balance = row.get(column, balance)


def _value(row: Numbers, column: str) -> float:
    added, _, taken = column.partition("-")
    return row.get(added, 0) - row.get(taken, 0)
