from typing import Any

from django.db import connection
from django_q.conf import Conf
from django_q.management.commands import qcluster


class Command(qcluster.Command):
    help = "Run the schedules until stopped. `serve` starts it."

    def handle(self, *args: Any, **options: Any) -> None:
        """As it comes, django-q2 takes over 1% of a core while it has nothing to do."""
        Conf.CACHE = "none"  # Else it writes its status, which nothing reads, to the database twice a second.
        Conf.GUARD_CYCLE = 5
        connection.settings_dict["CONN_MAX_AGE"] = None  # Else it connects anew for each look at its queue.
        super().handle(*args, **options)
