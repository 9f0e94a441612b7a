"""The queue's promises, shown with real worker processes."""

import os
import signal
import time
from collections import Counter
from itertools import accumulate

import psutil
import psycopg
import pytest
from django.db import connection

from documents.extension_points import job_handlers
from documents.jobs import queue
from documents.jobs.worker import Worker
from documents.models import Filing, Job, Transcript
from extraction.models import Record
from privacy import erasure
from tests import scripts
from tests.support import deliver, eventually, picture, sha256


def idle():
    return not Job.objects.for_machines().open().exists()


def reading_job():
    return Job.objects.get(type="transcribe")


def workers_connected():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2")
        return cursor.fetchone()[0]


def start_workers(docpipe, count, *arguments):
    workers = [docpipe.start("worker", *arguments) for _ in range(count)]
    eventually(lambda: workers_connected() == count)
    return workers


def held_in_mid_job(docpipe, inbox, settings=""):
    """A worker whose appliance has started on a page, and the file whose removal lets it finish."""
    gate = docpipe.home.parent / "gate"
    gate.touch()
    scripts.use(docpipe, settings, gate=str(gate))
    deliver(picture(1), inbox)
    worker = docpipe.start("worker")
    eventually(lambda: scripts.diary(docpipe, "start"))
    return worker, gate


def test_four_workers_never_run_one_job_twice(docpipe, inbox):
    scripts.use(docpipe, "cores = 1", seconds=0.05)
    start_workers(docpipe, 4)
    hashes = [deliver(picture(number), inbox).sha256 for number in range(40)]
    eventually(idle)
    starts = scripts.diary(docpipe, "start")
    assert Counter(entry["sha256"] for entry in starts) == Counter(hashes)
    assert len({entry["pid"] for entry in starts}) > 1
    assert set(Job.objects.for_machines().values_list("status", "attempts")) == {("done", 1)}
    assert Record.objects.count() == 40


def test_a_cap_of_one_holds_across_workers(docpipe, inbox):
    scripts.use(docpipe, "cores = 2\ncaps = {transcribe = 1}", seconds=0.2)
    start_workers(docpipe, 3)
    for number in range(10):
        deliver(picture(number), inbox)
    eventually(idle)
    at_once = list(accumulate(1 if entry["event"] == "start" else -1 for entry in scripts.diary(docpipe)))
    assert (len(at_once), max(at_once)) == (20, 1)


def test_a_killed_workers_job_is_finished_once_without_waiting_for_its_lease(docpipe, inbox):
    worker, gate = held_in_mid_job(docpipe, inbox, "lease_seconds = 3600")
    worker.kill()
    eventually(lambda: not is_running(scripts.diary(docpipe)[0]["pid"]))
    gate.unlink()
    docpipe.start("worker")
    eventually(idle)
    assert (reading_job().status, reading_job().attempts) == ("done", 2)
    assert Transcript.objects.count() == Record.objects.count() == 1


def test_a_worker_frozen_past_its_lease_cannot_commit(docpipe, inbox):
    frozen, gate = held_in_mid_job(docpipe, inbox, "lease_seconds = 4")
    stale = reading_job()
    frozen.send_signal(signal.SIGSTOP)
    gate.unlink()
    other = docpipe.start("worker")
    eventually(idle)
    other.terminate()
    other.wait()
    frozen.send_signal(signal.SIGCONT)
    deliver(picture(2), inbox)
    eventually(idle)
    assert Job.objects.get(pk=stale.pk).attempts == 2
    assert Transcript.objects.count() == Record.objects.count() == 2


def test_a_long_job_keeps_its_lease(docpipe, inbox):
    _, gate = held_in_mid_job(docpipe, inbox, "lease_seconds = 6")
    claimed = reading_job().locked_at
    eventually(lambda: (reading_job().locked_at - claimed).total_seconds() > 6)
    gate.unlink()
    eventually(idle)
    assert reading_job().attempts == 1


def test_sigterm_hands_work_back_and_ends_the_appliances(docpipe, inbox):
    worker, _ = held_in_mid_job(docpipe, inbox)
    worker.terminate()
    assert worker.wait(60) == 0
    assert (reading_job().status, reading_job().attempts) == ("queued", 0)
    assert not is_running(scripts.diary(docpipe)[0]["pid"])


def test_a_worker_outlives_its_database_connections(docpipe, inbox):
    _, gate = held_in_mid_job(docpipe, inbox)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    gate.unlink()
    eventually(idle)
    assert Transcript.objects.count() == Record.objects.count() == 1


def test_deleting_a_document_wins_against_its_worker(docpipe, inbox):
    _, gate = held_in_mid_job(docpipe, inbox)
    erasure.erase(sha256(picture(1)), "asked")
    gate.unlink()
    deliver(picture(2), inbox)
    eventually(idle)
    assert list(Filing.objects.values_list("document", flat=True)) == [sha256(picture(2))]
    assert not list(docpipe.home.rglob(f"{sha256(picture(1))}*"))


def test_a_job_that_always_crashes_is_dead_lettered_with_its_error_and_can_be_retried(docpipe, inbox):
    scripts.use(docpipe, "max_attempts = 3", exit=[sha256(picture(1))])
    filing = deliver(picture(1), inbox).filing
    worker = docpipe.start("worker")
    eventually(idle)
    job = reading_job()
    assert (job.status, job.attempts, job.last_error) == ("dead", 3, "scripted ended with status 3")
    filing.refresh_from_db()
    assert filing.status == "failed"
    assert "ended with status 3" in filing.reason

    worker.terminate()
    worker.wait()
    scripts.use(docpipe)
    assert queue.retry(job)
    docpipe.start("worker")
    eventually(idle)
    assert filing.records.count() == 1


def test_an_appliance_that_hangs_is_killed_and_the_next_document_goes_through(docpipe, inbox):
    scripts.use(docpipe, "cores = 1\nmax_attempts = 1", hang=[sha256(picture(1))], timeout=2)
    hung, following = (deliver(picture(number), inbox).filing for number in (1, 2))
    docpipe.start("worker")
    eventually(idle)
    assert "did not answer within 2 s and was killed" in Filing.objects.get(pk=hung.pk).reason
    assert following.records.count() == 1
    assert not is_running(next(e["pid"] for e in scripts.diary(docpipe) if e["sha256"] == hung.document_id))


def test_requests_lost_with_an_appliance_rerun_singly_and_spend_no_attempt(docpipe, inbox):
    gate = docpipe.home.parent / "gate"
    gate.touch()
    guilty = sha256(picture(0))
    scripts.use(docpipe, "max_attempts = 1", url="http://127.0.0.1:1/v1", in_flight=4, exit=[guilty], gate=str(gate))
    for number in range(4):
        deliver(picture(number), inbox)
    docpipe.start("worker")
    eventually(lambda: len(scripts.diary(docpipe, "start")) == 4)
    os.kill(scripts.diary(docpipe)[0]["pid"], signal.SIGKILL)
    gate.unlink()
    eventually(idle)
    assert list(Job.objects.dead().values_list("document", flat=True)) == [guilty]
    assert Record.objects.count() == 3


def test_a_server_that_is_down_uses_up_no_attempts(docpipe, inbox):
    scripts.use(docpipe, "max_attempts = 1", unavailable=[sha256(picture(1))])
    filing = deliver(picture(1), inbox).filing
    docpipe.start("worker")
    eventually(lambda: len(scripts.diary(docpipe, "end")) >= 2)
    eventually(lambda: Job.objects.filter(type="transcribe", status="queued", attempts=0).exists())
    assert Filing.objects.get(pk=filing.pk).status == "processing"


def test_a_worker_takes_only_its_types(docpipe, inbox):
    deliver(picture(1), inbox)
    docpipe.start("worker", "--types", "render,extract")
    eventually(Job.objects.filter(type="render", status="done").exists)
    assert (reading_job().status, reading_job().attempts) == ("queued", 0)
    assert "no job type 'ocr'" in docpipe.run("worker", "--types", "ocr", status=1).stderr


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_process_that_is_killed_again_and_again_finishes_without_waiting_for_a_lease(docpipe, tmp_path):
    (gate := tmp_path / "gate").touch()
    (scan := tmp_path / "a.png").write_bytes(picture(1))
    scripts.use(docpipe, "lease_seconds = 3600\nmax_attempts = 1", gate=str(gate))
    for run in (1, 2):
        process = docpipe.start("process", scan)
        eventually(lambda run=run: len(scripts.diary(docpipe, "start")) == run)
        process.kill()
        process.wait()
    gate.unlink()
    assert docpipe.process(scan)[0]["ocr_model"] == "scripted"
    assert (reading_job().attempts, Record.objects.count()) == (3, 1)


@pytest.mark.parametrize(
    ("condition", "outcome", "counts"), [("disk_full", "waiting", (0, 0)), ("deadlock_detected", "interrupted", (1, 1))]
)
def test_the_databases_own_trouble_spends_no_attempt(inbox, settings, monkeypatch, caplog, condition, outcome, counts):
    settings.MAX_ATTEMPTS, statement = 1, f"DO $$BEGIN RAISE {condition}; END$$"
    monkeypatch.setitem(job_handlers, "render", lambda _: connection.cursor().execute(statement))
    deliver(picture(1), inbox)
    with caplog.at_level("INFO", "documents.jobs.worker"):
        Worker()._perform(queue.claim(["render"], worker=1))
    job, logged = Job.objects.get(), caplog.records[-1]
    assert (job.status, job.attempts, job.interruptions) == ("queued", *counts)
    assert (logged.job, logged.sha256, logged.attempt, logged.outcome) == (job.pk, job.document_id, 1, outcome)


def test_a_worker_asks_for_a_drained_type_again_only_when_it_is_announced(inbox, monkeypatch):
    worker, claim, asked = Worker(["render", "webhook"]), queue.claim, []
    monkeypatch.setattr(queue, "claim", lambda *arguments: asked.append(1) or claim(*arguments))
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as session:
        session.execute(f"LISTEN {queue.CHANNEL}")

        def after(job):
            queue.enqueue(job)
            worker._wait(session, until=time.monotonic() + 30)
            return worker._claim(1)

        assert worker._claim(1) is None
        assert (after(Job(type="shred")), len(asked)) == (None, 1)
        assert (after(Job(type="render")).type, len(asked)) == ("render", 2)
