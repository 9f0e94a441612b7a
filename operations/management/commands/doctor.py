from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from documents.appliances.protocol import describe
from operations.doctor import Diagnosis, connections, data, schemas, work
from runtime import commands

Check = Callable[[], Iterator[Diagnosis]]


class Command(commands.Command):
    help = "Try every configured part, and name the fix for each that fails. Exit 1 if any does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--test-alert", action="store_true", help="also send an alert through each channel")

    def handle(self, *args: Any, **options: Any) -> None:
        faults = 0
        with ExitStack() as stack:
            for diagnosis in _diagnoses(stack, options["test_alert"]):
                print(diagnosis, flush=True)
                faults += bool(diagnosis.fix)
        if faults:
            raise CommandError(f"Faults: {faults}.")


def _diagnoses(stack: ExitStack, test_alert: bool) -> Iterator[Diagnosis]:
    yield Diagnosis("settings", f"those of {settings.HOME}")
    checks: list[Check] = [
        schemas.schema_files,
        data.store,
        data.disks,
        data.erasure_ledger,
        work.appliances,
        connections.watch_folders,
    ]
    checks += [connections.mailboxes, connections.openid_connect, partial(connections.alerts, send=test_alert)]
    if (yield from data.database(stack)):
        checks += [schemas.names_in_settings, schemas.field_types]
        checks += [data.newest_originals, connections.collections, connections.webhooks, work.jobs]
    for check in checks:
        try:
            yield from check()
        except Exception as error:  # A check that crashes must not stop the others.
            part = getattr(check, "func", check).__name__.replace("_", " ")
            yield Diagnosis(
                part, f"the check broke off: {describe(error)}", "Mend any other fault, and check this part's settings."
            )
