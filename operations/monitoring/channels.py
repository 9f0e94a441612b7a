"""The two ways in which an alert leaves: by mail and by webhook."""

import logging
import smtplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Literal

import httpx
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from pydantic import HttpUrl

from operations.monitoring.settings import Relay

TIMEOUT = 10
PORTS = {"tls": 465, "starttls": 587, "none": 25}
log = logging.getLogger(__name__)


class NotSent(Exception):
    """An alert could not be sent. The message has neither the password nor the webhook's secret address."""


@dataclass(frozen=True)
class Alert:
    incident: str
    state: Literal["open", "resolved", "test"]
    text: str


@dataclass(frozen=True)
class AlertMail:
    relay: Relay

    def reach(self) -> None:
        with self._session():
            pass

    def send(self, alert: Alert) -> None:
        self.send_to(self.relay.to, f"[docpipe] {alert.state}: {alert.incident}", alert.text)

    def send_to(self, addresses: list[str], subject: str, text: str) -> None:
        with self._session() as session:
            session.send_messages([EmailMessage(subject, text, self.relay.sender, addresses)])

    @contextmanager
    def _session(self) -> Iterator[EmailBackend]:
        relay = self.relay
        login = relay.user, relay.password.get_secret_value()
        port, tls = relay.port or PORTS[relay.security], relay.security == "tls"
        backend = EmailBackend(relay.host, port, *login, relay.security == "starttls", use_ssl=tls, timeout=TIMEOUT)
        with _explained():
            trusted = relay.ca_file and settings.HOME / relay.ca_file.expanduser()
            vars(backend)["ssl_context"] = ssl.create_default_context(cafile=trusted)
            with backend:
                yield backend


@dataclass(frozen=True)
class AlertWebhook:
    url: HttpUrl

    def reach(self) -> None:
        with _explained():
            socket.create_connection(((self.url.host or "").strip("[]"), self.url.port), TIMEOUT).close()

    def send(self, alert: Alert) -> None:
        with _explained():
            trust = ssl.create_default_context()
            answer = httpx.post(str(self.url), json=asdict(alert), trust_env=False, timeout=TIMEOUT, verify=trust)
        if not answer.is_success:
            raise NotSent(f"the receiver answered with status {answer.status_code}")


def configured() -> dict[str, AlertMail | AlertWebhook]:
    alerts = settings.CONFIG.alerts
    channels = {
        "mail": alerts.mail and AlertMail(alerts.mail),
        "webhook": alerts.webhook_url and AlertWebhook(alerts.webhook_url),
    }
    return {name: channel for name, channel in channels.items() if channel}


def mail_to(address: str, subject: str, text: str) -> bool:
    """Send a mail to one person through the alerts' relay, and say whether that worked."""
    if not (relay := settings.CONFIG.alerts.mail):
        return False
    try:
        AlertMail(relay).send_to([address], subject, text)
    except NotSent as error:
        log.warning("A notice could not be sent: %s", error)
        return False
    return True


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except smtplib.SMTPAuthenticationError:
        raise NotSent("the server refused the login") from None
    except (OSError, httpx.HTTPError, ValueError) as error:
        raise NotSent(getattr(error, "strerror", None) or type(error).__name__) from None
