"""The private database, through real commands in a home of their own."""

import os
import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from runtime.postgres.cluster import Cluster
from runtime.postgres.programs import PostgresError
from tests.support import Docpipe, eventually

COUNT = ("dbshell", "--", "-Atc", "SELECT count(*) FROM collections")


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """The home is too deep for a socket, and under root out of the server account's reach."""
    home = tmp_path_factory.mktemp("private") / ("deep, and with spaces " * 4).strip() / "home"
    home.parent.mkdir(0o700)
    with Docpipe(home, os.environ) as docpipe:
        with ThreadPoolExecutor(3) as threads:
            docpipe.first_answers = list(threads.map(lambda _: docpipe.run(*COUNT).stdout, range(3)))
        yield docpipe
    shutil.rmtree((home / "database").resolve())


def servers(docpipe):
    data = str((docpipe.home / "database" / "data").resolve())
    return [process for process in psutil.process_iter(["cmdline"]) if data in (process.info["cmdline"] or [])]


def test_first_commands_at_the_same_moment_share_one_cluster_and_leave_no_process(private):
    assert private.first_answers == ["1\n"] * 3
    assert not servers(private)


def test_nothing_is_opened_to_other_users(private):
    closed = [private.home.parent, *(private.home / name for name in ("files", "secret_key", "database/data"))]
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in closed] == [0] * 4
    assert private.run("dbshell", "--", "-Atc", "SHOW listen_addresses").stdout == "\n"


def test_the_server_stays_until_its_last_user_ends(private):
    worker = private.start("worker")
    eventually(lambda: servers(private))
    private.run(*COUNT)
    assert servers(private)
    worker.terminate()
    worker.wait(60)
    assert not servers(private)


@pytest.mark.parametrize("server_too", [False, True])
def test_the_next_command_adopts_what_kill_9_left(private, server_too):
    worker = private.start("worker")
    eventually(lambda: servers(private))
    private.run(*COUNT)
    worker.kill()
    worker.wait()
    if server_too:
        for server in servers(private):
            server.send_signal(signal.SIGKILL)
    assert private.run(*COUNT).stdout == "1\n"
    assert not servers(private)


def test_a_database_url_is_migrated_only_when_asked(docpipe):
    docpipe.run("dbshell", "--", "-c", "CREATE DATABASE unmigrated")
    url = docpipe.environment["DATABASE_URL"].rpartition("/")[0] + "/unmigrated"
    assert "docpipe migrate" in docpipe.run("show", "abcdef", status=1, DATABASE_URL=url).stderr
    docpipe.run("migrate", DATABASE_URL=url)
    assert docpipe.run(*COUNT, DATABASE_URL=url).stdout == "1\n"


def test_a_database_that_cannot_be_used_is_named_with_the_cause(docpipe):
    url = docpipe.environment["DATABASE_URL"].rpartition("/")[0] + "/misspelt"
    said = docpipe.run("show", "abcdef", status=1, DATABASE_URL=url).stderr
    assert "DATABASE_URL" in said and '"misspelt"' in said and "Traceback" not in said


def test_a_copied_home_refuses_the_originals_linked_cluster_and_a_moved_one_keeps_it(tmp_path):
    (linked := tmp_path / "cluster").mkdir()
    (home := tmp_path / "home").mkdir()
    (home / "database").symlink_to(linked)
    assert Cluster(home).folder == linked
    copy = shutil.copytree(home, tmp_path / "copy", symlinks=True)
    with pytest.raises(PostgresError, match=f"is a copy of {home}"):
        Cluster(copy).ensure_running()
    moved = home.rename(tmp_path / "moved")
    assert Cluster(moved).folder == linked
    with pytest.raises(PostgresError, match=f"is a copy of {moved}"):
        Cluster(copy).ensure_running()
