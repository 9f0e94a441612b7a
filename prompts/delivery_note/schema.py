from pydantic import BaseModel, Field

from prompts.fields import Date, Identifier, Name, Number


class Item(BaseModel):
    article_number: Identifier | None = Field(None, description="The article's number")
    description: str | None = Field(None, description="What was delivered")
    quantity: Number | None = Field(None, description="Quantity delivered")


class DeliveryNote(BaseModel):
    """A delivery note that comes with goods."""

    delivery_note_number: Identifier | None = Field(None, description="The supplier's number for this note")
    delivery_date: Date | None = Field(None, description="Date of the delivery, or else of the note")
    supplier: Name | None = Field(None, description="The company that delivers")
    order_number: Identifier | None = Field(None, description="The buyer's purchase order number")
    items: list[Item] = Field([], description="The lines delivered, in order")
