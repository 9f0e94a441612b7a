"""Which of a schema's fields describe the issuer of a document, and which its recipient."""

from dataclasses import dataclass

from extraction.builtin.lexicon import labels_of
from prompts.catalog import Schema
from prompts.fields import Kind

_PARTY_KINDS = (Kind.NAME, Kind.ADDRESS, Kind.VAT_ID, Kind.IBAN)


@dataclass(frozen=True)
class Roles:
    """Each party's field by kind."""

    issuer: dict[Kind, str]
    recipient: dict[Kind, str]


def roles_of(schema: Schema) -> Roles:
    """Return the parties' fields.

    The labels name the issuer's name, and the name that `differs_from` it is the recipient's. A party's other fields
    begin with the same word as its name does. An account or a VAT id that is not the recipient's is the issuer's.
    """
    labels = labels_of(schema)
    if not labels.issuer:
        return Roles({}, {})
    kinds = {name: spec.kind for name, spec in schema.fields.items() if spec.kind in _PARTY_KINDS and not spec.many}
    rivals = (name for name in labels.fields[labels.issuer].differs_from if kinds.get(name) is Kind.NAME)
    recipient = next(rivals, None)
    roles = Roles({Kind.NAME: labels.issuer}, {Kind.NAME: recipient} if recipient else {})
    for name, kind in kinds.items():
        if recipient and _first_word(name) == _first_word(recipient):
            roles.recipient.setdefault(kind, name)
        elif kind in (Kind.VAT_ID, Kind.IBAN) or _first_word(name) == _first_word(labels.issuer):
            roles.issuer.setdefault(kind, name)
    return roles


def _first_word(name: str) -> str:
    return name.partition("_")[0]
