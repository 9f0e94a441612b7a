from typing import Annotated

from pydantic import BaseModel, Field

from prompts.fields import Address, Amount, Currency, Date, Name, NonBlocking


class Receipt(BaseModel):
    """A till slip for a purchase paid on the spot."""

    merchant_name: Name | None = Field(None, description="The merchant's company name, or else its brand")
    merchant_address: Annotated[Address | None, NonBlocking] = Field(None, description="The merchant's postal address")
    date: Date | None = Field(None, description="Date of the purchase")
    total: Amount | None = Field(None, description="What was paid in the end, after tax, discounts and rounding")
    currency: Annotated[Currency | None, NonBlocking] = Field(None, description="Currency of the total")
