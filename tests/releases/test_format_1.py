"""A home and a backup that the release of format 1 made open whole. That release is taken from the git history."""

import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.standin import free_port
from tests.support import ROOT, Docpipe, eventually

RELEASE = "4debca2"
TICKET = """
from pydantic import BaseModel
from prompts.fields import Amount, Identifier

class Ticket(BaseModel):
    seat: Identifier | None = None
    fare: Amount | None = None
"""
TABLES = ["invoice_rows", "invoice_line_items", "invoice_tax_lines", "ticket_rows", "corrections", "lessons"]
TABLES += ["correction_history", "erasure_receipts", "legal_holds"]


# Every table and view with its settings, columns, constraints, indexes and triggers, but for the order of columns.
STRUCTURE = """
    SELECT relname, text FROM (
        SELECT oid::regclass AS relation, concat_ws(' ', relkind, reloptions, obj_description(oid), pg_get_viewdef(oid))
        FROM pg_class WHERE relkind IN ('r', 'v')
        UNION ALL SELECT attrelid, concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull, attidentity,
                                             attcompression, attcollation, pg_get_expr(adbin, adrelid))
        FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid AND relkind IN ('r', 'v')
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attnum > 0 AND NOT attisdropped
        UNION ALL SELECT conrelid, conname || pg_get_constraintdef(oid) FROM pg_constraint
        UNION ALL SELECT indrelid, pg_get_indexdef(indexrelid) FROM pg_index
        UNION ALL SELECT tgrelid, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
    ) described (relation, text) JOIN pg_class ON pg_class.oid = relation
    WHERE relnamespace = 'public'::regnamespace AND relname <> 'login_attempts'"""


def git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip(f"this checkout's history lacks the release {RELEASE}")
    return done.stdout


@contextmanager
def private_home(home, **variables):
    with Docpipe(home, os.environ | {"DOCPIPE_AUDIT_SHARE": "0", "DOCPIPE_CORES": "1"} | variables) as docpipe:
        yield docpipe
    shutil.rmtree((home / "database").resolve(), ignore_errors=True)


@contextmanager
def served(docpipe, token):
    server = docpipe.start("serve", "--port", port := free_port())
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=120) as client:

        def is_ready():
            assert server.poll() is None, docpipe.log.read_text()
            with suppress(httpx.TransportError):
                return client.get("/healthz").is_success

        eventually(is_ready)
        yield client
    server.terminate()
    server.wait()


def contents(docpipe, client, hashes):
    """All that the API and SQL tell about the home."""
    paths = [
        f"documents/{sha256}?markdown=true" for name, sha256 in hashes.items() if name not in ("erased", "restricted")
    ]
    answers = {path: client.get(f"/api/v1/{path}").raise_for_status().json() for path in [*paths, "handovers/1"]}
    tables = ", ".join(f"'{name}', (SELECT json_agg(t ORDER BY t::text) FROM {name} t)" for name in TABLES)
    return answers | json.loads(docpipe.run("dbshell", "--", "-Atc", f"SELECT json_build_object({tables})").stdout)


def as_far_as(now, then):
    """`now` without the keys that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return now


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(fileobj=io.BytesIO(git("archive", RELEASE))) as source:
        source.extractall(folder / "source", filter="data")
    (schema := folder / "home/schemas/ticket").mkdir(parents=True)
    (schema / "schema.py").write_text(TICKET)
    (schema / "prompt.md").write_text("A ticket.")
    with private_home(folder / "home", PYTHONPATH=str(folder / "source")) as docpipe:
        docpipe.run("shell", "-c", Path(__file__).with_name("fill_format_1.py").read_text(), "--no-imports")
        made = json.loads((folder / "made.json").read_text())
        with served(docpipe, made["token"]) as client:
            before = contents(docpipe, client, made["hashes"])
            docpipe.run("backup", folder / "backup.zip")
        assert all(before[table] for table in TABLES)
        yield SimpleNamespace(folder=folder, contents=before, **made)


@pytest.fixture(scope="module", params=["opened", "restored"])
def today(request, released):
    with private_home(released.folder / ("home" if request.param == "opened" else "new home")) as docpipe:
        if request.param == "restored":
            docpipe.run("restore", released.folder / "backup.zip", "--yes")
        with served(docpipe, released.token) as client:
            client.get("/login/")
            login = {"username": "kim", "login": "kim", "password": "a long secret"}
            client.post("/login/", data=login | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
            yield SimpleNamespace(docpipe=docpipe, client=client, contents=contents(docpipe, client, released.hashes))


def sent_again(today, released, name):
    files = {"file": (released.folder / f"{name}.pdf").read_bytes()}
    return today.client.post("/api/v1/documents?wait=100", files=files).json()


def test_released_migrations_are_unchanged():
    released = [
        name for name in git("ls-tree", "-r", "--name-only", RELEASE).decode().split() if "/migrations/0" in name
    ]
    ours = {path.read_bytes() for path in ROOT.glob("[a-z]*/**/migrations/0*.py")}
    assert len(released) == 8
    assert [name for name in released if git("show", f"{RELEASE}:{name}") not in ours] == []


def test_documents_rows_corrections_lessons_and_the_hand_over_are_as_they_were(today, released):
    assert as_far_as(today.contents, released.contents) == released.contents
    today.docpipe.run("verify")


@pytest.mark.parametrize("today", ["opened"], indirect=True)
def test_a_new_home_has_the_tables_that_the_migrations_make(today, tmp_path):
    shutil.copytree(today.docpipe.home / "schemas", tmp_path / "home/schemas")
    with private_home(tmp_path / "home") as new:
        assert "was empty" in new.run("migrate").stdout
        new.run("migrate", "--check")
        made, migrated = (each.run("dbshell", "--", "-Atc", STRUCTURE).stdout for each in (new, today.docpipe))
    assert "transcripts|words json t  l" in made
    assert sorted(made.splitlines()) == sorted(migrated.splitlines())


def test_history_still_tells_what_people_did(today, released):
    told = {
        "corrected": ["PO-77", "PO-78", "Digits swapped"],
        "new_account": ["Phoned the seller"],
        "rejected": ["Meant for next door"],
    }
    for name, words in told.items():
        query = f"SELECT id FROM filings WHERE sha256 = '{released.hashes[name]}'"
        page = today.client.get(
            f"/documents/{today.docpipe.run('dbshell', '--', '-Atc', query).stdout.strip()}/history/"
        )
        assert [word for word in ["kim", *words] if word not in page.raise_for_status().text] == []


def test_the_hold_the_restriction_and_the_erasure_still_bind(today, released):
    refusal = today.docpipe.run("erase", released.hashes["held"], "--reason", "Tidying", "--yes", status=1)
    assert "legal hold" in refusal.stderr
    assert today.client.get(f"/api/v1/documents/{released.hashes['restricted']}").status_code == 404
    assert "erased" in sent_again(today, released, "erased")["reason"]


def test_only_the_amendment_is_left_to_hand_over(today, released):
    made = today.client.post("/api/v1/handovers", json={}).raise_for_status().json()
    package = today.client.get(f"/api/v1/handovers/{made['id']}/package?format=jsonl").content
    with zipfile.ZipFile(io.BytesIO(package)) as files:
        [item] = files.read("items.jsonl").splitlines()
    assert made["number"] == 2
    assert re.search(b"Digits swapped", item)


def test_waivers_corrections_and_lessons_outlast_a_new_reading(today, released):
    names = ["waived", "waiting", "rejected", "ticket"]
    printed = today.docpipe.run("reprocess", *(released.hashes[name] for name in names), "--json").stdout
    results = {result["file"]: result for result in map(json.loads, printed.splitlines())}
    assert [results[f"{name}.pdf"]["status"] for name in names] == ["accepted", "review", "refused", "accepted"]
    assert "above this collection's limit" in results["waiting.pdf"]["reason"]
    assert results["waiting.pdf"]["fields"]["payment_reference"]["value"] == "LP-6034"  # Only a lesson says so.
    assert results["ticket.pdf"]["fields"]["fare"]["value"] == "19.90"
