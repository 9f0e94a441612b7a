import os
import re
import subprocess
import sys
import time
from http.client import HTTPConnection

import httpx
import psutil
import pytest
from django_q.models import Schedule

from benchmarks.harness import temporary_folder
from documents.models import Filing
from runtime.supervisor import SUPERVISED
from tests.support import Docpipe, deliver, eventually, text_pdf


def serve(docpipe):
    process = docpipe.start("serve", "--port", "0")
    url = eventually(lambda: re.search(r"docpipe is at (\S+)/", docpipe.log.read_text()))[1]
    assert httpx.get(f"{url}/healthz", timeout=120, trust_env=False).status_code == 200
    return process, url


def alive(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


def test_the_first_serve_is_private_lets_the_administrator_in_once_and_works_the_queue(docpipe, inbox):
    process, url = serve(docpipe)
    assert url.startswith("http://127.0.0.1:")
    link = eventually(lambda: re.search(r"http\S+/welcome/\S+", docpipe.log.read_text()))[0]
    with httpx.Client(base_url=url, follow_redirects=True, timeout=120, trust_env=False) as browser:
        assert "DEBUG" not in browser.get("/nowhere").text
        assert browser.get("/static/admin/css/base.css").status_code == 200
        form = browser.get(link)
        passwords = dict.fromkeys(("new_password1", "new_password2"), "a long way from home")
        browser.post(form.url, data={**passwords, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert browser.get("/admin/documents/job/").url.path == "/admin/documents/job/"
    assert "new_password1" not in httpx.get(link, follow_redirects=True, trust_env=False).text

    (docpipe.home / "inbox/note.pdf").write_bytes(text_pdf("A note about the garden party."))
    eventually(Filing.objects.filter(status="accepted").exists)
    eventually(lambda: not (docpipe.home / "inbox/note.pdf").exists())
    assert Schedule.objects.filter(func="documents.housekeeping.tidy").exists()

    family = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.wait(60)
    eventually(lambda: not alive(family))


def test_a_client_that_polls_keeps_its_connection(docpipe):
    client = HTTPConnection(serve(docpipe)[1].removeprefix("http://"), timeout=120)
    for pause in (3.5, 0):  # Past gunicorn's default of two seconds.
        client.request("GET", "/healthz")
        assert client.getresponse().read() == b"ok\n"
        time.sleep(pause)
    client.close()


def test_serve_restarts_its_worker_and_takes_its_processes_along_when_killed(docpipe, inbox):
    process, url = serve(docpipe)
    assert "--port" in docpipe.run("serve", "--port", url.rpartition(":")[2], status=1).stderr
    next(child for child in psutil.Process(process.pid).children() if "worker" in child.cmdline()).kill()
    deliver(text_pdf("A note about the garden party."), inbox)
    eventually(Filing.objects.filter(status="accepted").exists)

    family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    eventually(lambda: not alive(family))


def test_a_worker_that_started_the_private_cluster_starts_it_again_after_kill_9():
    def servers():
        return alive(child for child in psutil.Process(worker.pid).children() if child.name() == "postgres")

    with temporary_folder() as folder, Docpipe(folder / "home", os.environ) as docpipe:
        worker = docpipe.start("worker")
        eventually(servers)
        eventually(lambda: docpipe.run("dbshell", "--", "-Atc", "SELECT objsubid FROM pg_locks").stdout.count("2"))
        [first] = servers()
        first.kill()
        eventually(lambda: set(servers()) - {first})
        docpipe.run("dbshell", "--", "-c", "SELECT 1")


@pytest.mark.parametrize(
    "on_sigterm", ["signal.SIG_IGN", "lambda *_: sys.exit()", "lambda *_: os.kill(os.getpid(), 9)"]
)
def test_a_process_that_lost_its_supervisor_ends_with_its_children_however_it_takes_sigterm(on_sigterm):
    script = f"""
import os, signal, sys, time
from runtime import supervisor
supervisor.STOP_SECONDS = 0.5
signal.signal(signal.SIGTERM, {on_sigterm})
supervisor.end_with_supervisor()
if child := os.fork():
    print(child, flush=True)
time.sleep(200)
"""
    pipes, environment = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}, os.environ | {SUPERVISED: "1"}
    with psutil.Popen([sys.executable, "-c", script], env=environment, start_new_session=True, **pipes) as process:
        child = psutil.Process(int(process.stdout.readline()))
        process.stdin.close()
        eventually(lambda: not alive([process, child]))
