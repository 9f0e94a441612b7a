"""The few fields by which people know a document, for any schema."""

from typing import NamedTuple

from prompts.catalog import Schema
from prompts.fields import Kind


class Headline(NamedTuple):
    """The names of a schema's headline fields. Each is empty where the schema has no such field."""

    issuer: str
    number: str
    amount: str
    currency: str
    date: str


def headline_of(schema: Schema) -> Headline:
    additions = schema.definition.fields if schema.definition and schema.definition.extends else []
    specs = [spec for spec in schema.fields.values() if spec.name not in {field.name for field in additions}]
    telling = [spec for spec in specs if spec.blocking] or specs  # In a letter, no field blocks.

    def blocking(kind: Kind) -> list[str]:
        return [spec.name for spec in telling if spec.kind is kind] or [""]

    dates = [spec.name for spec in specs if spec.kind is Kind.DATE] or [""]
    # Schemas name the issuer before the recipient, a total after its parts, and the document's own date first.
    return Headline(
        issuer=blocking(Kind.NAME)[0],
        number=blocking(Kind.IDENTIFIER)[0],
        amount=blocking(Kind.AMOUNT)[-1],
        currency=blocking(Kind.CURRENCY)[0],
        date=dates[0],
    )
