"""Fuzzes docpipe's own parsers: `python -m benchmarks.fuzz`. Exit 1 on a fault. See docs/measurements/survival.md."""

import argparse
import os
import resource
import sys
import time
import traceback
from pathlib import Path
from random import Random

import django

from benchmarks.harness import temporary_folder

MOST_BYTES = 1500 * 2**20


def fuzz(name: str, options: argparse.Namespace, folder: Path) -> int:
    """The number of different faults."""
    from tests.fuzzing import targets
    from tests.fuzzing.mutation import mutated

    deadline, count, faults = time.process_time() + options.seconds, 0, set()
    while time.process_time() < deadline:
        count += 1
        content, peak = mutated(targets.TARGETS[name][1](), Random(f"{options.seed} {count}")), _peak_bytes()
        try:
            targets.run(name, content, folder)
            if _peak_bytes() > max(peak, MOST_BYTES):
                raise MemoryError
        except (Exception, targets.Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[3:][-6:] or frames)
            if (fault := f"{type(error).__name__} at {place}") not in faults:
                faults.add(fault)
                options.keep.mkdir(parents=True, exist_ok=True)
                (kept := options.keep / f"{name}-{options.seed}-{count}").write_bytes(content)
                print(f"  {kept}: {fault}: {str(error)[:100]!r}", flush=True)
    print(f"{name}: {count} inputs, {len(faults)} faults", flush=True)
    return len(faults)


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    with temporary_folder() as folder:
        os.environ |= {"DOCPIPE_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "docpipe.settings"}
        django.setup()
        from tests.fuzzing.targets import TARGETS

        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("--only", nargs="+", choices=list(TARGETS), default=list(TARGETS))
        parser.add_argument("--seconds", type=float, default=20, help="of CPU for each parser")
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--keep", type=Path, default=Path("fuzz-findings"), help="where inputs that fail are put")
        options = parser.parse_args()
        sys.exit(bool(sum(fuzz(name, options, folder) for name in options.only)))


if __name__ == "__main__":
    main()
