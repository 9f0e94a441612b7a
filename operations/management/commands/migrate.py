from typing import Any

from django.core.management.commands import migrate

from operations import empty_database

NOT_SIMPLY_ALL = ("app_label", "fake", "fake_initial", "plan", "check_unapplied", "prune")


class Command(migrate.Command):
    help = "Bring the database's tables up to date."

    def handle(self, *args: Any, **options: Any) -> None:
        if any(options[name] for name in NOT_SIMPLY_ALL) or empty_database.applied_migrations():
            super().handle(*args, **options)
        else:
            empty_database.fill()
            if options["verbosity"]:
                self.stdout.write("The database was empty, and now has all tables.")
