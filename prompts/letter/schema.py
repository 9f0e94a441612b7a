from typing import Annotated, Literal

from pydantic import BaseModel, Field

from prompts.fields import Amount, Currency, Date, Identifier, Name, NonBlocking

LetterKind = Literal[
    "other", "reminder", "official_notice", "termination", "quote", "order_confirmation", "statement", "pro_forma"
]


class Letter(BaseModel):
    """A letter, reminder, notice, quote or other post that is of no other type."""

    sender: Annotated[Name | None, NonBlocking] = Field(None, description="Who sent it")
    date: Annotated[Date | None, NonBlocking] = Field(None, description="Date of the letter")
    subject: Annotated[str | None, NonBlocking] = Field(None, description="Its subject line or heading")
    kind: Annotated[LetterKind | None, NonBlocking] = Field(None, description="What kind of letter this is")
    amount: Annotated[Amount | None, NonBlocking] = Field(None, description="The sum that it asks for or announces")
    currency: Annotated[Currency | None, NonBlocking] = Field(None, description="Currency of that sum")
    deadline: Annotated[Date | None, NonBlocking] = Field(None, description="Last day to pay or to answer")
    invoice_reference: Annotated[Identifier | None, NonBlocking] = Field(
        None, description="Number of the invoice that it is about"
    )
