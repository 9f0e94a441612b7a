import psycopg
import pytest
from django.db import DatabaseError, connection, transaction
from django.db.models.functions import Now
from django.utils import timezone

from documents import housekeeping
from documents.jobs import queue, worker
from documents.models import Job
from tests.support import deliver, eventually, picture

pytestmark = pytest.mark.django_db(transaction=True)


def claim(*types):
    return queue.claim(list(types or ["shred"]), worker=1)


def test_urgent_jobs_go_first_then_the_type_listed_first_then_the_oldest():
    jobs = [("render", 0), ("extract", 0), ("extract", 0), ("render", queue.URGENT)]
    queue.enqueue(*(Job(type=name, priority=priority, payload={"n": n}) for n, (name, priority) in enumerate(jobs)))
    assert [claim("extract", "render").payload["n"] for _ in jobs] == [3, 1, 2, 0]
    assert claim("extract", "render") is None


def test_a_key_is_unique_among_open_jobs_only():
    queue.enqueue(Job(type="shred", key="k"), Job(type="shred", key="k"))
    with queue.completing(claim()):
        queue.enqueue(Job(type="shred", key="k"))
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["done", "queued"]


def test_each_failure_waits_longer(settings):
    settings.RETRY_SECONDS, settings.MAX_ATTEMPTS = 100, 3
    queue.enqueue(Job(type="shred"))
    waits = []
    for _ in range(2):
        queue.fail(claim(), "boom")
        assert claim() is None
        waits.append((Job.objects.get().run_after - timezone.now()).total_seconds())
        Job.objects.update(run_after=Now())
    assert 90 < waits[0] <= 125 < 390 < waits[1] <= 500


def test_results_roll_back_with_a_completion_that_fails():
    queue.enqueue(Job(type="shred"))
    with pytest.raises(ZeroDivisionError), queue.completing(claim()):
        queue.enqueue(Job(type="render"))
        raise ZeroDivisionError
    assert list(Job.objects.values_list("type", "status")) == [("shred", "running")]


def test_a_swept_job_cannot_be_completed_by_its_old_worker():
    queue.enqueue(Job(type="shred"))
    old = claim()
    queue.sweep()
    assert claim().lease != old.lease
    with pytest.raises(queue.LeaseLost), queue.completing(old):
        pass


def test_losing_its_worker_spends_none_of_a_jobs_attempts_yet_cannot_go_on_for_ever(settings):
    settings.MAX_ATTEMPTS = 2
    queue.enqueue(Job(type="shred"))
    for _ in range(2 * queue.INTERRUPTIONS_PER_ATTEMPT):
        assert not queue.is_last_attempt(claim())
        queue.sweep()
    assert queue.retry(Job.objects.dead().get())
    assert (claim().attempts, Job.objects.get().interruptions) == (1, 0)


def test_a_sweep_does_not_wait_for_a_locked_document(inbox):
    for number in range(2):
        deliver(picture(number), inbox)
    held, free = claim("render"), claim("render")
    with psycopg.connect(**connection.get_connection_params()) as frozen:
        frozen.execute("SELECT FROM documents WHERE sha256 = %s FOR UPDATE", [held.document_id])
        queue.sweep()
        assert Job.objects.get(status="queued") == free
    queue.sweep()
    assert Job.objects.filter(status="queued").count() == 2


def test_a_worker_that_freezes_while_it_completes_loses_its_locks(settings):
    settings.LEASE_SECONDS = 0.2
    queue.enqueue(Job(type="shred"))
    with (
        psycopg.connect(**connection.get_connection_params(), autocommit=True) as other,
        pytest.raises(DatabaseError),
        queue.completing(claim()),
    ):
        eventually(lambda: other.execute("SELECT FROM jobs FOR UPDATE SKIP LOCKED").rowcount)
    connection.close()
    assert Job.objects.get().status == "running"


def test_claims_and_sweeps_read_no_more_with_many_jobs_waiting_and_finished():
    def pages_read():
        fetched = "SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class WHERE relname LIKE 'jobs%'"
        with transaction.atomic():
            before = session.execute(fetched).fetchone()[0]
            assert claim("extract", "render")
            queue.sweep()
            return session.execute(fetched).fetchone()[0] - before

    with worker.Worker()._session(identity=1) as session:
        session.cursor_factory, session.prepare_threshold = psycopg.Cursor, 0  # As `docpipe worker` has it.
        queue.enqueue(Job(type="render"))
        session.execute("ANALYZE jobs")  # The plans are made for a table of one row.
        few = pages_read()
        for status in ("done", "queued"):
            queue.enqueue(*(Job(type="render") for _ in range(5000)))
            Job.objects.filter(status="queued").exclude(status=status).update(status=status)
        pages_read()  # It marks the finished jobs' index entries as dead.
        many = pages_read()
    connection.close()
    assert 0 < many < few + 60  # The table alone has over 200 pages.


def test_listeners_hear_of_a_job_when_it_commits():
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as listener:
        listener.execute(f"LISTEN {queue.CHANNEL}")
        with transaction.atomic():
            queue.enqueue(Job(type="shred"))
            assert not list(listener.notifies(timeout=0.1))
        assert list(listener.notifies(timeout=30, stop_after=1))


def test_tidying_prunes_only_old_finished_jobs(home):
    old = timezone.now() - 2 * housekeeping.KEEP_FINISHED_JOBS
    Job.objects.bulk_create(Job(type="shred", status=status, finished_at=old) for status in ("done", "dead"))
    Job.objects.create(type="shred", status="done", finished_at=timezone.now())
    housekeeping.tidy()
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["dead", "done"]
