"""The CPU time that an idle `serve` takes, with all its processes and PostgreSQL: `python -m benchmarks.idle`."""

import argparse
import os
import subprocess
import sys
import time

import httpx
import psutil

from benchmarks.usage import cpu_seconds, temporary_folder

GOAL = 0.01  # Of one core.


def name_of(process: psutil.Process) -> str:
    words = process.cmdline()
    return words[words.index("docpipe") + 1] if "docpipe" in words else process.name()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settle", type=float, default=45, help="seconds for loading models and the first schedules")
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    with temporary_folder() as folder:
        environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        environment["DOCPIPE_HOME"] = str(folder / "home")
        command = [sys.executable, "-P", "-m", "docpipe", "serve", "--port", "0"]
        with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serve:
            try:
                url = next(word for word in serve.stdout.readline().split() if word.startswith("http"))
                httpx.get(f"{url}healthz", timeout=300, trust_env=False).raise_for_status()
                time.sleep(options.settle)
                parts = {"all": serve} | {name_of(child): child for child in serve.children()}
                before = {name: cpu_seconds(process) for name, process in parts.items()}
                time.sleep(options.seconds)
                shares = {name: (cpu_seconds(each) - before[name]) / options.seconds for name, each in parts.items()}
            finally:
                serve.terminate()
    print(*(f"{name}: {share:.2%} of a core" for name, share in shares.items()), sep="\n")
    sys.exit(shares["all"] >= GOAL)


if __name__ == "__main__":
    main()
