from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection
from gunicorn.app.base import BaseApplication

from runtime import commands


class Command(commands.Command):
    help = "The web server alone, on a socket that is already open. `serve` starts it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("descriptor", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("createcachetable", verbosity=0)
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]  # Each forked process opens its own.
        Server(options["descriptor"]).run()


class Server(BaseApplication):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.descriptor}",
            "workers": min(settings.CORES, 8),
            "threads": settings.WEB_THREADS,
            "graceful_timeout": 3,
            "keepalive": 130,  # Longer than clients and proxies keep one idle, or a request can meet its closing.
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        import_module(settings.ROOT_URLCONF)  # Or the first request waits for every view's imports.
        return get_wsgi_application()
