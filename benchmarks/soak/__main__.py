"""Feeds documents to a real `serve` while things break, then checks that nothing was lost. Exit 1 if it was."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import Any

import django

from benchmarks.harness import temporary_folder
from benchmarks.soak import disk

SHOWN = 5


def parse(kinds: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description=__doc__)
    add = parser.add_argument
    add("--documents", type=int, default=2000, help="default: %(default)s")
    add("--seed", type=int, default=1, help="for the documents and the order of faults (default: %(default)s)")
    add("--rounds", type=int, default=5, help="how often each kind of fault strikes (default: %(default)s)")
    add("--faults", nargs="+", choices=kinds, default=kinds, metavar="KIND", help=f"of: {', '.join(kinds)}")
    add("--workers", type=int, default=2, help="beside that of serve (default: %(default)s)")
    add("--lease", type=float, default=10, help="seconds (default: %(default)s)")
    add("--outage", type=float, default=8, help="seconds without a store or free space (default: %(default)s)")
    add("--cache", type=lambda name: Path(name).resolve(), help="a folder of compiled models to use again")
    add("--log", type=Path, help="keep what docpipe printed in this file")
    options = parser.parse_args()
    if options.rounds < 1 or options.workers < 1 or options.documents < 2 * options.rounds * len(options.faults):
        parser.error("it takes a round, an extra worker, and two documents for each fault")
    return options


def report(checks: dict[str, list[Any]]) -> bool:
    for name, broken in checks.items():
        print(f"{'FAILED' if broken else 'ok':6} {name}: {len(broken)}", *broken[:SHOWN], sep="\n         ")
    return not any(checks.values())


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # Unwind, so that nothing is left.
    with temporary_folder() as folder, disk.mounted(folder / "disk") as is_mounted:
        home = folder / "disk" / "home"
        (home / "store").mkdir(parents=True)
        home.chmod(0o711)
        for name in [name for name in os.environ if name.startswith(("DOCPIPE_", "DATABASE_URL"))]:
            if name != "DOCPIPE_CORES":  # The soak must never reach a real database, store or mailbox.
                del os.environ[name]
        os.environ |= {"DOCPIPE_HOME": str(home), "DOCPIPE_STORE__FOLDER": "store"}
        os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
        django.setup()
        from benchmarks.soak import faults, run

        options = parse(list(faults.ALL))
        if not is_mounted and "fill_the_disk" in options.faults:
            print("No disk is filled, since mounting one is not allowed here.")
            options.faults.remove("fill_the_disk")
        options.cache = options.cache or folder / "cache"
        options.cache.mkdir(exist_ok=True)
        (home / "cache").rmdir()
        (home / "cache").symlink_to(options.cache)
        sys.exit(not report(run.Soak(options, folder).run()))


if __name__ == "__main__":
    main()
