"""How many cores this process can really use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """Count the cores that this process may run on, or fewer where a container or systemd sets a quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *(math.ceil(quota) for quota in _quotas(root) if quota > 0)])


def _quotas(root: Path) -> Iterator[float]:
    """Yield the CPU quota, in cores, of this process's control group and of each above it that has one."""
    groups, memberships = root / "sys/fs/cgroup", root / "proc/self/cgroup"
    own = memberships.read_text().strip().rpartition("0::/")[2] if memberships.exists() else ""
    for group in (Path(own), *Path(own).parents):
        with suppress(OSError, ValueError):
            quota, period = (groups / group / "cpu.max").read_text().split()
            yield int(quota) / int(period)
    with suppress(OSError, ValueError):  # The first version of control groups.
        quota, period = ((groups / f"cpu/cpu.cfs_{name}_us").read_text() for name in ("quota", "period"))
        yield int(quota) / int(period)
