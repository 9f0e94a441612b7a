"""An extractor's findings, as the checks of this package look them up."""

from collections.abc import Sequence
from decimal import Decimal

from extraction.findings import Finding


class FoundValues:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self._findings = [finding for finding in findings if finding.value is not None]
        self.single = {finding.field: finding for finding in self._findings if finding.row is None}

    def value(self, name: str) -> str | None:
        return self.single[name].value if name in self.single else None

    def amount(self, name: str) -> Decimal | None:
        value = self.value(name)
        return None if value is None else Decimal(value)

    def column(self, name: str, column: str) -> dict[int | None, str]:
        """The cells that have a value, by row."""
        cells = (finding for finding in self._findings if (finding.field, finding.column) == (name, column))
        return {cell.row: cell.value for cell in cells if cell.value}

    def is_derived(self, name: str, column: str) -> bool:
        """Whether any cell of the column is computed and not printed."""
        return any(one.derived for one in self._findings if (one.field, one.column) == (name, column))

    def amounts(self, name: str, column: str) -> list[Decimal]:
        return [Decimal(value) for value in self.column(name, column).values()]
