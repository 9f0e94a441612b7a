import imaplib
import signal
import subprocess
import sys

import pytest

from documents.intake import mailboxes
from documents.intake.sources import MailAccount
from documents.models import Arrival, Mailbox
from privacy import erasure
from tests import dovecot
from tests.packing import mail_of
from tests.support import sha256, text_pdf, work

KILLED_BEFORE_THE_FLAG = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()
from documents.intake import mailboxes
mailboxes._mark_as_read = lambda *_: os.kill(os.getpid(), 9)
mailboxes.poll_all()
"""


@pytest.fixture(scope="module")
def server():
    with dovecot.running() as server:
        yield server


@pytest.fixture
def configure(server, settings, inbox, request):
    """Points docpipe at an account of the test's own, and returns a client on it."""
    clients = []

    def configure(**changes):
        account = {"host": "127.0.0.1", "port": server.tls_port, "ca_file": server.ca_file}
        account |= {"user": sha256(request.node.name.encode())[:12], "password": dovecot.PASSWORD} | changes
        settings.MAILBOXES = {"books": MailAccount(**account)}
        clients.append(server.client(account["user"]))
        return clients[-1]

    yield configure
    for client in clients:
        client.logout()


def send(client, subject, folder="INBOX", flags=None):
    mail = mail_of(subject=subject, attachments={f"{subject}.pdf": PAPERS.setdefault(subject, text_pdf(subject))})
    mail.set_boundary("boundary")
    assert client.append(folder, flags, None, mail.as_bytes())[0] == "OK"


PAPERS = {}


def unread(client):
    client.select("INBOX", readonly=True)
    return len(client.search(None, "UNSEEN")[1][0].split())


def mails():
    work()
    return sorted(Arrival.objects.filter(parent=None).values_list("file_name", flat=True))


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_each_mail_is_fetched_once_whether_or_not_a_person_has_read_it(configure, server, security):
    client = configure(security=security, port=server.tls_port if security == "tls" else server.port)
    send(client, "apples")
    send(client, "pears", flags=r"(\Seen \Deleted)")
    assert mailboxes.poll_all() == mailboxes.poll_all() == {}
    assert mails() == ["apples.eml", "pears.eml"]
    assert Arrival.objects.values_list("channel", "sender").get(file_name="pears.pdf") == ("mail", "sender@example.com")
    assert (unread(client), client.select("INBOX")[1]) == (0, [b"2"])


def test_a_kill_between_the_commit_and_the_flag_loses_and_doubles_nothing(configure, server, settings, docpipe):
    client = configure()
    send(client, "apples")
    send(client, "pears")
    docpipe.configure(f"""[mailboxes.books]\nhost = "127.0.0.1"\nport = {server.port}\nsecurity = "none"
        user = "{settings.MAILBOXES["books"].user}" """)
    docpipe.environment["DOCPIPE_MAILBOXES__BOOKS__PASSWORD"] = dovecot.PASSWORD
    killed = subprocess.run([sys.executable, "-P", "-c", KILLED_BEFORE_THE_FLAG], env=docpipe.environment)
    assert (killed.returncode, Arrival.objects.count(), unread(client)) == (-signal.SIGKILL, 1, 2)
    docpipe.run("fetchmail")
    assert (mails(), unread(client)) == (["apples.eml", "pears.eml"], 0)


def test_a_changed_uidvalidity_loses_nothing_doubles_nothing_and_revives_nothing(configure):
    client = configure(folder="Belege")
    client.create("Belege")
    for subject in ("apples", "pears"):
        send(client, subject, "Belege")
    mailboxes.poll_all()
    work()
    erasure.erase(sha256(PAPERS["pears"]), "asked")
    before = Mailbox.objects.get().numbering

    client.delete("Belege")
    client.create("Belege")
    for subject in ("plums", "apples", "pears"):  # The new mail now has a UID that was already read.
        send(client, subject, "Belege")
    assert mailboxes.poll_all() == {}
    assert Mailbox.objects.get().numbering != before
    assert mails() == ["apples.eml", "plums.eml"]


@pytest.mark.parametrize(("refresh_token", "grant"), [(None, "client_credentials"), ("lasting", "refresh_token")])
def test_oauth2(configure, server, refresh_token, grant):
    oauth = {"token_url": f"{server.provider_url}/token", "client_id": "docpipe", "refresh_token": refresh_token}
    send(configure(user="oauth", password=None, oauth=oauth | {"client_secret": "wrong"}), "apples")
    assert mailboxes.poll_all() == {"books": "token_url answered with status 401"}
    configure(user="oauth", password=None, oauth=oauth | {"client_secret": dovecot.CLIENT_SECRET})
    assert mailboxes.poll_all() == {}
    assert (mails(), server.provider.grants[-1]) == (["apples.eml"], grant)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"password": "wröng"}, "refused the login"),
        ({"ca_file": None}, "CERTIFICATE_VERIFY_FAILED"),
        ({"folder": "Nowhere"}, "no folder 'Nowhere'"),
        ({"collection": "nowhere"}, "no collection 'nowhere'"),
    ],
)
def test_a_mailbox_that_fails_names_the_cause_once(configure, caplog, changes, cause):
    configure(**changes)
    assert cause in mailboxes.poll_all()["books"] == Mailbox.objects.get().last_error
    mailboxes.poll_all()
    assert len(caplog.records) == 1


def test_a_mail_past_the_limit_is_refused_without_being_downloaded(configure, monkeypatch):
    send(configure(), "apples")
    monkeypatch.setattr(mailboxes, "MAX_MAIL_BYTES", 100)
    mailboxes.poll_all()
    assert "larger than the limit" in Arrival.objects.get().refusal


def refusing(_client):
    return "NO", [b"The message cannot be read"]


def answering_nil(_client):
    return "OK", [b"1 (UID 1 BODY[] NIL)"]


def answering_bad(client):
    raise client.error("BAD")


def hanging_up(client):
    client.shutdown()
    raise client.abort("socket error: EOF")


@pytest.mark.parametrize("fault", [refusing, answering_nil, answering_bad, hanging_up])
def test_a_mail_that_the_server_withholds_stops_no_other_and_is_taken_once_it_comes(configure, monkeypatch, fault):
    client, real = configure(), imaplib.IMAP4.uid
    send(client, "apples")
    send(client, "pears")
    with monkeypatch.context() as patch:
        the_first = ("FETCH", "1", "(BODY.PEEK[])")
        patch.setattr(
            imaplib.IMAP4, "uid", lambda self, *asked: fault(self) if asked == the_first else real(self, *asked)
        )
        assert mailboxes.poll_all() == mailboxes.poll_all() == {"books": "the server did not hand over mail 1"}
    assert (mails(), unread(client)) == (["mail 1.eml", "pears.eml"], 1)
    assert Arrival.objects.get(file_name="mail 1.eml").refusal == mailboxes.WITHHELD
    assert mailboxes.poll_all() == {}
    assert (mails(), unread(client)) == (["apples.eml", "pears.eml"], 0)
