import shlex
import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from operations.model_servers import launches, vllm


class Command(BaseCommand):
    help = "Install vLLM and run the models that docpipe.toml gives a `serve` table. See docs/operators/models.md."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "action",
            choices=["serve", "install", "show"],
            help="install if needed and run until stopped; only install; or only print the command lines",
        )
        parser.add_argument(
            "--vllm", dest="program", type=Path, metavar="PROGRAM", help="use this `vllm` and install none"
        )

    def handle(self, *, action: str, program: Path | None, **_: Any) -> None:
        try:
            if action == "install":
                self.stdout.write(str(vllm.install(settings.HOME)))
                return
            gpus = launches.gpu_gigabytes()
            planned = launches.plan(settings.CONFIG.appliances, settings.HOME, gpus)
            if action == "show":
                self._show(program or vllm.program(settings.HOME), planned)
                return
            if not gpus and not program:
                raise CommandError("nvidia-smi finds no GPU. For other hardware, name its build of vLLM with --vllm.")
            if (
                signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN
            ):  # The servers would not notice the terminal close.
                signal.signal(signal.SIGHUP, lambda *_: sys.exit(128 + signal.SIGHUP))
            vllm.serve(program.absolute() if program else vllm.install(settings.HOME), planned)
        except vllm.ServingError as error:
            raise CommandError(error) from None

    def _show(self, program: Path, planned: list[launches.Launch]) -> None:
        for launch in planned:
            variables = [f"{name}={value}" for name, value in launch.environment.items() if name != "VLLM_API_KEY"]
            self.stdout.write(shlex.join([*variables, str(program), *launch.arguments]))
