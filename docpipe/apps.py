from django.apps import AppConfig


class DocpipeConfig(AppConfig):
    name = "docpipe"

    def ready(self) -> None:
        from documents import scratch

        scratch.keep_sweeping()  # In every process, since a machine may run nothing but a worker.
