"""The soak itself, in a home that Django has been set up for."""

import json
import signal
import subprocess
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from django.conf import settings
from django.db.models import Sum

from benchmarks.soak import checks, family, faults, papers
from benchmarks.soak.feeding import MAIL_USER, Senders
from benchmarks.soak.papers import Paper
from benchmarks.soak.site import Site, waiting_in_inbox
from documents import housekeeping
from documents.models import Job
from documents.storage import files, scratch
from operations import database
from tests import dovecot

CONFIGURATION = """
lease_seconds = {lease}
watch = [{{path = "inbox", quiet_seconds = 0.2}}]
mailboxes.books = {{host = "127.0.0.1", port = {port}, security = "none", user = "{user}", password = "{password}"}}
"""
_SETTLED = """SELECT count(DISTINCT filings.id) FROM filings JOIN arrivals ON filing_id = filings.id
              WHERE status <> 'processing' AND file_name ~ '^paper-[0-9]+[.](pdf|jpg)$'"""


class Soak:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.site = Site(options.log or folder / "log", options.workers)
        self.struck: Counter[str] = Counter()
        self._poll: subprocess.Popen[bytes] | None = None

    def run(self) -> dict[str, list[Any]]:
        """Each check, with what breaks it."""
        family.adopt_orphans()
        self.site.log.write_bytes(b"")
        try:
            making_token = self.site.start("token", "token", "soak", "--role", "uploader", stdout=subprocess.PIPE)
            drawn = papers.draw(self.folder / "papers", self.options.documents, self.options.seed)
            undisturbed = self._read_undisturbed()
            senders = self._disturb(drawn, making_token.communicate()[0].decode().strip())
        finally:
            strays = self.site.stop()
            stray_commands = [" ".join(process.cmdline()[:5]) for process in strays]
            family.send(signal.SIGKILL, strays)
        with database.opened("soak"):
            killed_writes = len(files.traces())
            housekeeping.tidy()  # As `serve` does each hour,
            scratch.sweep(idle_seconds=0)  # and this within a minute.
            broken = checks.of_the_home(senders.acknowledged, undisturbed)
            interruptions = Job.objects.aggregate(all=Sum("interruptions"))["all"]
            jobs = Job.objects.for_machines().count()
        print(f"documents: {len(drawn)}, with {sum(paper.pages for paper in drawn)} pages")
        print(f"scans: {sum(paper.is_scan for paper in drawn)}; of several pages: {sum(p.pages > 1 for p in drawn)}")
        print(*(f"{name.replace('_', ' ')}: {count}" for name, count in sorted(self.struck.items())), sep="\n")
        print(f"deliveries repeated: {senders.repeats}; jobs: {jobs}; interruptions: {interruptions}")
        print(f"killed writes that housekeeping cleared: {killed_writes}")
        return broken | {
            "documents never acknowledged": sorted({paper.sha256 for paper in set(drawn) - set(senders.acknowledged)}),
            "API answers other than success or 503": senders.wrong_answers,
            "commands that ended by themselves": list(self.site.unplanned_ends.elements()),
            "stray processes": stray_commands,
            "kinds of fault that never struck": [name for name in self.options.faults if not self.struck[name]],
        }

    def _read_undisturbed(self) -> dict[str, Any]:
        home = self.folder / "undisturbed"
        (home / "store").mkdir(parents=True)
        home.chmod(0o711)
        (home / "cache").symlink_to(self.options.cache)
        arguments = ["process", self.folder / "papers", "--json"]
        process = self.site.start("process", *arguments, stdout=subprocess.PIPE, DOCPIPE_HOME=str(home))
        lines = process.communicate()[0].splitlines()
        if process.returncode:
            sys.exit(f"The undisturbed run failed:\n{self.site.log.read_text()}")
        return {result["sha256"]: result for result in map(json.loads, lines)}

    def _disturb(self, drawn: list[Paper], token: str) -> Senders:
        """The documents come in waves, and a fault strikes in the middle of each."""
        options, site, random = self.options, self.site, Random(self.options.seed)
        plan = [name for _ in range(options.rounds) for name in random.sample(options.faults, len(options.faults))]
        edges = [len(drawn) * place // (2 * len(plan)) for place in range(2 * len(plan) + 1)]
        with dovecot.running() as mail_server:
            mailbox = {"port": mail_server.port, "user": MAIL_USER, "password": dovecot.PASSWORD}
            (settings.HOME / "docpipe.toml").write_text(CONFIGURATION.format(lease=options.lease, **mailbox))
            site.until(site.url)
            senders = Senders(site, mail_server, token)
            for name, start, middle, end in zip(plan, edges[::2], edges[1::2], edges[2::2], strict=False):
                senders.offer(drawn[start:middle])
                self._fetch_mail()
                with faults.ALL[name](site, random) as has_struck:
                    self.struck[name] += has_struck
                    senders.offer(drawn[middle:end])
                    site.until(lambda: False, options.outage if name in faults.LASTING else 0)
                print(f"{end} offered; {name}{'' if has_struck else ' missed'}", file=sys.stderr, flush=True)
                if not self._await_settled(start):  # So that work is in flight for the next fault, but not all of it.
                    break
            else:
                if self._await_settled(len(drawn)):
                    site.until(lambda: len(senders.acknowledged) == len(drawn) and self._is_quiet())
            senders.stop()
        return senders

    def _await_settled(self, wanted: int) -> bool:
        """False once nothing moves any more."""
        most = 0

        def has_moved() -> bool:
            nonlocal most
            if self.site.is_idle():
                self._fetch_mail()
            before, most = most, max(most, *(self.site.rows(_SETTLED) or [(0,)])[0])
            return most > before

        while most < wanted:
            if not self.site.until(has_moved):
                return False
        return True

    def _fetch_mail(self) -> None:
        """Beside the poll that `serve` makes, which comes only once a minute."""
        if not self._poll or self._poll.poll() is not None:
            self._poll = self.site.start("fetchmail", "fetchmail")

    def _is_quiet(self) -> bool:
        return self.site.is_idle() and not waiting_in_inbox()
