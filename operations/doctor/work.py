"""The appliances, their model servers, and the queue."""

import time
from collections.abc import Iterator

from django.conf import settings

from documents.appliances.protocol import Failure
from documents.appliances.served.fleet import checked
from documents.appliances.served.server import Server, Settings
from documents.jobs import appliance_pool, queue
from documents.specs import ApplianceSpec
from operations.doctor import Diagnosis
from operations.monitoring import health

SECOND_LOOK_SECONDS = 2


def appliances() -> Iterator[Diagnosis]:
    with appliance_pool.running():
        appliance_pool.warm_up(*(name for name, spec in settings.APPLIANCES.items() if not spec.remote))
        for name, spec in settings.APPLIANCES.items():
            # An operator's own appliance may speak anything to its servers.
            is_shipped = spec.command[-1].startswith(("documents.appliances.", "extraction.appliances."))
            servers = [_server(name, spec, url) for url in spec.settings["urls"]] if spec.remote and is_shipped else []
            yield from servers
            if not servers or not all(server.fix for server in servers):
                yield _appliance(name, is_shipped)


def _appliance(name: str, is_shipped: bool) -> Diagnosis:
    try:
        return Diagnosis(f"appliance {name}", appliance_pool.pool(name).hello().model)
    except Failure as failure:
        fix = "Install docpipe's packages again" if is_shipped else "Run its command by hand, with --lines"
        return Diagnosis(f"appliance {name}", failure.message, f"{fix}, and check its settings.")


def _server(name: str, spec: ApplianceSpec, url: str) -> Diagnosis:
    try:
        common = {key: value for key, value in spec.settings.items() if key in Settings.model_fields}
        (server := Server(url, checked(Settings, common))).probe()
    except Failure as failure:
        fix = "Start the server, as with `docpipe models serve`, or correct its url, model or api_key."
        return Diagnosis(f"model server of {name}", failure.message, fix)
    return Diagnosis(f"model server of {name}", f"{server.name} serves {server.model}")


def jobs() -> Iterator[Diagnosis]:
    idle = "none runs. `docpipe serve` and `docpipe worker` start one."
    yield Diagnosis("workers", "at least one is connected" if queue.has_live_workers() else idle)
    if stalls := health.stalls():
        time.sleep(SECOND_LOOK_SECONDS)  # The first check may have fallen between two jobs.
        stalls = {name: trouble for name, trouble in health.stalls().items() if name in stalls}
    yield from [Diagnosis("queue", each.text, each.fix) for each in stalls.values()] or [
        Diagnosis("queue", "not stalled")
    ]
    dead = health.dead_letters()
    yield Diagnosis("dead letters", dead.text, dead.fix) if dead else Diagnosis("dead letters", "none")
