from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from operations import database
from runtime import commands
from runtime.postgres import programs, upgrading


class Command(commands.Command):
    help = "Move the private database to the newest PostgreSQL that is installed. It needs the old one too."

    def handle(self, *args: Any, **options: Any) -> None:
        if not (cluster := settings.CLUSTER):
            raise CommandError("The database at DATABASE_URL is not docpipe's own. Upgrade it with its own tools.")
        old, newest = cluster.major, max(programs.installed(), default=0)
        if not old or newest <= old:
            print(f"There is nothing to upgrade: the newest PostgreSQL here is the one in {cluster.programs}.")
            return
        upgrading.upgrade(cluster, newest)
        with database.opened("upgradedb"), connection.cursor() as cursor:
            cursor.execute("ANALYZE")
        print(f"The database now runs on PostgreSQL {newest}. docpipe no longer needs {old}.")
