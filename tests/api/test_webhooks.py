import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import standardwebhooks
from django.db import transaction
from django.db.models.functions import Now

from api import webhooks
from api.models import Webhook, WebhookAttempt
from documents import status
from documents.models import Collection, Job
from privacy import erasure
from tests.filed import filed
from tests.support import work


class Receiver(HTTPServer):
    def __init__(self):
        self.received, self.status, self.location = [], 204, "/"
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
        self.send_response(self.server.status)
        self.send_header("Location", self.server.location)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listen():
    receivers = []

    def start():
        receivers.append(receiver := Receiver())
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        return receiver

    yield start
    for receiver in receivers:
        receiver.shutdown()
        receiver.server_close()


def hook(url, collection, **options):
    webhook = Webhook.objects.create(name=url, url=url, **options)
    webhook.collections.add(collection)
    return webhook


def work_without_pauses():
    while Job.objects.for_machines().open().update(run_after=Now()):
        work()


def test_a_receiver_can_verify_what_it_is_told_and_learns_no_content(inbox, listen):
    receiver = listen()
    webhook = hook(receiver.url, inbox)
    filing = filed(inbox, "Quixotzebra", file_name="Quixotzebra.pdf", seller_name="Quixotzebra")
    filed(Collection.objects.create(name="elsewhere"))
    erasure.erase(filing.document_id, "asked")
    work()
    told = [standardwebhooks.Webhook(webhook.secret).verify(*request) for request in receiver.received]
    assert [message["type"] for message in told] == ["document.accepted", "document.deleted"]
    assert told[0]["data"] == {"sha256": filing.document_id, "collection": "inbox"}
    assert "Quixot" not in str(receiver.received)
    assert list(webhook.attempts.values_list("outcome", "answer")) == [("delivered", "HTTP 204")] * 2


def test_a_failing_receiver_is_retried_with_the_same_id_then_given_up_and_can_be_sent_to_again(
    inbox, listen, member, client
):
    receiver = listen()
    receiver.status = 503
    hook(receiver.url, inbox)
    filing = filed(inbox)
    work()
    assert len(receiver.received) == 1
    work_without_pauses()
    outcomes = list(WebhookAttempt.objects.order_by("pk").values_list("outcome", flat=True))
    assert outcomes == ["retrying"] * len(webhooks.PAUSES) + ["given_up"]
    filing.refresh_from_db()
    assert filing.status == "accepted"

    receiver.status = 200
    client.force_login(member("admin"))
    selection = {"action": "send_again", "_selected_action": WebhookAttempt.objects.values_list("pk", flat=True)}
    assert "HTTP 503" in client.post("/admin/api/webhookattempt/", selection, follow=True).text
    work_without_pauses()
    assert WebhookAttempt.objects.filter(outcome="delivered").count() == 1
    assert len({headers["webhook-id"] for _, headers in receiver.received}) == 1


def test_neither_a_redirect_nor_a_proxy_takes_it_elsewhere(inbox, listen, monkeypatch):
    receiver, elsewhere = listen(), listen()
    receiver.status, receiver.location = 307, elsewhere.url
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    hook(receiver.url, inbox)
    filed(inbox)
    work()
    assert (len(receiver.received), elsewhere.received) == (1, [])
    assert WebhookAttempt.objects.get().outcome == "retrying"


def test_a_receiver_that_never_answers_is_logged(inbox, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT", 0.2)
    with Receiver() as silent:
        hook(silent.url, inbox)
        filed(inbox)
        work()
    assert WebhookAttempt.objects.get().answer.endswith("Timeout")


def test_nothing_is_sent_for_a_change_that_was_rolled_back_or_after_a_webhook_is_switched_off(inbox, listen):
    filing, receiver = filed(inbox), listen()
    hook(receiver.url, inbox)
    with transaction.atomic():
        status.set_status(filing, "review")
        transaction.set_rollback(True)
    assert not Job.objects.filter(type="webhook").exists()
    status.set_status(filing, "review")
    Webhook.objects.update(is_active=False)
    work()
    assert (receiver.received, Job.objects.filter(type="webhook").get().status) == ([], "done")


def test_only_an_administrator_sets_an_address(inbox, listen, member, client):
    receiver, url = listen(), "/admin/api/webhook/"
    form = {"name": "erp", "url": receiver.url, "collections": [inbox.pk], "kinds": ["accepted"], "is_active": "on"}
    for role in ("reviewer", "auditor", "privacy"):
        client.force_login(member(role))
        assert {client.get(url).status_code, client.post(f"{url}add/", form).status_code} == {403}
    client.force_login(member("admin"))
    assert client.get(f"{url}add/").context["adminform"].form["kinds"].value()[0] == "accepted"
    for address in ("file:///tmp/x", "http://", "http://[", "http://a:b/", "erp/hook"):
        assert "Enter an address" in client.post(f"{url}add/", form | {"url": address}).text
    page = client.post(f"{url}add/", form, follow=True)
    assert Webhook.objects.get().secret in page.text
    filed(inbox)
    work()
    assert json.loads(receiver.received[0][0])["type"] == "document.accepted"
    assert "HTTP 204" in client.get(url).text
    client.post(f"{url}{Webhook.objects.get().pk}/delete/", {"post": "yes"})
    assert not WebhookAttempt.objects.exists()
