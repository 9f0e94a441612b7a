"""Fetches new mail over IMAP. Mail counts as new by UID and hash, not by flags, so people may read the same mailbox."""

import hashlib
import imaplib
import io
import logging
import random
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from imap_tools import BaseMailBox, ImapToolsError, MailBox, MailboxLoginError, MailBoxStartTls, MailBoxUnencrypted

from documents.appliances.containers.pieces import MAX_MAIL_BYTES
from documents.intake.reasons import WITHHELD
from documents.intake.sources import MailAccount, OAuth
from documents.models import Arrival, Collection, Mailbox
from documents.pipeline.ingest import MAIL_CHANNEL, Delivery, ingest, too_large
from documents.storage import files
from runtime import locks

TIMEOUT = 60
MOST_PER_POLL = 1000  # So that a full mailbox does not hold up the others.
MOST_SESSIONS = 5  # In one poll. Some servers hang up when they cannot read a mail.

log = logging.getLogger(__name__)


class MailError(Exception):
    """A mailbox could not be polled. The message quotes neither a mail nor a secret."""


class Withheld(Exception):
    """The server would not hand over one mail."""

    def __init__(self, *, has_hung_up: bool = False) -> None:
        self.has_hung_up = has_hung_up


def poll_all() -> dict[str, str]:
    """Poll every mailbox, and return those that failed, with the cause. One that fails does not stop the others."""
    errors = {}
    for name, account in settings.MAILBOXES.items():
        with locks.held_by_session(f"mailbox {name}"):
            state = Mailbox.objects.get_or_create(name=name)[0]
            try:
                _poll(account, state)
            except (MailError, ImapToolsError, imaplib.IMAP4.error, OSError, UnicodeError) as error:
                errors[name] = _cause(error)
            if name in errors and errors[name] != state.last_error:
                log.warning("Mailbox %s: %s", name, errors[name])
            Mailbox.objects.filter(name=name).update(polled_at=timezone.now(), last_error=errors.get(name, ""))
    return errors


def _cause(error: Exception) -> str:
    if isinstance(error, MailboxLoginError):
        return "the server refused the login"
    if isinstance(error, MailError | files.Outage):
        return str(error)
    if isinstance(error, OSError):
        return f"no connection: {error}"
    return f"the server refused a command or broke off ({type(error).__name__})"


def _poll(account: MailAccount, state: Mailbox) -> None:
    if not (collection := Collection.objects.filter(name=account.collection).first()):
        raise MailError(f"there is no collection {account.collection!r}")
    tried: set[int] = set()
    for _ in range(MOST_SESSIONS):
        with _session(account) as session:
            _follow_numbering(session, account, state)
            if _take_all(session, state, collection, tried):
                break
    if state.withheld:
        raise MailError(f"the server did not hand over mail {', '.join(sorted(state.withheld, key=int)[:20])}")


def _follow_numbering(session: BaseMailBox, account: MailAccount, state: Mailbox) -> None:
    validity = session.client.response("UIDVALIDITY")[1][-1]
    numbering = f"{account.host} {account.user} {account.folder} {int(validity or 0)}"
    if state.numbering != numbering:
        Arrival.objects.filter(pk__in=list(state.withheld.values())).delete()
        state.numbering, state.last_uid, state.withheld = numbering, 0, {}
        state.save(update_fields=["numbering", "last_uid", "withheld"])


def _take_all(session: BaseMailBox, state: Mailbox, collection: Collection, tried: set[int]) -> bool:
    """Take the new mails, then those that were withheld before. Return False if the server hung up over one."""
    # `N:*` always includes the last mail, however low its UID.
    new = sorted(uid for uid in map(int, session.uids(f"UID {state.last_uid + 1}:*")) if uid > state.last_uid)
    again = sorted(set(map(int, state.withheld)) - tried)
    random.shuffle(again)  # Otherwise a few mails that always end the session would block the rest.
    for uid in [*new, *again][: MOST_PER_POLL - len(tried)]:
        tried.add(uid)
        delivery = Delivery(collection, MAIL_CHANNEL, f"mail {uid}.eml")
        try:
            _take(session, uid, state, delivery)
        except Withheld as error:
            _advance(state, uid, withheld=delivery)
            if error.has_hung_up:
                return False
        else:
            _mark_as_read(session, uid)
            _advance(state, uid)
    return True


@transaction.atomic
def _advance(state: Mailbox, uid: int, *, withheld: Delivery | None = None) -> None:
    """Record that a UID has been tried. A withheld mail is listed as a refusal until it has been fetched."""
    if withheld and str(uid) not in state.withheld:
        state.withheld[str(uid)] = withheld.arrival(refusal=WITHHELD).pk
    elif not withheld and str(uid) in state.withheld:
        Arrival.objects.filter(pk=state.withheld.pop(str(uid))).delete()
    state.last_uid = max(state.last_uid, uid)
    state.save(update_fields=["last_uid", "withheld"])


def _take(session: BaseMailBox, uid: int, state: Mailbox, delivery: Delivery) -> None:
    if not (size := re.search(rb"RFC822\.SIZE (\d+)", b" ".join(map(_text, _fetch(session, uid, "RFC822.SIZE"))))):
        return  # Someone has just deleted it.
    is_too_large = int(size[1]) > MAX_MAIL_BYTES
    answer = _fetch(session, uid, "BODY.PEEK[HEADER]" if is_too_large else "BODY.PEEK[]")
    if (content := next((item[1] for item in answer if isinstance(item, tuple)), None)) is None:
        if int(size[1]):
            raise Withheld
        return
    with transaction.atomic():
        if state.fetched.get_or_create(sha256=hashlib.sha256(content).hexdigest())[1]:
            if is_too_large:
                delivery.arrival(refusal=too_large(MAX_MAIL_BYTES))
            else:
                ingest(io.BytesIO(content), delivery)


def _fetch(session: BaseMailBox, uid: int, item: str) -> list:
    try:
        status, answer = session.client.uid("FETCH", str(uid), f"({item})")
    except (imaplib.IMAP4.abort, OSError):
        raise Withheld(has_hung_up=True) from None
    except imaplib.IMAP4.error:
        raise Withheld from None
    if status != "OK":
        raise Withheld
    return answer


def _text(item: object) -> bytes:
    return item if isinstance(item, bytes) else b""


def _mark_as_read(session: BaseMailBox, uid: int) -> None:
    """Flag a mail as read. Only people rely on the flag, so the server may refuse.

    imap-tools' own `flag` is not used, because it would also expunge the mail that people have deleted.
    """
    session.client.uid("STORE", str(uid), "+FLAGS.SILENT", r"(\Seen)")


@contextmanager
def _session(account: MailAccount) -> Iterator[BaseMailBox]:
    token = _access_token(account.oauth) if account.oauth else ""
    session = _connect(account)
    try:
        password = account.password.get_secret_value() if account.password else ""
        try:
            if token:
                session.xoauth2(account.user, token, None)
            else:
                (session.login if (account.user + password).isascii() else session.login_utf8)(
                    account.user, password, None
                )
        except imaplib.IMAP4.error:
            raise MailError("the server refused the login") from None
        try:
            session.folder.set(account.folder)
        except ImapToolsError:
            raise MailError(f"there is no folder {account.folder!r}") from None
        yield session
    finally:
        with suppress(ImapToolsError, imaplib.IMAP4.error, OSError):
            session.logout()


def _connect(account: MailAccount) -> BaseMailBox:
    if account.security == "none":
        return MailBoxUnencrypted(account.host, account.port or 143, TIMEOUT)
    # imaplib checks no certificate unless it is given a context.
    context = ssl.create_default_context(cafile=account.ca_file and settings.HOME / account.ca_file.expanduser())
    if account.security == "starttls":
        return MailBoxStartTls(account.host, account.port or 143, TIMEOUT, ssl_context=context)
    return MailBox(account.host, account.port or 993, TIMEOUT, ssl_context=context)


def _access_token(oauth: OAuth) -> str:
    refresh_token = oauth.refresh_token.get_secret_value() if oauth.refresh_token else ""
    form = {
        "grant_type": "refresh_token" if refresh_token else "client_credentials",
        "refresh_token": refresh_token,
        "client_id": oauth.client_id,
        "client_secret": oauth.client_secret.get_secret_value(),
        "scope": oauth.scope,
    }
    try:
        answer = httpx.post(oauth.token_url, data={key: value for key, value in form.items() if value}, timeout=TIMEOUT)
        if not answer.is_success:
            raise MailError(f"token_url answered with status {answer.status_code}")
        return str(answer.json()["access_token"])
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        raise MailError(f"token_url gave no access token ({type(error).__name__})") from None
