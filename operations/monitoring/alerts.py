"""Tells the operator of each trouble once, and once more when it is over."""

import logging

from django.conf import settings

from operations.models import Incident
from operations.monitoring import channels, contract_deadlines, health
from operations.monitoring.channels import Alert, NotSent
from runtime import locks

log = logging.getLogger(__name__)


def check() -> None:
    """Look for troubles, update their incidents, and send the alerts that are due."""
    with locks.held_by_session("alerts"):
        present = {trouble.key: trouble for trouble in (*health.troubles(), *contract_deadlines.troubles())}
        known = {key: Incident(key=key) for key in present} | Incident.objects.in_bulk()
        for key, incident in known.items():
            if key.startswith("disk ") and not key.startswith(health.disk_key()):
                continue  # Another machine's.
            if trouble := present.get(key):
                incident.text = f"{trouble.text} {trouble.fix}"
            incident.observe(is_there=bool(trouble))
            _tell(incident)
            if incident.is_open or incident.is_turning or incident.told:
                incident.save()
            else:
                incident.delete()


def _tell(incident: Incident) -> None:
    """Send the incident's state to each channel that does not know it. One that fails is tried at the next check."""
    where = settings.CONFIG.public_url or "docpipe"
    if incident.is_open:
        alert = Alert(incident.key, "open", f"{where}: {incident.text}")
    else:
        alert = Alert(incident.key, "resolved", f"{where}: This is over: {incident.key}.")
    told = []
    for name, channel in channels.configured().items():
        believes_it_open = name in incident.told
        if believes_it_open != incident.is_open:
            try:
                channel.send(alert)
                believes_it_open = incident.is_open
            except NotSent as error:
                log.warning("The alert %r was not sent by %s: %s", incident.key, name, error)
        if believes_it_open:
            told.append(name)
    incident.told = told
