import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django_q.models import Schedule

from accounts import first_login
from docpipe import wiring
from runtime import commands, supervisor
from runtime.postgres.keeper import ClusterKeeper


class Command(commands.Command):
    help = "Run the web server, a worker, the watch folders and the schedules until stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=settings.CONFIG.port, help="default: %(default)s")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = settings.CONFIG.host, options["port"]
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from None
        _keep_schedules()
        local_url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        url = (settings.CONFIG.public_url or local_url).rstrip("/")
        print(f"docpipe is at {url}/ and keeps its data in {settings.HOME}", flush=True)
        if path := first_login.path():
            print(f"Choose the password of the user {first_login.USERNAME} here (works once): {url}{path}", flush=True)
        connection.close()
        with listener:
            supervisor.supervise(
                [["web", str(listener.fileno())], ["worker", "--warm"], ["watch"], ["qcluster"]],
                each_second=ClusterKeeper().look,
                pass_fds=[listener.fileno()],
            )


def _keep_schedules() -> None:
    wanted = {f"{run.__module__}.{run.__name__}": minutes for run, minutes in wiring.schedules().items()}
    Schedule.objects.filter(name__startswith="docpipe ").exclude(func__in=wanted).delete()
    for function, minutes in wanted.items():
        rhythm = {"func": function, "schedule_type": Schedule.MINUTES, "minutes": minutes}
        Schedule.objects.update_or_create(name=f"docpipe {function}", defaults=rhythm)
