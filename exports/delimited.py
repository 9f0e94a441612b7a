"""CSV that a spreadsheet opens as it was meant, and in which it finds no formula."""

import csv
import datetime
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any

from exports.sheets import Row, Worksheet

# A spreadsheet in another language splits at other separators, so a formula can begin after any of them.
_FORMULA = re.compile(r"""^(?=[\t\r]|\s*[=+\-@＝＋－＠])|(?<=[;,\t\r\n])(?="?(?:[=@]|[+-][\w(]))""")
# Text that would lose a zero or a digit, or be taken for a number or a date: 0042, 1E5, 3-12, 2026.10.
_LOOKS_TYPED = re.compile(r"(?![1-9]\d{0,10}$)\d[\d\s.,:/%eE+-]*")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal_mark: str
    for_spreadsheets: bool


DIALECTS = {"plain": Dialect(",", ".", False), "en": Dialect(",", ".", True), "de": Dialect(";", ",", True)}


def chunks(sheet: Worksheet, dialect: Dialect) -> Iterator[bytes]:
    if dialect.for_spreadsheets:
        yield "\ufeff".encode()  # Without it, Excel does not take the file for UTF-8.
    writers = _writers(dialect)
    heading: list[Row] = [sheet.columns]
    for rows in chain([heading], sheet.batches):
        text = io.StringIO()
        cells = (["" if value is None else writers.get(type(value), str)(value) for value in row] for row in rows)
        csv.writer(text, delimiter=dialect.separator).writerows(cells)
        yield text.getvalue().encode()


def _writers(dialect: Dialect) -> dict[type, Callable[[Any], str]]:
    def text(value: str) -> str:
        """Put an apostrophe before whatever a spreadsheet would take for a formula, a number or a date."""
        is_at_risk = dialect.for_spreadsheets and _LOOKS_TYPED.fullmatch(value)
        return ("'" if is_at_risk else "") + _FORMULA.sub("'", value)

    return {
        str: text,
        list: lambda items: text("\n".join(map(str, items))),
        bool: lambda value: "true" if value else "false",
        Decimal: lambda value: format(value, "f").replace(".", dialect.decimal_mark),
        datetime.datetime: lambda moment: moment.isoformat(" ", "seconds"),
    }
