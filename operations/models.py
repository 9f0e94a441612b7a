from django.contrib.postgres.fields import ArrayField
from django.db import models


class Incident(models.Model):
    """A trouble that the alerts have seen. It is stored so that its start and its end are each reported once."""

    key = models.TextField(primary_key=True)
    text = models.TextField()
    is_open = models.BooleanField(default=False)
    is_turning = models.BooleanField(default=False)  # The last check disagreed with `is_open`.
    told = ArrayField(models.TextField(), default=list)  # The channels that believe it to be open.

    class Meta:
        db_table = "incidents"

    def __str__(self) -> str:
        return self.key

    def observe(self, is_there: bool) -> None:
        """Note one check's result. It takes two in a row to open or close, so a worker's restart alarms nobody."""
        disagrees = is_there != self.is_open
        if disagrees and self.is_turning:
            self.is_open = is_there
        self.is_turning = disagrees and not self.is_turning
