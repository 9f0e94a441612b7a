"""Installs vLLM in an environment of its own, and runs the configured models' servers."""

import fcntl
import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from documents.jobs.appliance_process import SECRETS
from operations.model_servers.launches import LOOPBACK, Launch

VLLM = "0.33.0"  # The last that has Unlimited-OCR's guard against loops.
CUDA = 13  # The major version that its kernels are built for.
STOP_SECONDS = 20

log = logging.getLogger(__name__)


class ServingError(Exception):
    """Why vLLM cannot be installed or a server does not run."""


def program(home: Path) -> Path:
    return home / f"vllm-{VLLM}/bin/vllm"


def install(home: Path) -> Path:
    """Install vLLM if needed, and return its program. An installation that was broken off starts over."""
    folder = program(home).parents[1]
    with (home / "vllm.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            _check_prerequisites()
            log.warning("Installing vLLM %s into %s. It takes about 10 GB.", VLLM, folder)
            steps: list[list[str | Path]] = [
                [sys.executable, "-m", "venv", "--clear", folder],
                [folder / "bin/python", "-I", "-m", "pip", "install", "--quiet", "--no-cache-dir", f"vllm=={VLLM}"],
            ]
            if any(subprocess.run(step, stdin=subprocess.DEVNULL).returncode for step in steps):
                raise ServingError(f"vLLM {VLLM} could not be installed. The cause stands above.")
            (folder / "complete").touch()
    return program(home)


def _check_prerequisites() -> None:
    """Refuse the long installation on a machine where vLLM could not start afterwards."""
    if not shutil.which(os.environ.get("CC") or "gcc") and not shutil.which("clang"):
        raise ServingError("vLLM compiles kernels as it starts, so it needs a C compiler. Install gcc first.")
    if not shutil.which("nvidia-smi"):
        return  # An image is often built on a machine without the GPU.
    report = subprocess.run(["nvidia-smi"], capture_output=True, text=True, timeout=60)
    if report.returncode:
        raise ServingError("nvidia-smi fails, so the NVIDIA driver does not work. Run it to see why.")
    supported = re.search(r"CUDA (?:UMD )?Version *: *(\d+)", report.stdout)
    if supported and int(supported[1]) < CUDA:
        raise ServingError(
            f"vLLM {VLLM} needs CUDA {CUDA}, and the NVIDIA driver supports CUDA {supported[1]}. "
            "Upgrade the driver to version 580 or later."
        )


def serve(vllm: Path, launches: list[Launch]) -> None:
    """Start the servers and watch them. When a signal raises or one of them ends, stop them all."""
    for launch in launches:
        _check_port(launch)
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for launch in launches:  # One by one: each measures the GPU's free memory as it starts.
            running[launch.name] = _start(vllm, launch)
            while not _is_healthy(launch.port):
                _watch(running)
            log.warning("%s is ready at http://%s:%s/v1", launch.name, LOOPBACK, launch.port)
        while True:
            _watch(running)
    finally:
        _stop(list(running.values()))


def _check_port(launch: Launch) -> None:
    """Raise if the port is taken, since another program's answers would pass for the new server's."""
    try:
        socket.create_server((LOOPBACK, launch.port)).close()
    except OSError as error:
        raise ServingError(
            f"{launch.name} cannot listen on port {launch.port}: {os.strerror(error.errno or 0)}"
        ) from None


def _start(vllm: Path, launch: Launch) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(SECRETS)}
    path = {"PATH": f"{vllm.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}  # It runs ninja from there.
    try:
        return subprocess.Popen(
            [vllm, *launch.arguments],
            env=inherited | path | launch.environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise ServingError(f"{vllm} cannot be started: {error.strerror}") from None


def _is_healthy(port: int) -> bool:
    try:
        return httpx.get(f"http://{LOOPBACK}:{port}/health", trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False


def _watch(running: dict[str, subprocess.Popen[bytes]]) -> None:
    time.sleep(0.5)
    for name, server in running.items():
        if server.poll() is not None:
            raise ServingError(f"the server of {name} ended with status {server.returncode}. Its output stands above.")


def _stop(servers: list[subprocess.Popen[bytes]]) -> None:
    try:
        for server in servers:
            server.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for server in servers:
            with suppress(subprocess.TimeoutExpired):
                server.wait(deadline - time.monotonic())
    finally:  # Also on a second signal. An engine that outlives its server would keep the GPU's memory.
        for server in servers:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()
