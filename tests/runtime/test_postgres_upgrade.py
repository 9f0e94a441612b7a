"""The private cluster on a machine whose PostgreSQL changes."""

import os
import shutil
from pathlib import Path

import pytest

from runtime.postgres import programs
from runtime.postgres.cluster import UPGRADED, Cluster
from tests.support import Docpipe, text_pdf

VERSION = ("dbshell", "--", "-Atc", "SELECT current_setting('server_version_num')::int / 10000")


@pytest.fixture
def private(tmp_path):
    with Docpipe(tmp_path / "home", os.environ) as docpipe:
        yield docpipe
    shutil.rmtree((docpipe.home / "database").resolve())


def test_it_stays_on_its_version_until_told_to_move(private, tmp_path):
    tools, old = Path(os.environ.get("DOCPIPE_TEST_TOOLS", tmp_path)), max(programs.installed())
    if not (tools / "postgres").exists() or (new := programs._major(tools)) <= old:
        (private.home / "database").mkdir(parents=True)
        pytest.skip("there is no newer PostgreSQL in DOCPIPE_TEST_TOOLS; .ci/run installs one with micromamba")
    (note := tmp_path / "note.pdf").write_bytes(text_pdf("A note about the garden party."))
    [before] = private.process(note)
    private.environment["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
    assert private.run(*VERSION).stdout == f"{old}\n"
    with Cluster(private.home).in_use():
        assert "in use" in private.run("upgradedb", status=1).stderr
    private.run("upgradedb")
    assert private.run(*VERSION, "-c", "SELECT sha256 FROM documents").stdout == f"{new}\n{before['sha256']}\n"
    assert [path.name for path in (private.home / "database").iterdir() if path.is_dir()] == ["data"]


def test_a_version_that_is_gone_is_named_with_the_way_back(private):
    (private.home / "database/data").mkdir(parents=True)
    (private.home / "database/data/PG_VERSION").write_text("14\n")
    said = private.run(*VERSION, status=1).stderr
    assert "postgresql=14" in said
    assert "docpipe upgradedb" in said


@pytest.mark.parametrize("old", ["data", "retired"])
def test_a_swap_that_was_killed_is_finished(private, old):
    for name, version in ((old, "15"), (UPGRADED, "18")):
        (private.home / "database" / name).mkdir(parents=True)
        (private.home / "database" / name / "PG_VERSION").write_text(version)
    (cluster := Cluster(private.home)).finish_swap()
    assert (cluster.major, [path.name for path in cluster.folder.iterdir()]) == (18, ["data"])
