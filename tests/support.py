"""Drives docpipe from tests, and draws the documents it is given."""

import contextlib
import hashlib
import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pymupdf
import pytest
from django.conf import settings
from PIL import Image, ImageDraw

from documents.extension_points import handler_of
from documents.jobs import queue
from documents.pipeline.ingest import Delivery, ingest

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 120  # Seconds. Generous, because only a failing test waits this long.


class Docpipe:
    """Starts docpipe commands in one home, and ends those still running when the test does."""

    def __init__(self, home, environment):
        self.home = home
        self.environment = {**environment, "DOCPIPE_HOME": str(home)}
        self.log = home.parent / "docpipe.log"  # What the commands in the background printed.
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self.started:
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()

    def configure(self, toml):
        (self.home / "docpipe.toml").write_text(toml)

    def run(self, *arguments, status=0, **environment):
        done = subprocess.run(
            self._command(arguments), env=self.environment | environment, capture_output=True, text=True, timeout=400
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def process(self, *arguments, status=0, **environment):
        printed = self.run("process", *arguments, "--json", status=status, **environment).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def start(self, *arguments, **environment):
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                self._command(arguments), env=self.environment | environment, stdout=log, stderr=log
            )
        self.started.append(process)
        return process

    @staticmethod
    def _command(arguments):
        return [sys.executable, "-P", "-m", "docpipe", *map(str, arguments)]


def eventually(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def deliver(content, collection, file_name="document", **options):
    return ingest(io.BytesIO(content), Delivery(collection, "test", file_name, **options))


def work():
    """Runs every ready job in this process, letting errors through."""
    while job := queue.claim(list(settings.JOB_TYPES), worker=0):
        with contextlib.suppress(queue.LeaseLost):
            handler_of(job)(job)


def processed(content, collection, file_name="document", **options):
    filing = deliver(content, collection, file_name, **options).filing
    work()
    filing.refresh_from_db()
    return filing


def corpus(name):
    folder = ROOT.parent / "shared" / "corpus" / name
    if not folder.is_dir():
        pytest.skip("../shared/corpus is not beside this checkout")
    return folder


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def text_pdf(*pages):
    with pymupdf.open() as pdf:
        for text in pages:
            pdf.new_page().insert_text((72, 90), text, fontsize=12, lineheight=1.8)
        return pdf.tobytes()


def scan_of(pdf, image_format="PNG", dpi=150):
    with pymupdf.open(stream=pdf) as document:
        pages = [page.get_pixmap(dpi=dpi).pil_image() for page in document]
    content = io.BytesIO()
    pages[0].save(
        content, image_format, dpi=(dpi, dpi), **({"save_all": True, "append_images": pages[1:]} if pages[1:] else {})
    )
    return content.getvalue()


def picture(label):
    """A small image whose bytes differ for each label."""
    image, content = Image.new("L", (240, 120), 255), io.BytesIO()
    ImageDraw.Draw(image).text((10, 50), f"picture {label}", font_size=20)
    image.save(content, "PNG")
    return content.getvalue()
