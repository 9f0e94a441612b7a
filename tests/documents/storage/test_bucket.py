"""The store on a real S3-compatible server."""

import io
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest
from django.core.files.storage import storages

from documents.models import Filing, Job
from documents.storage import files, integrity, scratch
from documents.storage.settings import Store
from privacy import erasure
from tests import scripts
from tests.api.conftest import Caller
from tests.seaweed import SECRET, Seaweed
from tests.support import Docpipe, deliver, eventually, picture, processed, text_pdf, work


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    with Seaweed(tmp_path_factory.mktemp("seaweed")) as server:
        server.wait()
        yield server


@pytest.fixture
def use(seaweed, settings, home, tmp_path):
    """Points this process at a prefix of its own, and returns the variables that do so for another."""

    def use(**changes):
        store = seaweed.store(tmp_path.name) | changes
        settings.STORAGES = settings.STORAGES | {"default": Store(**store).for_django(home)}
        return {f"DOCPIPE_STORE__{name.upper()}": str(value) for name, value in store.items()}

    use()
    return use


def content_in(*homes):
    return [path for home in homes for name in ("files", "scratch") for path in (home / name).rglob("*")]


def test_two_workers_with_separate_homes_finish_a_batch_then_erase_and_restore(docpipe, inbox, seaweed, use, tmp_path):
    docpipe.environment |= use()
    (gate := tmp_path / "gate").touch()
    hashes = [deliver(picture(number), inbox).sha256 for number in range(8)]
    with Docpipe(tmp_path / "other", docpipe.environment) as other:
        other.home.mkdir()
        for machine in (docpipe, other):
            scripts.use(machine, "cores = 1", gate=str(gate))
        workers = [docpipe.start("worker"), other.start("worker")]
        eventually(lambda: len({entry["pid"] for entry in scripts.diary(docpipe, "start")}) == 2)
        assert SECRET not in str(psutil.Process(scripts.diary(docpipe)[0]["pid"]).environ())
        gate.unlink()
        eventually(lambda: Filing.objects.filter(status="accepted").count() == 8)
        assert set(Job.objects.for_machines().values_list("status", "attempts")) == {("done", 1)}
        for worker in workers:
            worker.terminate()
            worker.wait(60)
        assert not content_in(docpipe.home, other.home)
        assert seaweed.keys(tmp_path.name) == {files.name_of(each, files.ORIGINAL) for each in hashes}
        assert SECRET not in docpipe.log.read_text()

        other.run("backup", tmp_path / "backup.zip")
        erasure.erase(hashes[0], "asked")
        assert seaweed.keys(tmp_path.name) == {files.name_of(each, files.ORIGINAL) for each in hashes[1:]}
        files.delete_all(hashes[1])
        assert [finding.kind for finding in integrity.findings()] == ["missing"]
        # Only the first home's ledger has the erasure.
        assert "Erased again: 1" in other.run("restore", tmp_path / "backup.zip", "--yes").stdout
        assert seaweed.keys(tmp_path.name) == {files.name_of(each, files.ORIGINAL) for each in hashes[1:]}


def test_a_long_document_is_fetched_once_and_its_copy_goes_when_idle(inbox, home, use):
    fetched = []
    events = storages["default"].connection.meta.client.meta.events
    events.register("before-call.s3.GetObject", lambda **_: fetched.append(1))
    filing = processed(text_pdf(*(f"Page {number} of a note about the garden." for number in range(101))), inbox)
    assert (filing.status, filing.document.jobs.filter(type="render").count(), len(fetched)) == ("accepted", 3, 1)
    with files.local(filing.document_id) as copy:
        scratch.sweep(idle_seconds=0)
        assert copy.exists()
    scratch.sweep()
    assert copy.exists()
    os.utime(copy.parent, (0, 0))
    scratch.sweep()
    assert not content_in(home)


def test_a_derived_file_that_was_made_anew_is_fetched_anew(inbox, use):
    for content in (b"first", b"second"):
        files.store("a" * 64, files.RENDITION, io.BytesIO(content))
        with files.local("a" * 64, files.RENDITION) as path:
            assert path.read_bytes() == content


def test_the_api_serves_originals_and_pages_from_it(inbox, use):
    api = Caller("reviewer")
    sha256 = api.upload(content := text_pdf("A note about the garden party.")).json()["sha256"]
    work()
    assert api.get(f"/documents/{sha256}/original").getvalue() == content
    assert api.get(f"/documents/{sha256}/pages/1").getvalue().startswith(b"\xff\xd8")
    with pytest.raises(FileNotFoundError):
        files.opened("a" * 64)


@pytest.mark.parametrize(
    ("fault", "cause"), [({"secret_key": "wrong"}, "SignatureDoesNotMatch"), ({"bucket": "absent"}, "NoSuchBucket")]
)
def test_a_refusal_is_an_outage_and_not_a_missing_file(inbox, use, fault, cause):
    sha256 = deliver(picture(1), inbox).sha256
    use(**fault)
    with pytest.raises(files.Unavailable, match=cause):
        files.opened(sha256)


class MetadataService(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        role = {
            "AccessKeyId": self.server.key,
            "SecretAccessKey": SECRET,
            "Token": "",
            "Expiration": "2100-01-01T00:00:00Z",
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(role).encode() if self.path.endswith("/role") else b"role")

    do_PUT = do_GET

    def log_message(self, *_):
        pass


def test_only_instance_role_makes_it_ask_the_metadata_service(seaweed, use, monkeypatch, tmp_path):
    """A stand-in on loopback, to which the variable below sends boto3."""
    with HTTPServer(("127.0.0.1", 0), MetadataService) as service:
        service.asked, service.key = [], seaweed.store("")["access_key"]
        threading.Thread(target=service.serve_forever, args=[0.02], daemon=True).start()
        for name in [name for name in os.environ if name.startswith(("AWS_", "BOTO_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", f"http://127.0.0.1:{service.server_port}")
        with monkeypatch.context() as auto:
            auto.setenv("AWS_DEFAULTS_MODE", "auto")
            storages["default"].reach()
        with pytest.raises(ValueError, match="instance_role"):
            use(access_key="", secret_key="")
        assert not service.asked
        use(access_key="", secret_key="", instance_role=True)
        storages["default"].reach()
        assert service.asked
        service.shutdown()
