"""A store that is away, or a full disk, loses nothing and blames no document."""

import errno
import os
import socket
from pathlib import Path

import pytest

from documents.appliances.protocol import Failure
from documents.intake.uploads import NamelessUpload
from documents.models import Document, Filing, Job
from documents.storage import files, scratch
from documents.storage.settings import Store
from privacy import erasure
from tests.api.conftest import Caller
from tests.support import deliver, eventually, processed, text_pdf, work

NOTE = text_pdf("A note about the garden party.")


@pytest.fixture
def api(inbox):
    caller = Caller("reviewer")
    caller.raise_request_exception = False
    return caller


def test_jobs_wait_for_a_share_that_is_not_mounted_and_spend_no_attempt(docpipe, inbox, tmp_path):
    deliver(NOTE, inbox)
    docpipe.start("worker", DOCPIPE_STORE__FOLDER=str(tmp_path / "share"), DOCPIPE_MAX_ATTEMPTS="1")
    eventually(Job.objects.filter(last_error="the store's folder is missing").exists)
    (docpipe.home / "files").rename(tmp_path / "share")
    eventually(Filing.objects.filter(status="accepted").exists)
    assert set(Job.objects.values_list("attempts", flat=True)) == {1}


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_requests_get_503(api, inbox, home, settings, client, member, kind):
    filing = processed(NOTE, inbox)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        bucket = {
            "url": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "bucket": "abc",
            "access_key": "a",
            "secret_key": "b",
        }
        store = Store(folder="unmounted") if kind == "folder" else Store(**bucket)
        settings.STORAGES = settings.STORAGES | {"default": store.for_django(home)}
        answers = [api.get(f"/documents/{filing.document_id}/{what}") for what in ("original", "pages/1", "pdf")]
        answers.append(api.upload(text_pdf("Another")))
        assert {(each.status_code, each.json()["code"], each["Retry-After"]) for each in answers} == {
            (503, "unavailable", "30")
        }
        client.force_login(member("auditor"))
        client.raise_request_exception = False
        assert "Try again later" in client.get(f"/documents/{filing.pk}/original/").text
    assert Document.objects.count() == 1
    assert not (home / "unmounted").exists()


def test_an_erasure_stands_and_a_worker_removes_the_files_later(inbox, home):
    sha256 = processed(NOTE, inbox).document_id
    (home / "files").rename(home / "away")
    assert erasure.erase(sha256, "asked")
    (home / "away").rename(home / "files")
    assert files.names_in(sha256)
    work()
    assert not files.names_in(sha256)


def test_a_lost_original_fails_its_job_instead_of_refusing_the_document(inbox):
    files.delete_all(deliver(NOTE, inbox).sha256)
    with pytest.raises(FileNotFoundError):
        work()


def test_a_full_disk_is_an_outage(api, home, monkeypatch):
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    for error, kind in (
        (full, "unavailable"),
        (Failure("crash", str(full)), "unavailable"),
        (Failure("input", ""), "input"),
    ):
        with pytest.raises(Failure) as raised, files.scratch("a" * 64):
            raise error
        assert raised.value.kind == kind

    def refuse(*_):
        raise full

    monkeypatch.setattr(NamelessUpload, "receive_data_chunk", refuse)
    assert api.upload(NOTE).status_code == 503


def test_any_process_removes_the_scratch_folder_of_a_killed_one(docpipe):
    with scratch.held("a" * 64, "busy") as busy:
        Path(left := docpipe.home / "scratch" / f"{'b' * 64}-left").mkdir()
        for folder in (busy, left):
            os.utime(folder, (0, 0))
        docpipe.start("watch")
        eventually(lambda: not left.exists())
        assert busy.exists()
