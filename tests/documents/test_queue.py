import psycopg
import pytest
from django.db import connection, transaction
from django.db.models.functions import Now
from django.utils import timezone

from documents import housekeeping, queue
from documents.models import Job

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
