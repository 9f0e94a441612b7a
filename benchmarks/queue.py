"""Empty jobs through docpipe's worker and through procrastinate's: `python -m benchmarks.queue`.

Both use one new PostgreSQL cluster and the same concurrency. Each has two databases, one with just a round's jobs and
one with a million more behind them, and the four take turns. A round is timed from its first job's start to its last's.
procrastinate is installed into an environment of its own in the user's cache folder. Exit 1 if a goal is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import django
import psutil
import psycopg
from django.conf import settings
from django.db import connection
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from benchmarks.harness import cpu_seconds, peer_python, temporary_folder

PEER_VERSION = "3.10.0"
MOST_LOST = 0.2

Stamp = tuple[float, float]  # The clock, and the worker's CPU time.


@dataclass
class Docpipe:
    name, table, done = "docpipe", "jobs", "done"
    fill = """INSERT INTO jobs (type, payload, status, attempts, last_error, trial, priority, key)
              SELECT 'empty', '{}', 'queued', 0, '', '', 0, '' FROM generate_series(1, %s)"""
    conninfo: str
    waiting: int

    def work(self, count: int) -> list[Stamp]:
        from documents.extension_points import job_handlers
        from documents.jobs import queue
        from documents.jobs.worker import Worker
        from documents.specs import JobType

        stamps: list[Stamp] = []

        def empty(job: Any) -> None:
            stamps.append((time.perf_counter(), time.process_time()))
            with queue.completing(job):
                pass
            if len(stamps) >= count:
                worker.stop()

        globals()["empty"] = empty
        _use(conninfo_to_dict(self.conninfo)["dbname"])
        settings.JOB_TYPES["empty"] = JobType()  # Beside the usual types, which it also looks for.
        job_handlers["empty"] = empty
        worker = Worker()
        thread = threading.Thread(target=worker.run, daemon=True)
        thread.start()
        thread.join()
        return [stamps[0], stamps[count - 1]]


@dataclass
class Procrastinate:
    name, table, done = f"procrastinate {PEER_VERSION}", "procrastinate_jobs", "succeeded"
    fill = """INSERT INTO procrastinate_jobs (queue_name, task_name)
              SELECT 'default', 'empty' FROM generate_series(1, %s)"""
    conninfo: str
    waiting: int
    python: Path
    concurrency: int

    def work(self, count: int) -> list[Stamp]:
        script = Path(__file__).with_name("queue_peer.py")
        command = [self.python, "-I", script, self.conninfo, str(self.concurrency), str(count)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout or "[]")


Side = Docpipe | Procrastinate


def _use(database: Any) -> None:
    connection.close()
    connection.close_pool()
    connection.settings_dict["NAME"] = database


def fill(side: Side, count: int) -> None:
    with psycopg.connect(side.conninfo, autocommit=True) as session:
        session.execute("SET session_replication_role = replica")  # No triggers: filling is not what is timed.
        session.execute(side.fill, [count])
        if count == side.waiting:
            session.execute(f"VACUUM ANALYZE {side.table}")
            session.execute("CHECKPOINT")


def finished(side: Side) -> int:
    with psycopg.connect(side.conninfo) as session:
        return session.execute(f"SELECT count(*) FROM {side.table} WHERE status = '{side.done}'").fetchall()[0][0]


def one_round(side: Side, count: int, server: psutil.Process) -> tuple[float, float, float]:
    """Jobs a second, and the worker's and PostgreSQL's milliseconds of CPU for each."""
    fill(side, count)
    before, server_before = finished(side), cpu_seconds(server)
    (start, cpu_at_start), (end, cpu_at_end) = side.work(count)
    server_cpu = cpu_seconds(server) - server_before
    if (done := finished(side) - before) < count - settings.CORES - 1:
        sys.exit(f"{side.name} finished only {done} of {count} jobs")
    return (count - 1) / (end - start), 1000 * (cpu_at_end - cpu_at_start) / count, 1000 * server_cpu / count


def compare(sides: list[Side], options: argparse.Namespace) -> list[float]:
    server = psutil.Process(int((settings.CLUSTER.data / "postmaster.pid").read_text().split()[0]))
    for side in sides:
        fill(side, side.waiting)
    rounds = [[one_round(side, options.jobs, server) for side in sides] for _ in range(options.rounds)]
    speeds = []
    for side, figures in zip(sides, zip(*rounds, strict=True), strict=True):
        rates, worker, database = zip(*figures, strict=True)
        speeds.append(median(rates))
        print(
            f"{side.name:21} {side.waiting:>9,} waiting: {median(rates):5.0f} jobs/s "
            f"({min(rates):.0f} to {max(rates):.0f}); "
            f"CPU a job: worker {median(worker):.2f} ms, PostgreSQL {median(database):.2f} ms",
            flush=True,
        )
    return speeds


def measure(options: argparse.Namespace, python: Path) -> bool:
    from documents.jobs.worker import Worker
    from operations import database

    with database.opened("benchmark"):
        place = {key: connection.get_connection_params()[key] for key in ("host", "port", "user")}
        migrated, concurrency = connection.settings_dict["NAME"], Worker().local_slots
        _use("template1")
        sides: list[Side] = []
        for waiting in (0, options.waiting):
            connection.cursor().execute(f"CREATE DATABASE docpipe_{waiting} TEMPLATE {migrated}")
            connection.cursor().execute(f"CREATE DATABASE peer_{waiting} TEMPLATE template0")
            peer = Procrastinate(make_conninfo(**place, dbname=f"peer_{waiting}"), waiting, python, concurrency)
            peer.work(0)
            sides += [Docpipe(make_conninfo(**place, dbname=f"docpipe_{waiting}"), waiting), peer]
        print(f"Medians of {options.rounds} rounds of {options.jobs} jobs, {concurrency} at a time")
        ours, theirs, crowded, _ = compare(sides, options)
    lost = 1 - crowded / ours
    print(f"docpipe runs at {ours / theirs:.2f} times procrastinate's speed (goal: 1 or more)")
    print(f"and loses {lost:.0%} with {options.waiting:,} waiting (goal: {MOST_LOST:.0%} or less)")
    return ours >= theirs and lost <= MOST_LOST


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=3000, help="in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--waiting", type=int, default=1_000_000)
    options = parser.parse_args()
    python = peer_python("queue", [f"procrastinate=={PEER_VERSION}", f"psycopg[binary]=={psycopg.__version__}"])
    with temporary_folder() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"DOCPIPE_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "docpipe.settings"}
        os.environ["DOCPIPE_PREPARES"] = "yes"  # As `docpipe worker` has it.
        django.setup()
        sys.exit(not measure(options, python))


if __name__ == "__main__":
    main()
