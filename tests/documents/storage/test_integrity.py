import io
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from documents import housekeeping
from documents.models import Document
from documents.storage import files, integrity
from privacy import erasure
from tests.support import deliver, eventually, picture, sha256


def original(home, label):
    return home / "files" / files.name_of(sha256(picture(label)), files.ORIGINAL)


def stored(home):
    return {path for path in (home / "files").rglob("*") if path.is_file()}


def test_verify_names_each_fault_and_mends_only_what_it_is_asked_to(docpipe, inbox, tmp_path):
    whole, missing, corrupt = (deliver(picture(label), inbox).sha256 for label in "abc")
    original(docpipe.home, "b").unlink()
    original(docpipe.home, "c").write_bytes(picture("c")[:-1] + b"!")
    files.store(orphan := sha256(picture("d")), files.ORIGINAL, io.BytesIO(picture("d")))
    (docpipe.home / f"files/incoming/{whole}.0123").write_bytes(b"half a page image")
    assert set(docpipe.run("verify", "--remove-orphans", status=1).stdout.splitlines()) == {
        f"missing {missing} original",
        f"corrupt {corrupt} original",
        f"orphan {orphan} original",
        f"unfinished {whole} incoming/{whole}.0123",
    }
    assert original(docpipe.home, "d").exists()

    for label in "bc":
        (tmp_path / label).write_bytes(picture(label))
    mended = docpipe.run("verify", "--remove-orphans", "--yes", "--put-back", tmp_path / "b", tmp_path / "c")
    assert "Documents: 3" in mended.stdout
    assert stored(docpipe.home) == {original(docpipe.home, label) for label in "abc"}
    assert not list(integrity.findings())
    assert not integrity.put_back(io.BytesIO(picture("d")))


def test_housekeeping_removes_what_a_killed_ingest_left_but_not_the_files_of_a_lost_database(inbox, home):
    deliver(picture("forgotten"), inbox)
    Document.objects.all().delete()
    with transaction.atomic():
        deliver(picture("killed"), inbox)
        transaction.set_rollback(True)
    assert original(home, "killed").exists()
    housekeeping.tidy()
    assert stored(home) == {original(home, "forgotten")}


@pytest.mark.parametrize("look", [housekeeping.tidy, lambda: list(integrity.findings())])
def test_an_ingest_in_flight_is_no_orphan(inbox, home, look):
    has_stored, may_commit = threading.Event(), threading.Event()

    def ingest():
        with transaction.atomic():
            deliver(picture("slow"), inbox)
            has_stored.set()
            may_commit.wait(120)

    def in_thread(work):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads, connection.cursor() as cursor:
        threads.submit(in_thread, ingest)
        has_stored.wait(120)
        looking = threads.submit(in_thread, look)
        eventually(lambda: looking.done() or cursor.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)
        may_commit.set()
        assert not looking.result()
    assert stored(home) == {original(home, "slow")}


def test_erasing_takes_a_killed_draft_along(inbox, home):
    erased = deliver(picture("a"), inbox).sha256
    (home / f"files/incoming/{erased}.0123").write_bytes(b"half a page image")
    erasure.erase(erased, "asked")
    assert not stored(home)


def test_a_store_that_is_away_is_not_taken_for_an_empty_one(inbox, home):
    deliver(picture("a"), inbox)
    shutil.rmtree(home / "files")
    with pytest.raises(files.Unavailable):
        list(integrity.findings())
