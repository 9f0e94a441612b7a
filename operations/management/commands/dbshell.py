import os
from typing import Any

from django.conf import settings
from django.core.management.commands import dbshell


class Command(dbshell.Command):
    help = "Open psql on the database. Its arguments follow --, as in: dbshell -- -c 'TABLE invoice_rows'"

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.CLUSTER:  # Homebrew and conda-forge leave psql off the PATH.
            os.environ["PATH"] = f"{settings.CLUSTER.programs}{os.pathsep}{os.environ.get('PATH', '')}"
        super().handle(*args, **options)
