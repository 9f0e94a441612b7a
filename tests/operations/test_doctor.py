import socket

import pytest

from api.models import Webhook
from documents.intake.sources import MailAccount
from documents.models import Event, Job
from documents.specs import ApplianceSpec
from documents.storage import files
from operations.doctor import connections, data, work
from tests import dovecot
from tests.standin import StandIn
from tests.support import deliver, picture


@pytest.fixture
def deaf():
    """A port of our own on which nothing listens."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port.getsockname()[1]


def faults(printed):
    lines = printed.splitlines()
    found = {line[7:].partition(":")[0] for line in lines if line.startswith("FAULT")}
    assert sum(line.startswith("FAULT") for line in lines) == sum(line.strip().startswith("Fix:") for line in lines)
    assert "broke off" not in printed
    return found


def test_a_healthy_home_passes(docpipe):
    printed = docpipe.run("doctor", DOCPIPE_ALERTS__FREE_GB="0.001").stdout
    assert "appliance rapid: docpipe-small+rapidocr" in printed
    assert not faults(printed)


def test_each_broken_part_is_named_with_a_fix_even_without_a_database(docpipe, deaf):
    url = f"http://127.0.0.1:{deaf}"
    docpipe.configure(f"""
        llm_url = "{url}/v1"
        erasure_ledger = "unmounted/erasures.jsonl"
        watch = [{{path = "scans"}}]
        store = {{url = "{url}", bucket = "abc", access_key = "a", secret_key = "sesame"}}
        mailboxes.books = {{host = "127.0.0.1", port = {deaf}, user = "a", password = "sesame"}}
        oidc = {{url = "{url}", client_id = "a", client_secret = "sesame"}}
        appliances.own = {{command = "false"}}
        [alerts]
        free_gb = 1e9
        webhook_url = "{url}/sesame"
        mail = {{host = "127.0.0.1", port = {deaf}, sender = "a@example.org", to = ["b@example.org"]}}
    """)
    done = docpipe.run("doctor", "--test-alert", status=1, DATABASE_URL=f"postgres://a:sesame@127.0.0.1:{deaf}/b")
    assert faults(done.stdout) == {
        *("database", "store", "disk", "erasure ledger", "appliance own", "model server of llm", "watch folder"),
        *("mailbox books", "OpenID Connect", "alerts by mail", "alerts by webhook"),
    }
    assert "sesame" not in done.stdout + done.stderr


def test_what_only_the_database_shows(inbox, settings):
    files.delete_all(deliver(picture(1), inbox).sha256)
    Job.objects.update(status="dead")
    webhook = Webhook.objects.create(name="books", url="http://127.0.0.1/")
    webhook.attempts.create(event=Event.objects.last(), number=1, outcome="retrying", answer="HTTP 500")
    settings.WATCH_FOLDERS = [settings.WATCH_FOLDERS[0].model_copy(update={"collection": "misspelt"})]
    checks = (data.newest_originals, work.jobs, connections.webhooks, connections.collections)
    printed = "\n".join(str(verdict) for check in checks for verdict in check())
    assert faults(printed) == {"store", "dead letters", "webhook books", "collections"}


def test_one_server_of_two_that_is_down_is_named(deaf):
    with StandIn() as server:
        spec = ApplianceSpec([], 1, {"urls": [server.url, f"http://127.0.0.1:{deaf}/v1"]}, remote=True)
        up, down = (work._server("llm", spec, url) for url in spec.settings["urls"])
    assert (up.fix, "stand-in" in up.text, bool(down.fix), str(deaf) in down.text) == ("", True, True, True)


def test_a_mailbox_is_logged_in_to(settings):
    with dovecot.running() as server:
        account = {"host": "127.0.0.1", "port": server.tls_port, "ca_file": server.ca_file, "user": "books"}
        passwords = {"right": dovecot.PASSWORD, "wrong": "wrong"}
        settings.MAILBOXES = {name: MailAccount(**account, password=given) for name, given in passwords.items()}
        assert faults("\n".join(map(str, connections.mailboxes()))) == {"mailbox wrong"}
