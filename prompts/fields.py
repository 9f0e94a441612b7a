"""The vocabulary that schemas are written in. See docs/integrators/schemas.md."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, TypeVar


class Kind(StrEnum):
    """How a field is found, parsed and checked."""

    TEXT = "text"
    NAME = "name"
    ADDRESS = "address"
    IDENTIFIER = "identifier"
    IBAN = "iban"
    VAT_ID = "vat_id"
    CURRENCY = "currency"
    AMOUNT = "amount"
    NUMBER = "number"
    DATE = "date"
    DURATION = "duration"
    CHOICE = "choice"


NUMERIC = (Kind.AMOUNT, Kind.NUMBER)


Name = Annotated[str, Kind.NAME]
Address = Annotated[str, Kind.ADDRESS]
Identifier = Annotated[str, Kind.IDENTIFIER]
Iban = Annotated[str, Kind.IBAN]
VatId = Annotated[str, Kind.VAT_ID]
Currency = Annotated[str, Kind.CURRENCY]
Amount = Annotated[Decimal, Kind.AMOUNT]
Number = Annotated[Decimal, Kind.NUMBER]
Date = Annotated[datetime.date, Kind.DATE]
Duration = Annotated[str, Kind.DURATION]


class NonBlocking:
    """In `Annotated[…, NonBlocking]`: doubt about this field does not send the document to review."""


@dataclass(frozen=True)
class Check:
    """A rule over a whole document. While it fails, the document is in review and `fields` are in doubt."""

    message: str
    fields: tuple[str, ...]
    holds: Callable[[Any], bool]


Rule = TypeVar("Rule", bound=Callable[[Any], bool])


def check(message: str, *fields: str) -> Callable[[Rule], Rule]:
    """Declare a method of a schema class as a check. It is not run while one of `fields` is absent."""

    def declare(method: Rule) -> Rule:
        method.__dict__["check"] = Check(message, fields, method)
        return method

    return declare
