"""What happens to a voucher after its hand-over. Callers hold the lock of its document and the booking lock."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User

from booking import keys
from booking.models import Version
from booking.rules import lookups
from booking.snapshots import Change, Snapshot, plain
from documents.models import Event, Filing
from documents.status import append_event
from extraction import schemas
from extraction.checks import fits, typed
from extraction.models import CurrentValue, Record, StoredJudgedValue
from prompts.catalog import Schema

AMENDED = "amended"  # The kind of event.


def amend(latest: Version, filing: Filing, content: Snapshot, reason: str, user: User | None) -> None:
    event = append_event(filing, AMENDED, user=user)
    filing.versions.create(
        number=latest.number + 1, content=content.dumps(), reason=reason, user=user, event_id=event.pk
    )


def adopt_items(filing: Filing) -> None:
    """Give the filing a version, without values, for each time that its bytes left before a restore or erasure."""
    for item in lookups.items_without_version(filing):
        # A version of that number may be from a course of events that the restore has ended.
        for unsent in filing.versions.filter(number=item.version_number, items=None):
            if Snapshot.loads(unsent.content).digest() != item.digest:
                unsent.delete()
        lost = {"content": None if item.digest else ""}
        item.version, _is_new = filing.versions.get_or_create(number=item.version_number, defaults=lost)
        if item.replaced_number and item.version.event_id:  # Without its event, an amendment has lost its reason.
            item.replaces = filing.versions.filter(number=item.replaced_number).exclude(content=None).first()
        item.is_booked = False  # Its bookings went with the former filing, so they cannot be reversed.
        item.save(update_fields=["version", "replaces", "is_booked"])


def describe(version: Version, replaced: Version) -> dict[str, Any]:
    changes = Snapshot.loads(replaced.content).changes_to(Snapshot.loads(version.content))
    return {
        "version": version.number,
        "withdrawn": not version.stands,
        "reason": version.reason,
        "changes": [plain(change._asdict()) for change in changes],
    }


def details_of(event: Event) -> dict[str, Any]:
    """Describe an amendment for the feed and webhooks. Its values are looked up now, so they go with their document."""
    if event.kind == AMENDED:
        for replaced, version in pairwise(Version.objects.filter(filing=event.filing_id, filing__is_restricted=False)):
            if version.event_id == event.pk:
                return {"amendment": {"voucher_id": keys.voucher_id(event.sha256)} | describe(version, replaced)}
    return {}


def differences(standing: Record, current: list[CurrentValue], newer: Record) -> list[Change]:
    """Return where a new reading disputes the standing one. A minor value that it adds or doubts is no dispute."""
    if not (schema := schemas.named(standing.schema)) or newer.schema != standing.schema:
        return [Change("schema", standing.schema, newer.schema or None)]
    values = list(newer.values.all())
    blocking = {name for name, spec in schema.fields.items() if spec.blocking}
    corrected = {value.field for value in current if value.corrected}
    doubted = {value.field for value in (*current, *values) if not value.accepted}
    old, new = _by_field(schema, current), _by_field(schema, values)
    return [
        Change(place, old[field].get(place), new[field].get(place))
        for field in schema.fields
        if field not in corrected and (field in blocking or (old[field] and field not in doubted))
        for place in old[field] | new[field]
        if old[field].get(place) != new[field].get(place)
    ]


def _by_field(schema: Schema, cells: Iterable[StoredJudgedValue]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for cell in sorted(cells, key=lambda cell: (cell.row or 0, cell.column)):
        if cell.value is not None and fits(schema, cell.judged()):
            place = cell.field if cell.row is None else f"{cell.field}[{cell.row + 1}].{cell.column}".rstrip(".")
            found[cell.field][place] = typed(schema.spec(cell.field, cell.column), cell.value)
    return found
