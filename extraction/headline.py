"""The few fields by which people know a document, for any schema."""

from typing import NamedTuple

from prompts.catalog import Schema
from prompts.fields import Kind


class Headline(NamedTuple):
    """Field names. Empty where the schema has no such field."""

    issuer: str
    number: str
    amount: str
    currency: str


def headline_of(schema: Schema) -> Headline:
    def blocking(kind: Kind) -> list[str]:
        return [spec.name for spec in schema.fields.values() if spec.kind is kind and spec.blocking] or [""]

    # Schemas name the issuer before the recipient, and a total after its parts.
    return Headline(
        blocking(Kind.NAME)[0], blocking(Kind.IDENTIFIER)[0], blocking(Kind.AMOUNT)[-1], blocking(Kind.CURRENCY)[0]
    )
