"""What this app needs from higher ones. `docpipe.wiring` lists what fills each."""

from collections.abc import Callable
from typing import Any

from documents.models import Event, Filing, Job
from documents.obstacles import Obstacle
from runtime.extension_point import ExtensionPoint

JobHandler = Callable[[Job], None]

# By job type. A type such as `extract.llm` has the handler of `extract`.
job_handlers: dict[str, JobHandler] = {}

# Listeners run inside the transaction that makes the change, under the document's lock.
event_listeners = ExtensionPoint[Callable[[Filing, Event], None]]()
# For a filing that has got a further file name or covering mail, which causes no event.
new_text_listeners = ExtensionPoint[Callable[[Filing], None]]()
# For a container whose parts have all arrived.
unpacked_listeners = ExtensionPoint[Callable[[Filing], None]]()

# Each returns what forbids erasing a filing. The flag marks a container that would go only because a part of it does.
erasure_obstacles = ExtensionPoint[Callable[[Filing, bool], Obstacle | None]]()
# Each says whether a filing's values have been passed on to another system.
handover_checks = ExtensionPoint[Callable[[Filing], bool]]()
# Each returns further keys for the `data` of an event's message.
event_details = ExtensionPoint[Callable[[Event], dict[str, Any]]]()


def handler_of(job: Job) -> JobHandler:
    return job_handlers[job.type.partition(".")[0]]


def obstacle_to_erasing(filing: Filing, *, goes_for_a_part: bool = False) -> Obstacle | None:
    return next(filter(None, (find(filing, goes_for_a_part) for find in erasure_obstacles)), None)


def was_handed_over(filing: Filing) -> bool:
    return any(check(filing) for check in handover_checks)


def message_of(event: Event) -> dict[str, Any]:
    """Return the message that the change feed and webhooks send for an event."""
    message = event.message()
    for details in event_details:
        message["data"] |= details(event)
    return message
