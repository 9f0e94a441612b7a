"""The three senders. Each repeats a document until it is acknowledged, as a scanner, a client or a mail server does."""

import threading
from contextlib import suppress
from queue import SimpleQueue

import httpx
from django.conf import settings

from benchmarks.soak.papers import CHANNELS, Paper
from benchmarks.soak.site import Site
from tests.dovecot import Dovecot
from tests.packing import mail_of

MAIL_USER = "books"


class Senders:
    def __init__(self, site: Site, mail_server: Dovecot, token: str) -> None:
        self.acknowledged: list[Paper] = []
        self.repeats = 0
        self.wrong_answers: list[int] = []  # The API's, other than success and "try again later".
        self._site, self._mail_server = site, mail_server
        self._client = httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False)
        self._waiting: dict[str, SimpleQueue[Paper]] = {channel: SimpleQueue() for channel in CHANNELS}
        self._stopped = threading.Event()
        for channel in CHANNELS:
            threading.Thread(target=self._send_all, args=[channel], daemon=True).start()

    def offer(self, papers: list[Paper]) -> None:
        for paper in papers:
            self._waiting[paper.channel].put(paper)

    def stop(self) -> None:
        self._stopped.set()

    def _send_all(self, channel: str) -> None:
        send = {"folder": self._drop, "api": self._post, "mail": self._mail}[channel]
        while paper := self._waiting[channel].get():
            while not send(paper):
                self.repeats += 1
                if self._stopped.wait(0.3):
                    return
            self.acknowledged.append(paper)

    def _drop(self, paper: Paper) -> bool:
        draft = settings.HOME / "inbox" / f"{paper.path.name}.part"
        with suppress(OSError):
            draft.write_bytes(paper.path.read_bytes())
            return bool(draft.rename(draft.with_suffix("")))
        return False

    def _post(self, paper: Paper) -> bool:
        try:
            upload = {"file": (paper.path.name, paper.path.read_bytes())}
            answer = self._client.post(f"{self._site.url()}/api/v1/documents", files=upload)
        except httpx.TransportError:
            return False
        if not answer.is_success and answer.status_code != 503:
            self.wrong_answers.append(answer.status_code)
        return answer.is_success

    def _mail(self, paper: Paper) -> bool:
        mail = mail_of(attachments={paper.path.name: paper.path.read_bytes()}, subject=paper.path.stem)
        with self._mail_server.client(MAIL_USER) as client:
            return client.append("INBOX", None, None, mail.as_bytes())[0] == "OK"
