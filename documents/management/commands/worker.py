import signal
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from documents.jobs import appliance_pool
from documents.jobs.worker import Worker
from runtime import commands
from runtime.postgres.keeper import ClusterKeeper


class Command(commands.Command):
    help = "Claim and run jobs until stopped. SIGTERM hands the running ones back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--types", metavar="T,…", help=f"only these, of: {', '.join(settings.JOB_TYPES)}")
        parser.add_argument("--warm", action="store_true", help="load the default models before the first job")

    def handle(self, *args: Any, **options: Any) -> None:
        worker = Worker(_types(options["types"]) if options["types"] else None, revive_database=ClusterKeeper().look)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: worker.stop())
        if options["warm"]:
            appliance_pool.warm_up("parser", settings.ROUTES["default"].ocr, "builtin", "proofreader")
        worker.run()


def _types(listed: str) -> list[str]:
    """Return the job types that the option names. A stage such as `transcribe` includes `transcribe.gpu`."""
    wanted = {name.strip() for name in listed.split(",")}
    if unknown := wanted - settings.JOB_TYPES.keys():
        raise CommandError(f"There is no job type {min(unknown)!r}. There are: {', '.join(settings.JOB_TYPES)}.")
    return [name for name in settings.JOB_TYPES if wanted & {name, name.partition(".")[0]}]
