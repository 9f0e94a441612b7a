"""What the soak does to a site. Each fault lasts while its context is open, and says whether it struck."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from random import Random

import psutil
from django.conf import settings
from django.core.files.storage import default_storage

from benchmarks.soak import disk, family
from benchmarks.soak.site import Site

Fault = Callable[[Site, Random], AbstractContextManager[bool]]


def _freeze_in_mid_job(site: Site) -> list[tuple[psutil.Process, int, object]]:
    """The jobs that a worker holds, once it is stopped."""
    for worker, *_ in site.running_jobs()[:1]:
        family.send(signal.SIGSTOP, [worker])
        if held := [job for job in site.running_jobs() if job[0] == worker]:
            return held
        family.send(signal.SIGCONT, [worker])
    return []


@contextmanager
def kill_a_worker(site: Site, _: Random) -> Iterator[bool]:
    held = site.aim(lambda: _freeze_in_mid_job(site))
    yield family.send(signal.SIGKILL, [worker for worker, *_ in held[:1]])


@contextmanager
def freeze_a_worker(site: Site, _: Random) -> Iterator[bool]:
    """Until another has taken its jobs back."""
    held = site.aim(lambda: _freeze_in_mid_job(site))
    still_held = "SELECT FROM jobs WHERE id = ANY(%s) AND lease = ANY(%s)"
    try:
        yield bool(held)
        site.until(lambda: site.rows(still_held, [job[1] for job in held], [job[2] for job in held]) == [])
    finally:
        family.send(signal.SIGCONT, [worker for worker, *_ in held[:1]])


@contextmanager
def kill_appliances(site: Site, _: Random) -> Iterator[bool]:
    def of_a_busy_worker() -> list[psutil.Process]:
        return [each for worker, *_ in site.running_jobs()[:1] for each in family.living("--lines", below=worker.pid)]

    yield family.send(signal.SIGKILL, site.aim(of_a_busy_worker))


@contextmanager
def kill_the_web_server(site: Site, random: Random) -> Iterator[bool]:
    processes = site.until(lambda: found if len(found := family.living("docpipe", "web")) > 1 else [])
    yield family.send(signal.SIGKILL, random.choice([processes, processes[:1], processes[1:]]))


@contextmanager
def kill_the_intake(site: Site, _: Random) -> Iterator[bool]:
    """The watcher of folders, the schedules, and a poll of the mailbox if one is under way."""
    site.until(lambda: family.living("docpipe", "watch"))
    oldest = [each for word in ("watch", "qcluster", "fetchmail") for each in family.living("docpipe", word)[:1]]
    yield family.send(signal.SIGKILL, oldest)


@contextmanager
def kill_serve(site: Site, _: Random) -> Iterator[bool]:
    yield family.send(signal.SIGKILL, [site.process("serve")])


@contextmanager
def restart_postgres(site: Site, random: Random) -> Iterator[bool]:
    """By a fast shutdown, an immediate one or kill -9. It is for `serve` to start it again."""
    site.aim(site.running_jobs)
    yield family.send(random.choice([signal.SIGINT, signal.SIGQUIT, signal.SIGKILL]), site.postgres())


@contextmanager
def cut_the_store(site: Site, _: Random) -> Iterator[bool]:
    """Its folder goes, as that of a share does which is no longer mounted."""
    site.aim(site.running_jobs)
    folder = settings.HOME / default_storage.location
    away = folder.rename(folder.with_name("away"))
    try:
        yield True
    finally:
        away.rename(folder)


@contextmanager
def fill_the_disk(site: Site, _: Random) -> Iterator[bool]:
    site.aim(site.running_jobs)
    with disk.full(settings.HOME.parent):
        yield True


KILLS = [kill_a_worker, kill_appliances, kill_the_web_server, kill_the_intake, kill_serve, restart_postgres]
ALL: dict[str, Fault] = {fault.__name__: fault for fault in [*KILLS, freeze_a_worker, cut_the_store, fill_the_disk]}
LASTING = ("cut_the_store", "fill_the_disk")
