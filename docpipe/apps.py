import os

from django.apps import AppConfig


class DocpipeConfig(AppConfig):
    name = "docpipe"

    def ready(self) -> None:
        from docpipe import wiring
        from documents.storage import scratch

        wiring.connect_output()
        if os.environ.get("DOCPIPE_WIRING") != "output":
            wiring.connect_work()
        scratch.keep_sweeping()  # In every process, since a machine may run nothing but a worker.
