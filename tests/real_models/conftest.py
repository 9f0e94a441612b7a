import os
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
THREADS = os.environ.get("DOCPIPE_TEST_THREADS", "2")


@pytest.fixture(scope="package", autouse=True)
def opted_in():
    if os.environ.get("DOCPIPE_TEST_REAL_MODELS") != "1":
        pytest.skip("set DOCPIPE_TEST_REAL_MODELS=1 to install and run real model servers (10 GB)")
    assert shutil.which("micromamba"), "the real model servers are installed with micromamba"


@contextmanager
def running(command, ready_url, **variables):
    server = subprocess.Popen(command, env=os.environ | variables)
    try:
        while True:
            assert server.poll() is None, "the server ended as it started"
            with suppress(httpx.TransportError):
                if httpx.get(ready_url, trust_env=False).is_success:
                    break
            time.sleep(1)
        yield server
    finally:
        server.terminate()
        server.wait()
