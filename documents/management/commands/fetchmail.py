from typing import Any

from django.conf import settings
from django.core.management import CommandError

from documents.intake import mailboxes
from runtime import commands


class Command(commands.Command):
    help = "Fetch new mail from every configured mailbox once, as `serve` does each minute. Exit 1 if one fails."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.MAILBOXES:
            raise CommandError(f"There is no [mailboxes.NAME] in {settings.HOME / 'docpipe.toml'}.")
        if errors := mailboxes.poll_all():
            raise CommandError("\n".join(f"Mailbox {name}: {cause}" for name, cause in errors.items()))
