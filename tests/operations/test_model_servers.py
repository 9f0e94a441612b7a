import json
import re
import socket
import sys
import tomllib

import psutil
import pytest

from docpipe.config import Config
from documents.appliance_settings import SERVED
from operations.model_servers import launches, vllm
from runtime.errors import ConfigError
from tests.standin import free_port
from tests.support import Docpipe, eventually

BOTH = """
[appliances.unlimited_ocr]
url = "http://127.0.0.1:{}/v1"
serve = {{}}

[appliances.llm]
url = "http://127.0.0.1:{}/v1"
api_key = "open-sesame"
serve = {{ {} }}
"""
# Answers /health and has an engine process that ignores SIGTERM, which only the launcher can then end.
VLLM = f"""#!{sys.executable}
import http.server, json, os, subprocess, sys
port = int(sys.argv[sys.argv.index("--port") + 1])
engine = subprocess.Popen(["sh", "-c", "trap '' TERM; sleep 600"])
print(json.dumps({{"pids": [os.getpid(), engine.pid], "environment": dict(os.environ)}}), flush=True)

class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

http.server.HTTPServer(("127.0.0.1", port), Health).serve_forever()
"""


def plan(gpus, serve="", toml=BOTH):
    config = Config(home="home", **tomllib.loads(toml.format(8001, 8002, serve)))
    return launches.plan(config.appliances, config.home, gpus)


def option(launch, name):
    return launch.arguments[launch.arguments.index(name) + 1]


@pytest.mark.parametrize(
    ("gpus", "serve", "shares"),
    [
        ([79.6], 'model = "Qwen/Qwen3-32B-FP8"', [0.126, 0.774]),
        ([45], "", [0.222, 0.678]),
        ([24], 'model = "Qwen/Qwen3-8B-AWQ"', [0.417, 0.483]),
        ([24, 48], "gpus = [1]", [0.417, 0.9]),
        ([80], "memory = 0.5", [0.125, 0.5]),
    ],
)
def test_the_models_share_the_memory(gpus, serve, shares):
    assert [float(option(launch, "--gpu-memory-utilization")) for launch in plan(gpus, serve)] == shares


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([24],), "llm needs 30 GB of GPU memory and 12 GB are left"),
        (([80], "memory = 0.9"), "llm needs 72 GB"),
        (([80], "gpus = [1]"), "numbered 0 to 0"),
        (([80], "", BOTH.replace("127.0.0.1", "gpu1")), "needs a url such as"),
        (([80], "", BOTH.replace(":{}/", ":{0}/").replace("{{ {} }}", "{{}}")), "same port"),
        (([80], "", ""), "no appliance"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_starts(arguments, cause):
    with pytest.raises(ConfigError, match=cause):
        plan(*arguments)


def test_servers_are_private_and_have_their_models_flags():
    ocr, llm = plan([80])
    assert {option(launch, "--host") for launch in (ocr, llm)} == {"127.0.0.1"}
    assert option(ocr, "--logits-processors").endswith("NGramPerReqLogitsProcessor")
    assert "open-sesame" not in " ".join(llm.arguments)
    assert llm.environment["VLLM_API_KEY"] == "open-sesame"


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(vllm.ServingError, match="in use"):
        vllm.serve(tmp_path / "vllm", [launches.Launch("llm", taken.getsockname()[1], [], {})])


@pytest.mark.parametrize("ending", ["SIGTERM", "a server dies"])
def test_all_servers_end_together(ending, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "vllm").write_text(VLLM)
    (tmp_path / "vllm").chmod(0o755)
    with Docpipe(tmp_path / "home", {"DOCPIPE_SECRET_KEY": "x" * 50}) as docpipe:
        docpipe.configure(BOTH.format(free_port(), free_port(), 'model = "small"'))
        command = docpipe.start("models", "serve", "--vllm", tmp_path / "vllm")
        eventually(lambda: "llm is ready" in docpipe.log.read_text())
        started = [json.loads(line) for line in docpipe.log.read_text().splitlines() if line.startswith("{")]
        processes = [psutil.Process(pid) for server in started for pid in server["pids"]]
        (command if ending == "SIGTERM" else processes[0]).terminate()
        assert command.wait(60) == (143 if ending == "SIGTERM" else 1)
    assert len(processes) == 4
    eventually(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in processes))
    assert all(server["environment"]["VLLM_NO_USAGE_STATS"] == "1" for server in started)
    assert not any("DOCPIPE_SECRET_KEY" in server["environment"] for server in started)


@pytest.mark.parametrize("kind", SERVED)
def test_each_shipped_model_is_pinned_with_its_code(kind):
    [launch] = plan([80], toml=f'appliances.{kind} = {{{{ url = "http://127.0.0.1:8001/v1", serve = {{{{}}}} }}}}')
    assert re.fullmatch("[0-9a-f]{40}", option(launch, "--revision"))
    assert option(launch, "--code-revision") == option(launch, "--revision")


def test_another_model_does_not_get_the_usual_ones_revision():
    assert "--revision" not in plan([80], 'model = "Qwen/Qwen3-8B-AWQ"')[1].arguments
    assert option(plan([80], 'model = "Qwen/Qwen3-8B-AWQ", revision = "abc"')[1], "--revision") == "abc"


@pytest.mark.parametrize(
    ("programs", "cause"),
    [
        ({"nvidia-smi": "echo 'CUDA Version: 13.0'"}, "needs a C compiler"),
        ({"gcc": "", "nvidia-smi": "echo '| Driver Version: 550.54   CUDA Version: 12.4 |'"}, "supports CUDA 12"),
        ({"gcc": "", "nvidia-smi": "exit 9"}, "driver does not work"),
    ],
)
def test_a_machine_that_could_not_run_vllm_is_spared_the_installation(programs, cause, tmp_path, monkeypatch):
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    with pytest.raises(vllm.ServingError, match=cause):
        vllm.install(tmp_path)
    assert not vllm.program(tmp_path).parents[1].exists()
