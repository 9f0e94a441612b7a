from typing import Annotated

from pydantic import BaseModel, Field

from prompts.fields import Amount, Currency, Date, Identifier, Name, NonBlocking, Number


class Item(BaseModel):
    article_number: Identifier | None = Field(None, description="The article's number")
    description: str | None = Field(None, description="What is ordered")
    quantity: Number | None = Field(None, description="Quantity ordered")
    unit_price: Amount | None = Field(None, description="Price of one unit")
    amount: Amount | None = Field(None, description="Total of the line, as printed")


class PurchaseOrder(BaseModel):
    """A purchase order sent to a supplier."""

    order_number: Identifier | None = Field(None, description="The buyer's number for this order")
    order_date: Date | None = Field(None, description="Date the order was placed")
    delivery_date: Annotated[Date | None, NonBlocking] = Field(None, description="When the goods are wanted")
    supplier: Name | None = Field(None, description="The company that is to deliver")
    buyer: Annotated[Name | None, NonBlocking] = Field(None, description="The company that orders")
    currency: Annotated[Currency | None, NonBlocking] = Field(None, description="Currency of the prices")
    net_total: Annotated[Amount | None, NonBlocking] = Field(None, description="Total before tax")
    total: Amount | None = Field(None, description="The order's final total, with tax if that is shown")
    items: list[Item] = Field([], description="The lines ordered, in order")
