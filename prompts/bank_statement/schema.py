from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from prompts import reasons
from prompts.fields import Amount, Currency, Date, Iban, Identifier, NonBlocking, check


class Transaction(BaseModel):
    booking_date: Date | None = Field(None, description="Day on which it was booked")
    description: str | None = Field(None, description="Who paid or was paid, and what for")
    amount: Amount | None = Field(None, description="Negative for money that left the account")


class BankStatement(BaseModel):
    """A bank statement of one account."""

    statement_number: Identifier | None = Field(None, description="The bank's number for this statement")
    statement_date: Date | None = Field(None, description="Date the statement was made")
    iban: Iban | None = Field(None, description="The account that the statement is about")
    currency: Annotated[Currency | None, NonBlocking] = Field(None, description="Currency of the account")
    opening_balance: Amount | None = Field(None, description="Balance before the first transaction")
    closing_balance: Amount | None = Field(None, description="Balance after the last transaction")
    transactions: list[Transaction] = Field([], description="The transactions, in order")

    @check(reasons.BALANCES_DO_NOT_ADD_UP, "opening_balance", "closing_balance", "transactions")
    def transactions_lead_to_the_closing_balance(self) -> bool:
        moved = sum((transaction.amount or Decimal(0) for transaction in self.transactions), Decimal(0))
        return (self.opening_balance or 0) + moved == self.closing_balance
