import logging
import time
from typing import Any, NoReturn

from django.conf import settings
from django.db import connection

from documents.appliances.protocol import describe
from documents.intake.folders import Watch
from documents.jobs import appliance_pool
from documents.jobs.worker import DATABASE_LOST
from runtime import commands

ROUND_SECONDS = 1
PAUSE_SECONDS = 5  # After a full disk or a lost database.

log = logging.getLogger(__name__)


class Command(commands.Command):
    help = "Take in the files of the watch folders until stopped. `serve` starts it."

    def handle(self, *args: Any, **options: Any) -> NoReturn:
        watches = [Watch(folder) for folder in settings.WATCH_FOLDERS]
        with appliance_pool.running():
            while True:
                for watch in watches:
                    try:
                        watch.look()
                    except (OSError, *DATABASE_LOST) as error:
                        cause = error.strerror if isinstance(error, OSError) else describe(error)
                        log.warning("A watch folder's file was not taken in (%s); trying again", cause)
                        time.sleep(PAUSE_SECONDS)
                connection.close()
                time.sleep(ROUND_SECONDS)
