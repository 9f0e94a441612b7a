from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import connection, models, transaction
from django.db.models.functions import Now

from documents.models.filings import Collection
from runtime import locks

PLACED_AT_ONCE = 2000
# Counting on from the clock keeps old cursors good after a backup is restored.
_PLACE = """
    WITH waiting AS (SELECT id, row_number() OVER (ORDER BY id) AS place
                     FROM (SELECT id FROM events WHERE position IS NULL ORDER BY id LIMIT %s) oldest)
    UPDATE events SET position = place + (
        SELECT greatest(max(position), (extract(epoch FROM now()) * 1e6)::bigint) FROM events)
    FROM waiting WHERE events.id = waiting.id"""


class EventQuerySet(models.QuerySet["Event"]):
    def visible_to(self, user: User | AnonymousUser) -> Self:
        return self.filter(collection__in=Collection.objects.open_to(user))

    def feed(self, after: int, count: int) -> tuple[list[Any], bool]:
        """Return the next events of the change feed, and whether more are ready.

        Ids are drawn before their transactions commit, so a reader that followed them would pass over a late one. An
        event gets its position only once it is committed, from one reader at a time.
        """
        with transaction.atomic(), connection.cursor() as cursor:
            locks.hold_until_commit("feed")
            cursor.execute(_PLACE, [PLACED_AT_ONCE])
            some_wait = cursor.rowcount == PLACED_AT_ONCE
        events = list(self.filter(position__gt=after).select_related("collection").order_by("position")[: count + 1])
        return events[:count], some_wait or len(events) > count


class Event(models.Model):
    """A change to a filing, without content. It outlives the document."""

    filing_id = models.BigIntegerField(db_index=True)
    sha256 = models.CharField(max_length=64)
    collection = models.ForeignKey(Collection, models.CASCADE, "events")
    kind = models.CharField(max_length=20)  # The filing's new status, or "deleted".
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())
    position = models.BigIntegerField(null=True, blank=True)  # In the change feed.

    objects = EventQuerySet.as_manager()

    class Meta:
        db_table = "events"
        indexes = [
            models.Index(fields=["position"], condition=models.Q(position__isnull=False), name="events_placed"),
            models.Index(fields=["id"], condition=models.Q(position=None), name="events_unplaced"),
        ]

    def __str__(self) -> str:
        return f"{self.sha256[:12]} {self.kind}"

    def message(self) -> dict[str, Any]:
        """Return this event in the form that the change feed and webhooks send."""
        return {
            "id": self.pk,
            "type": f"document.{self.kind}",
            "timestamp": self.created_at.isoformat(),
            "data": {"sha256": self.sha256, "collection": self.collection.name},
        }
