"""Alerts, to a real SMTP server and a real receiver."""

import email
import json
import ssl
import subprocess
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from documents.jobs import queue
from documents.models import Job
from operations.models import Incident
from operations.monitoring import alerts, channels, health
from tests.standin import free_port
from tests.support import deliver, picture


@pytest.fixture
def relay(tmp_path):
    """It takes mail only after STARTTLS and a login."""
    key, certificate, received = tmp_path / "key.pem", tmp_path / "cert.pem", []
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=relay"
    options += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content))
            return "250 OK"

    def log_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"sesame", handled=False)

    demands = {"tls_context": tls, "require_starttls": True, "auth_required": True, "authenticator": log_in}
    server = Controller(Handler(), "127.0.0.1", free_port(), server_hostname="relay", ready_timeout=60, **demands)
    server.start()
    mail = {"host": "127.0.0.1", "port": server.port, "ca_file": certificate, "user": "docpipe", "password": "sesame"}
    yield mail | {"sender": "docpipe@example.org", "to": ["operator@example.org"]}, received
    server.stop()


def look(times=3):
    for _ in range(times):
        alerts.check()


def heard(receiver):
    return [(alert["state"], alert["incident"]) for alert in (json.loads(body) for body, _ in receiver.received)]


def waiting(job_type="render", **facts):
    an_hour_ago = timezone.now() - timedelta(hours=1)
    return Job.objects.create(**{"type": job_type, "created_at": an_hour_ago, "run_after": an_hour_ago} | facts)


def test_dead_letters_are_told_once_and_so_is_their_end_though_one_channel_failed(alerts_to, relay, listen, inbox):
    (mail, mails), receiver = relay, listen()
    alerts_to(mail=mail, webhook_url=receiver.url)
    deliver(picture(1), inbox, "Quixotzebra.png")
    look()
    assert not mails

    Job.objects.update(status="dead")
    receiver.status = 500
    look()
    receiver.status, receiver.received = 204, []
    look()
    queue.retry(Job.objects.get())
    look()
    assert heard(receiver) == [("open", "dead letters"), ("resolved", "dead letters")]
    assert [each["Subject"] for each in mails] == ["[docpipe] open: dead letters", "[docpipe] resolved: dead letters"]
    assert "1 render" in mails[0].get_payload()
    assert "Quixot" not in f"{receiver.received}{mails[0]}"
    assert not Incident.objects.exists()


@pytest.mark.parametrize(
    ("fault", "cause"), [({"password": "wrong"}, "refused the login"), ({"ca_file": None}, "CERTIFICATE")]
)
def test_a_relay_that_fails_says_why(alerts_to, relay, fault, cause):
    alerts_to(mail=relay[0] | fault)
    with pytest.raises(channels.NotSent, match=cause):
        channels.configured()["mail"].reach()


def test_a_filling_disk_and_a_stall_are_told_but_a_blip_is_not(alerts_to, listen):
    alerts_to(webhook_url=(receiver := listen()).url)
    job = waiting()
    look(1)
    job.delete()
    look(1)
    waiting()
    look(1)
    assert not receiver.received
    alerts_to(webhook_url=receiver.url, free_gb=10**9)
    look()
    assert {("open", "stalled render"), ("open", health.disk_key("home"))} <= set(heard(receiver))
    assert b"No worker runs" in receiver.received[0][0] + receiver.received[1][0]


def test_a_line_that_moves_or_yields_is_no_stall_but_one_that_waits_for_a_server_is(alerts_to):
    waiting("render", last_error="its worker was stopped")
    waiting("extract")
    waiting("webhook", run_after=timezone.now() + timedelta(hours=2))
    assert set(health.stalls()) == {"render", "extract"}
    running = Job.objects.create(type="extract", status="running", locked_at=timezone.now())
    assert not health.stalls()
    waiting("transcribe", last_error="the server cannot be reached", run_after=timezone.now() + timedelta(seconds=3))
    assert set(health.stalls()) == {"transcribe"}
    running.locked_at -= timedelta(hours=1)  # Its worker is frozen.
    running.save()
    assert set(health.stalls()) == {"render", "extract", "transcribe"}
