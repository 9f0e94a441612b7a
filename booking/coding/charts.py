"""The tax treatments, and what a collection's chart of accounts and cost centres allow."""

import re
import tomllib
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from booking.coding import reasons
from booking.master_data.coding_lists import COST_CENTRE, UNKNOWN_AUTOMATIC
from booking.models import CostCentre, LedgerAccount, Policy
from runtime.reasons import Reason

STANDARD_DIGITS = 4  # Longer accounts add digits on the right.
BASE_CURRENCY, HOME_COUNTRY = "EUR", "DE"
NO_TAX, IMPORT_VAT = "none", "import_vat"
_STANDARD = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WORDS: dict[str, str] = _STANDARD["words"]


class TaxTreatment(NamedTuple):
    key: str = ""
    input_rate: int = 0
    case: int | None = None


TAXES = {name: TaxTreatment(**facts) for name, facts in _STANDARD["taxes"].items()}


def in_cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def input_vat(amount: Decimal, tax: str) -> Decimal:
    """Return the deductible VAT that a gross amount includes."""
    rate = TAXES[tax].input_rate
    return in_cents(amount * rate / (100 + rate))


class Chart:
    """A collection's accounts and cost centres. Where it has loaded no list, any well-formed one is allowed."""

    def __init__(self, policy: Policy) -> None:
        self.collection, self.digits, self._standard = policy.collection_id, policy.account_length, policy.chart

    @property
    def import_vat_account(self) -> str:
        return str(_STANDARD[self._standard]["import_vat_account"]).ljust(self.digits, "0")

    def spelt(self, account: str) -> str:
        """Return an account with its leading zeros, which spreadsheets drop."""
        return account.lstrip("0").zfill(self.digits) if account.isdecimal() else account

    def tax_key(self, account: str, tax: str) -> str:
        return "" if self.automatic_tax(account) else TAXES[tax].key

    def automatic_tax(self, account: str) -> str:
        """Return the tax that DATEV applies to this account by itself, or an empty string."""
        marked, prefix = self._accounts.get(account.lstrip("0"), ""), int(account[:STANDARD_DIGITS])
        ranges = _STANDARD[self._standard]["automatic"]
        standard = next((tax for tax in ranges for first, last in ranges[tax] if first <= prefix <= last), "")
        return standard or marked if marked in ("", UNKNOWN_AUTOMATIC) else marked

    def objection(self, account: str, cost_centre: str, tax: str, *, is_chosen: bool) -> Reason | None:
        """Return why this cannot be booked. Only a person may choose an automatic account whose tax is unknown."""
        if not account:
            return reasons.NO_ACCOUNT
        if not re.fullmatch(f"(?!0+$)[0-9]{{{self.digits}}}", account):
            return reasons.BAD_ACCOUNT.format(digits=self.digits)
        if self._accounts and account.lstrip("0") not in self._accounts and account != self.import_vat_account:
            return reasons.UNLISTED_ACCOUNT
        if cost_centre and not COST_CENTRE.fullmatch(cost_centre):
            return reasons.BAD_COST_CENTRE
        if cost_centre and self._cost_centres and cost_centre not in self._cost_centres:
            return reasons.UNLISTED_COST_CENTRE
        fitting = ("", tax, UNKNOWN_AUTOMATIC) if is_chosen and tax != NO_TAX else ("", tax)
        return None if self.automatic_tax(account) in fitting else reasons.AUTOMATIC_MISFIT

    def objection_to_creditor(self, number: str, *, is_chosen: bool) -> Reason | None:
        """Return why nothing can be booked to this creditor. A person may name an account, such as the cash box."""
        if not number:
            return reasons.NO_CREDITOR
        is_account = is_chosen and re.fullmatch(f"(?!0+$)[0-9]{{{self.digits}}}", number)
        is_creditor = re.fullmatch(f"[1-9][0-9]{{{self.digits}}}", number.lstrip("0"))
        return None if is_account or is_creditor else reasons.BAD_CREDITOR.format(digits=self.digits + 1)

    @cached_property
    def _accounts(self) -> dict[str, str]:
        return dict(LedgerAccount.objects.filter(collection=self.collection).values_list("number", "automatic_tax"))

    @cached_property
    def _cost_centres(self) -> set[str]:
        return set(CostCentre.objects.filter(collection=self.collection).values_list("code", flat=True))
