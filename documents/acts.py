"""Records each act of a person once, in the transaction that carries it out."""

from collections.abc import Sequence
from typing import Any, TypedDict

from django.contrib.auth.models import User

from documents import access_log
from documents.appliances.results import storable
from documents.models import Act, ActContent, Filing

Kind = Act.Kind
Stated = str | list[str | None] | list[dict[str, str | None]] | None  # A value, a list of values, or a table's rows.


class FieldChange(TypedDict):
    """A whole field before and after an act. The two are equal when the person only confirmed it."""

    field: str
    old: Stated
    new: Stated


def record(
    filing: Filing, kind: Kind, *, user: User | None, changes: Sequence[FieldChange] = (), note: str = "", **facts: Any
) -> Act:
    """Store an act. `changes` and `note` are erased with the filing. `facts` stay, so they must hold no content."""
    act = Act.objects.create(
        kind=kind,
        sha256=filing.document_id,
        collection_id=filing.collection_id,
        filing=filing,
        user=user,
        actor=access_log.actor(user),
        facts=facts,
    )
    if changes or note:
        ActContent.objects.create(act=act, filing=filing, changes=list(changes), note=storable(note))
    return act
