"""The CPU time that an idle `serve` takes, with all its processes and PostgreSQL: `python -m benchmarks.idle`."""

import argparse
import sys
import time

import psutil

from benchmarks.harness import cpu_seconds, environment_for, serving, temporary_folder

GOAL = 0.01  # Of one core.


def name_of(process: psutil.Process) -> str:
    words = process.cmdline()
    return words[words.index("docpipe") + 1] if "docpipe" in words else process.name()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--settle", type=float, default=45, help="seconds for loading models and the first schedules")
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    with temporary_folder() as home, serving(environment_for(home)) as (serve, _):
        time.sleep(options.settle)
        parts = {"all": serve} | {name_of(child): child for child in serve.children()}
        before = {name: cpu_seconds(process) for name, process in parts.items()}
        time.sleep(options.seconds)
        shares = {name: (cpu_seconds(each) - before[name]) / options.seconds for name, each in parts.items()}
    print(*(f"{name}: {share:.2%} of a core" for name, share in shares.items()), sep="\n")
    sys.exit(shares["all"] >= GOAL)


if __name__ == "__main__":
    main()
